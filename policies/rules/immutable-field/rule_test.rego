package ensemble.rules["immutable-field_test"]

import data.ensemble.rules["immutable-field"] as rule

_object(version, kind, fields) := object.union(
	{"apiVersion": version, "kind": kind, "metadata": {"name": "it", "namespace": "shop"}},
	fields,
)

_class(name, fields) := object.union(
	{"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": name}},
	fields,
)

_annotations(annotations) := {"metadata": {"annotations": annotations}}

_context := [
	_class("fixed", _annotations({"storageclass.kubernetes.io/is-default-class": "true"})),
	_class("elastic", {"allowVolumeExpansion": true}),
]

_given(controller, before, after) := ensemble.input({
	"cluster": {"distro": "kubernetes", "controller": controller},
	"context": _context, "previous": [before], "objects": [after],
})

_refused(version, kind, before, after) := {concat(".", [sprintf("%v", [step]) | some step in finding.path]) |
	some finding in got
} if {
	got := rule.findings with input as _given("", _object(version, kind, before), _object(version, kind, after))
}

# Each case is the fields before, the fields after, and where the refusals point.
_agrees(version, kind, [before, after, want]) if _refused(version, kind, before, after) == {path | some path in want}

_specs_agree(version, kind, [before, after, want]) if _agrees(version, kind, [{"spec": before}, {"spec": after}, want])

_size(size) := {"resources": {"requests": {"storage": size}}}

_sized(class, size) := object.union(_size(size), {"storageClassName": class})

_templates(specs) := {"volumeClaimTemplates": [{"spec": spec} | some spec in specs]}

test_stateful_sets[name] if {
	size := "spec.volumeClaimTemplates.0.spec.resources.requests.storage"
	some name, case in {
		"default spelled out": [{}, {"podManagementPolicy": "OrderedReady", "serviceName": "", "replicas": 3}, []],
		"non-default dropped": [{"podManagementPolicy": "Parallel"}, {}, ["spec.podManagementPolicy"]],
		"bytes": [_templates([_size("1Gi")]), _templates([_size(1073741824)]), []],
		"decimal unit": [_templates([_size("1Gi")]), _templates([_size("1G")]), [size]],
		"order": [_templates([_size(1), _size(2)]), _templates([_size(2), _size(1)]), [size]],
		"empty list": [{}, _templates([]), []],
		"empty class": [
			_templates([{}]), _templates([{"storageClassName": ""}]),
			["spec.volumeClaimTemplates.0.spec.storageClassName"],
		],
		"label like a default": [{}, {"selector": {"matchLabels": {"volumeMode": "Filesystem"}}}, ["spec.selector"]],
		"variable": [_templates([_size("1Gi")]), _templates([_size("${SIZE}")]), []],
		"variable's default": [{"serviceName": "${A:=x}"}, {"serviceName": "${A:=y}"}, []],
		"text around a variable": [{"serviceName": "a-${A}"}, {"serviceName": "b-${A}"}, ["spec.serviceName"]],
		"mistyped": ["text", {"serviceName": "db"}, ["spec.serviceName"]],
	}
	_specs_agree("apps/v1", "StatefulSet", case)
}

_pod(fields) := {"template": {"spec": fields}}

_container(fields) := _pod({"containers": [object.union({"image": "app:1"}, fields)]})

_cpu(amount) := _container({"resources": {"limits": {"cpu": amount}}})

test_jobs[name] if {
	container := "spec.template.spec.containers.0"
	indexed := {"completionMode": "Indexed", "completions": 2, "parallelism": 2}
	suspended := object.union(_container({}), {"suspend": true})
	some name, case in {
		"pod defaults": [_pod({}), _pod({"dnsPolicy": "ClusterFirst", "securityContext": {}, "hostPID": false}), []],
		"pull policy": [_container({}), _container({"imagePullPolicy": "IfNotPresent", "resources": {}}), []],
		"pull policy, no tag": [
			_container({"image": "host:5000/app"}),
			_container({"image": "host:5000/app", "imagePullPolicy": "Always"}), [],
		],
		"other pull policy": [
			_container({}), _container({"imagePullPolicy": "Always"}),
			[concat(".", [container, "imagePullPolicy"])],
		],
		"cpu": [_cpu(0.5), _cpu("500m"), []],
		"cpu rounds up": [_cpu("100u"), _cpu("1m"), []],
		"cpu differs": [_cpu("100m"), _cpu("101m"), [concat(".", [container, "resources.limits.cpu"])]],
		"zero period": [_container({"livenessProbe": {}}), _container({"livenessProbe": {"periodSeconds": 0}}), []],
		"empty context": [_container({}), _container({"securityContext": {}}), [concat(".", [container, "securityContext"])]],
		"empty argument": [_container({}), _container({"args": [""]}), [concat(".", [container, "args.0"])]],
		"empty DNS option": [
			_pod({"dnsConfig": {"options": [{}]}}), _pod({"dnsConfig": {"options": [{"value": ""}]}}),
			["spec.template.spec.dnsConfig.options.0.value"],
		],
		"completions spelled out": [{}, {"completions": 1, "completionMode": "NonIndexed"}, []],
		"completions dropped": [{"completions": 1}, {}, ["spec.completions"]],
		"parallelism added": [{}, {"parallelism": 3}, []],
		"work queue given completions": [{"parallelism": 3}, {"parallelism": 3, "completions": 1}, ["spec.completions"]],
		"elastic": [indexed, object.union(indexed, {"completions": 3, "parallelism": 3}), []],
		"completions alone": [indexed, object.union(indexed, {"completions": 3}), ["spec.completions"]],
		"suspended": [suspended, object.union(_container({}), _pod({"nodeSelector": {"a": "b"}})), []],
		"suspended image": [suspended, _container({"image": "app:2"}), [concat(".", [container, "image"])]],
	}
	_specs_agree("batch/v1", "Job", case)
}

test_claims[name] if {
	size := ["spec.resources.requests.storage"]
	source := {"kind": "PersistentVolumeClaim", "name": "seed"}
	some name, case in {
		"grown": [_sized("elastic", "1Gi"), _sized("elastic", "2Gi"), []],
		"grown on a fixed class": [_sized("fixed", "1Gi"), _sized("fixed", "2Gi"), size],
		"grown on the default class": [_size("1Gi"), _size("2Gi"), size],
		"grown with no class": [_sized("", "1Gi"), _sized("", "2Gi"), size],
		"grown on an unknown class": [_sized("other", "1Gi"), _sized("other", "2Gi"), []],
		"respelled": [_size("1Gi"), _size("1024Mi"), []],
		"size hidden": [_size("1Gi"), _size("${SIZE}"), []],
		"class dropped": [{"storageClassName": "fixed"}, {}, ["spec.storageClassName"]],
		"default class named": [{}, {"storageClassName": "fixed"}, []],
		"other class named": [{}, {"storageClassName": "elastic"}, ["spec.storageClassName"]],
		"first volume": [{}, {"volumeName": "disk", "volumeMode": "Filesystem"}, []],
		"volume dropped": [{"volumeName": "disk"}, {}, ["spec.volumeName"]],
		"source mirrored": [{"dataSource": source}, {"dataSource": source, "dataSourceRef": source}, []],
		"source dropped": [{"dataSource": source}, {}, []],
		"source and its copy dropped": [{"dataSource": source, "dataSourceRef": source}, {}, [
			"spec.dataSource.kind",
			"spec.dataSourceRef.kind",
		]],
		"source added": [{}, {"dataSource": source}, ["spec.dataSource.kind"]],
	}
	_specs_agree("v1", "PersistentVolumeClaim", case)
}

test_class_annotation[name] if {
	key := "volume.beta.kubernetes.io/storage-class"
	some name, [after, want] in {
		"moved to the field": [{"spec": {"storageClassName": "elastic"}}, 0],
		"moved to another class": [{"spec": {"storageClassName": "fixed"}}, 1],
		"changed": [_annotations({key: "fixed"}), 1],
	}
	count(_refused("v1", "PersistentVolumeClaim", _annotations({key: "elastic"}), after)) == want
}

_affinity(key) := {"nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [{"key": key}]}]}}}

test_volumes[name] if {
	some name, case in {
		"source": [{"nfs": {"path": "/a"}}, {"nfs": {"path": "/b"}}, ["spec.nfs.path"]],
		"mutable fields": [{"nfs": {}}, {"nfs": {"readOnly": false}, "capacity": {"storage": "2Gi"}}, []],
		"attributes class changed": [{"volumeAttributesClassName": "a"}, {"volumeAttributesClassName": "b"}, []],
		"attributes class dropped": [{"volumeAttributesClassName": "a"}, {}, ["spec.volumeAttributesClassName"]],
		"first affinity": [{}, _affinity("zone"), []],
		"affinity dropped": [_affinity("zone"), {}, ["spec.nodeAffinity"]],
		"label promoted": [_affinity("beta.kubernetes.io/os"), _affinity("kubernetes.io/os"), []],
	}
	_specs_agree("v1", "PersistentVolume", case)
}

test_services[name] if {
	headless := {"clusterIP": "None"}
	balancer := {"type": "LoadBalancer"}
	classed := object.union(balancer, {"loadBalancerClass": "metal"})
	some name, case in {
		"address changed": [{"clusterIP": "10.0.0.1"}, {"clusterIP": "10.0.0.2"}, ["spec.clusterIP"]],
		"address pinned": [{}, {"clusterIP": "10.0.0.2"}, []],
		"None dropped": [headless, {"clusterIP": ""}, []],
		"headless to NodePort": [headless, {"type": "NodePort"}, ["spec.type"]],
		"ExternalName to headless": [{"type": "ExternalName"}, headless, []],
		"class added": [balancer, classed, ["spec.loadBalancerClass"]],
		"class with the type": [{}, classed, []],
		"family changed": [{"ipFamilies": ["IPv4"]}, {"ipFamilies": ["IPv6"]}, ["spec.ipFamilies.0"]],
		"family added": [{"ipFamilies": ["IPv4"]}, {"ipFamilies": ["IPv4", "IPv6"]}, []],
	}
	_specs_agree("v1", "Service", case)
}

test_pods[name] if {
	some name, case in {
		"image": [{"containers": [{"image": "a:1"}]}, {"containers": [{"image": "a:2"}], "restartPolicy": "Always"}, []],
		"arguments": [{"containers": [{}]}, {"containers": [{"args": ["-v"]}]}, ["spec.containers.0.args.0"]],
		"image to latest": [
			{"containers": [{"image": "a:1", "imagePullPolicy": "Always"}]},
			{"containers": [{"image": "a:latest", "imagePullPolicy": "Always"}]}, [],
		],
		"pod affinity while gated": [
			{"schedulingGates": [{"name": "a"}]}, {"affinity": {"podAffinity": {}}},
			["spec.affinity.podAffinity"],
		],
		"toleration added": [{}, {"tolerations": [{"key": "a"}]}, []],
		"toleration dropped": [{"tolerations": [{"key": "a"}]}, {}, ["spec.tolerations.0"]],
		"deadline shortened": [{"activeDeadlineSeconds": 9}, {"activeDeadlineSeconds": 5}, []],
		"deadline extended": [{"activeDeadlineSeconds": 5}, {"activeDeadlineSeconds": 9}, ["spec.activeDeadlineSeconds"]],
	}
	_specs_agree("v1", "Pod", case)
}

_frozen(fields) := object.union(fields, {"immutable": true})

test_config_maps[name] if {
	some name, case in {
		"frozen with new data": [{"data": {"a": "1"}}, _frozen({"data": {"a": "2"}}), []],
		"edited": [_frozen({"data": {"a": "1"}}), _frozen({"data": {"a": "2"}}), ["data.a"]],
		"empty value added": [_frozen({}), _frozen({"data": {"a": ""}}), ["data.a"]],
		"thawed": [_frozen({}), {}, ["immutable"]],
		"empty data": [_frozen({}), _frozen({"data": {}}), []],
		"empty binaryData": [_frozen({}), _frozen({"binaryData": {}}), ["binaryData"]],
	}
	_agrees("v1", "ConfigMap", case)
}

test_secrets[name] if {
	some name, case in {
		"type spelled out": [{}, {"type": "Opaque"}, []],
		"type": [{}, {"type": "kubernetes.io/tls"}, ["type"]],
		"mutable": [{"stringData": {"a": "1"}}, _frozen({"stringData": {"a": "2"}}), []],
		"edited": [_frozen({"stringData": {"a": "1"}}), _frozen({"stringData": {"a": "2"}}), ["stringData.a"]],
		"same bytes": [_frozen({"data": {"a": "MQ=="}}), _frozen({"stringData": {"a": "1"}}), []],
		"placeholder": [_frozen({"stringData": {"a": "1"}}), _frozen({"stringData": {"a": "${A}"}}), []],
	}
	_agrees("v1", "Secret", case)
}

test_other_kinds[name] if {
	stored := {"spec": {"versions": [{"name": "v1", "storage": true}]}}
	next := {"name": "v2", "storage": true}
	definition := ["apiextensions.k8s.io/v1", "CustomResourceDefinition"]
	quota := ["v1", "ResourceQuota"]
	driver := ["storage.k8s.io/v1", "CSIDriver"]
	some name, [[version, kind], case] in {
		"empty parameters": [["storage.k8s.io/v1", "StorageClass"], [{}, {"parameters": {}}, ["parameters"]]],
		"version dropped": [definition, [stored, {"spec": {"versions": [next]}}, ["spec.versions"]]],
		"version kept": [definition, [stored, {"spec": {"versions": [{"name": "v1"}, next]}}, []]],
		"driver defaults": [driver, [{}, {"spec": {"attachRequired": true, "volumeLifecycleModes": ["Persistent"]}}, []]],
		"attachment": [driver, [{}, {"spec": {"attachRequired": false}}, ["spec.attachRequired"]]],
		"priority": [["scheduling.k8s.io/v1", "PriorityClass"], [{"value": 1}, {"value": 2}, ["value"]]],
		"scopes reordered": [quota, [{"spec": {"scopes": ["a", "b"]}}, {"spec": {"scopes": ["b", "a"]}}, []]],
		"device request": [["resource.k8s.io/v1", "ResourceClaim"], [{}, {"spec": {"devices": "gpu"}}, ["spec.devices"]]],
		"another group": [["serving.knative.dev/v1", "Service"], [{}, {"spec": {"clusterIP": "None"}}, []]],
	}
	_agrees(version, kind, case)
}

test_switches[name] if {
	options := "argocd.argoproj.io/sync-options"
	hook := "argocd.argoproj.io/hook"
	policy := "argocd.argoproj.io/hook-delete-policy"
	force := "kustomize.toolkit.fluxcd.io/force"
	some name, [controller, annotations, want] in {
		"none": ["", {}, 1],
		"force and replace": ["", {options: "Force=true, Replace=true"}, 0],
		"force": ["argocd", {options: "Force=true"}, 0],
		"force, server-side": ["", {options: "Force=true,ServerSideApply=true"}, 1],
		"lower case": ["", {options: "force=true"}, 1],
		"Argo CD's under Flux": ["flux", {options: "Force=true"}, 1],
		"Flux's in any case": ["flux", {force: "Enabled"}, 0],
		"Flux's under Argo CD": ["argocd", {force: "enabled"}, 1],
		"created once": ["", {"kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent"}, 0],
		"hook deleted on success": ["", {hook: "Sync", policy: "HookSucceeded"}, 0],
		"hook deleted on failure": ["", {hook: "Sync", policy: "HookFailed"}, 1],
		"skipped": ["", {hook: "Skip", policy: "HookFailed"}, 0],
		"Helm hook": ["", {"helm.sh/hook": "pre-upgrade"}, 0],
		"Helm hook deleted on failure": ["", {"helm.sh/hook": "pre-upgrade", "helm.sh/hook-delete-policy": "hook-failed"}, 1],
		"crd-install": ["", {"helm.sh/hook": "crd-install"}, 1],
		"mistyped": ["", {options: true, force: 1}, 1],
	}
	before := _object("batch/v1", "Job", {"spec": _container({})})
	after := object.union_n([before, {"spec": _container({"image": "app:2"})}, _annotations(annotations)])
	count(rule.findings) == want with input as _given(controller, before, after)
}

test_an_edit_counts_when_the_object_moves if {
	before := _object("batch/v1", "Job", {"spec": _container({})})
	after := object.union(before, {"spec": _container({"image": "app:2"}), "ensemble": {"overlay": "other"}})
	count(rule.findings) == 1 with input as _given("", before, after)

	# The other overlay had its own version deployed already.
	given := ensemble.input({"cluster": {"distro": "kubernetes"}, "previous": [before, after], "objects": [after]})
	rule.findings == set() with input as given
}

test_force_does_not_answer_admission if {
	forced := object.union({"spec": _size("2Gi")}, _annotations({"kustomize.toolkit.fluxcd.io/force": "enabled"}))
	count(_refused("v1", "PersistentVolumeClaim", {"spec": _size("1Gi")}, forced)) == 1
}

test_role_ref_fails_only_under_flux[controller] if {
	some controller, level in {"": "warning", "argocd": "warning", "flux": "error"}
	bindings := [_object("rbac.authorization.k8s.io/v1", "RoleBinding", {"roleRef": {"name": n}}) | some n in ["a", "b"]]
	got := rule.findings with input as _given(controller, bindings[0], bindings[1])
	[finding.level | some finding in got] == [level]
}

test_undecided[name] if {
	some name, [before, after, fact] in {
		"class": [_sized("other", "1Gi"), _sized("other", "2Gi"), "context"],
		"size": [_size("1Gi"), _size("${SIZE}"), "${SIZE}"],
		"field": [{"volumeMode": "Block"}, {"volumeMode": "${MODE}"}, "${MODE}"],
	}
	claims := [_object("v1", "PersistentVolumeClaim", {"spec": spec}) | some spec in [before, after]]
	got := rule.undecided with input as _given("", claims[0], claims[1])
	{entry.fact | some entry in got} == {fact}
}

_levels_under(controller, version, kind, old, new) := {finding.level | some finding in got} if {
	base := {"apiVersion": version, "kind": kind, "metadata": {"name": "web", "namespace": "shop"}}
	[before, after] := [object.union(base, old), object.union(base, new)]
	got := rule.findings with input as ensemble.input({
		"cluster": {"distro": "kubernetes", "controller": controller},
		"previous": [before], "objects": [after],
	})
}

test_filled_in_rolling_update[name] if {
	recreate := {"spec": {"strategy": {"type": "Recreate"}}}
	options := "argocd.argoproj.io/sync-options"
	some name, [controller, after, want] in {
		"Flux": ["flux", recreate, {"error"}],
		"on the server": ["argocd", object.union(recreate, _annotations({options: "ServerSideApply=true"})), {"error"}],
		"Argo CD, by default on the client": ["argocd", recreate, set()],
		"either controller": ["", recreate, {"warning"}],
		"Argo CD, whole": ["argocd", object.union(recreate, _annotations({options: "Replace=true"})), set()],
	}
	_levels_under(controller, "apps/v1", "Deployment", {}, after) == want
}

test_a_job_that_deletes_itself_may_be_gone if {
	before := {"spec": {"ttlSecondsAfterFinished": 0}}
	_levels_under("flux", "batch/v1", "Job", before, {"spec": {"completions": 2}}) == {"warning"}
}

test_a_live_switch_counts if {
	forced := _annotations({"kustomize.toolkit.fluxcd.io/force": "enabled"})
	_levels_under("flux", "batch/v1", "Job", forced, {"spec": {"completions": 2}}) == set()
}

test_a_script_that_flux_leaves_alone_is_compared if {
	fixed := object.union({"immutable": true}, _annotations({"kustomize.toolkit.fluxcd.io/substitute": "disabled"}))
	[before, after] := [object.union(fixed, {"data": {"run": text}}) | some text in ["echo ${A}", "echo ${B}"]]
	_levels_under("flux", "v1", "ConfigMap", before, after) == {"error"}
}
