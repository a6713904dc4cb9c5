package ensemble.rules["hostpath-multinode_test"]

import data.ensemble.rules["hostpath-multinode"] as rule

_object(version, kind, name, spec) := {
	"apiVersion": version, "kind": kind,
	"metadata": {"name": name, "namespace": "shop"}, "spec": spec,
}

_claim(spec) := _object("v1", "PersistentVolumeClaim", "notes", spec)

_mount := {"name": "main", "volumeMounts": [{"name": "data"}]}

_as(user, container) := object.union(container, {"securityContext": {"runAsUser": user}})

_spec(fields) := object.union(
	{
		"securityContext": {"runAsUser": 999}, "containers": [_mount],
		"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "notes"}}],
	},
	fields,
)

_pod(fields) := _object("v1", "Pod", "app", _spec(fields))

_with_claim(fields) := [_pod(fields), _claim({})]

_local := {
	"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "provisioner": "rancher.io/local-path",
	"metadata": {"name": "local", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
}

_primary := {"minikube.k8s.io/primary": "true"}

_affinity(terms) := {"affinity": {"nodeAffinity": {_required: {"nodeSelectorTerms": terms}}}}

_required := "requiredDuringSchedulingIgnoredDuringExecution"

_first := {"matchExpressions": [{"key": "minikube.k8s.io/primary", "operator": "In", "values": ["true"]}]}

_pravega(spec) := [_object("zookeeper.pravega.io/v1beta1", "ZookeeperCluster", "zk", spec)]

_stackable(group) := [_object(
	"zookeeper.stackable.tech/v1alpha1", "ZookeeperCluster", "zk",
	{"servers": {"roleGroups": {"default": group}}},
)]

_solr(spec) := [_object("solr.apache.org/v1beta1", "SolrCloud", "search", spec)]

_given(nodes, objects) := ensemble.input({"cluster": {"distro": "minikube", "nodes": nodes}, "objects": objects})

_levels(objects) := {object.get(finding, "level", "error") | some finding in got} if {
	got := rule.findings with input as _given(2, objects)
}

test_errors[name] if {
	some name, objects in {
		"user on the pod": _with_claim({}),
		"user on the container": _with_claim({"securityContext": {"runAsUser": 0}, "containers": [_as(1, _mount)]}),
		"runAsNonRoot": _with_claim({"securityContext": {"runAsUser": null, "runAsNonRoot": true}}),
		"non-root init container": _with_claim({"initContainers": [_mount]}),
		"root init container elsewhere": _with_claim({"initContainers": [_as(0, {"name": "wait"})]}),
		"one term lets it go": _with_claim(_affinity([_first, {}])),
		"ephemeral volume": [_pod({"volumes": [{"name": "data", "ephemeral": {"volumeClaimTemplate": {}}}]})],
		"cron job": [_object("batch/v1", "CronJob", "j", {"jobTemplate": {"spec": {"template": _pod({})}}}), _claim({})],
		"Pravega with a user": _pravega({"pod": {"securityContext": {"runAsUser": 1000}}}),
		"CloudNativePG": [_object("postgresql.cnpg.io/v1", "Cluster", "pg", {})],
		"Stackable": _stackable({}),
		"Solr": _solr({"dataStorage": {"persistent": {}}}),
	}
	_levels(objects) == {"error"}
}

test_warnings[name] if {
	reader := _as(1, {"name": "reader", "volumeMounts": [{"name": "data", "readOnly": true}]})
	some name, objects in {
		"no user": _with_claim({"securityContext": {"runAsUser": null}}),
		"root container": _with_claim({"containers": [_as(0, _mount)]}),
		"only root writes": _with_claim({"containers": [_as(0, _mount), reader, {"name": "proxy"}]}),
		"root init container": _with_claim({"initContainers": [_as(0, _mount)]}),
		"user as text": _with_claim({"securityContext": {"runAsUser": "${UID}"}}),
		"Pravega": _pravega({}),
		"Zalando": [_object("acid.zalan.do/v1", "postgresql", "pg", {})],
		"claim in any resource": [_object("example.com/v1", "Ledger", "sales", {"storage": {"size": "1Gi"}})],
		"pod in any resource": [_object("example.com/v1", "Ledger", "sales", {"template": {"spec": _spec({})}}), _claim({})],
		"Solr's ensemble": _solr({"zookeeperRef": {"provided": {"persistence": {}}}}),
	}
	_levels(objects) == {"warning"}
}

test_quiet[name] if {
	some name, objects in {
		"pinned": _with_claim({"nodeSelector": _primary}),
		"pinned by affinity": _with_claim(_affinity([_first])),
		"pinned by name": _with_claim({"nodeName": "minikube"}),
		"other class": [_pod({}), _claim({"storageClassName": "local"}), _local],
		"newer default": [_pod({}), _claim({}), _local],
		"static volume": [_pod({}), _claim({"volumeName": "disk"})],
		"no class": [_pod({}), _claim({"storageClassName": ""})],
		"Stackable pinned": _stackable({"config": {"affinity": {"nodeSelector": _primary}}}),
		"Pravega without claims": _pravega({"storageType": "ephemeral"}),
		"Solr without claims": _solr({}),
	}
	_levels(objects) == set()
}

test_quiet_on_one_node if rule.findings == set() with input as _given(1, _with_claim({}))

test_undecided_for_an_unknown_claim if {
	got := rule.undecided with input as _given(2, [_pod({})])
	{entry.fact | some entry in got} == {"context"}
}
