package ensemble.rules["fixed-uid_test"]

import data.ensemble.rules["fixed-uid"] as rule

_object(version, kind, spec) := {
	"apiVersion": version, "kind": kind, "spec": spec,
	"metadata": {"name": "a", "namespace": "shop", "labels": {"strimzi.io/cluster": "main"}},
}

_stackable := "zookeeper.stackable.tech/v1alpha1"

_pod(spec) := _object("v1", "Pod", spec)

_as(uid) := {"securityContext": {"runAsUser": uid}}

_named(name, fields) := object.union({"name": name}, fields)

_grant(account) := {
	"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "b", "namespace": "shop"},
	"roleRef": {"kind": "ClusterRole", "name": "system:openshift:scc:anyuid"},
	"subjects": [{"kind": "ServiceAccount", "name": account}],
}

_findings(objects) := found if {
	found := rule.findings with input as ensemble.input({"cluster": {"distro": "openshift"}, "objects": objects})
}

_dotted(path) := concat(".", [sprintf("%v", [step]) | some step in path])

_removed(finding) := [_dotted(step.path) | some step in finding.repair; step.op == "remove"]

test_reports_an_inherited_uid_once if {
	found := _findings([_pod(object.union(_as(7), {"containers": [{"name": "a"}, {"name": "b"}]}))])
	[[object.get(f, "container", null), _removed(f)] | some f in found] == [[null, ["spec.securityContext.runAsUser"]]]
}

test_names_the_container_at_fault if {
	found := _findings([_pod({"containers": [{"name": "a"}], "initContainers": [_named("b", _as(0))]})])
	{[f.container, _dotted(f.path)] | some f in found} == {["b", "spec.initContainers.0.securityContext.runAsUser"]}
}

test_repair_also_removes_the_uid_that_it_uncovers if {
	found := _findings([_pod(object.union(_as(7), {"containers": [_named("a", _as(8))]}))])
	{_removed(f) | some f in found} == {["spec.containers.0.securityContext.runAsUser", "spec.securityContext.runAsUser"]}
}

test_no_repair_for_a_pod_that_is_refused_for_more if {
	found := _findings([_pod({"containers": [{"name": "a", "securityContext": {"runAsUser": 0, "privileged": true}}]})])
	[finding] := sort(found)
	_removed(finding) == []
	startswith(finding.help, "remove containers[0].securityContext.privileged, containers[0].securityContext.runAsUser in")
}

test_help_ends_the_finding if {
	pod := _pod(object.union(_as(7), {"containers": [_named("a", _as(8))]}))
	[finding] := sort(_findings([pod]))
	startswith(finding.help, "remove runAsUser in this overlay")
	count(_findings([json.patch(pod, finding.repair)])) == 0
}

test_reads_the_init_containers_of_solrs_zookeeper if {
	spec := {"zookeeperRef": {"provided": {"initContainers": [_named("a", _as(0))]}}}
	found := _findings([_object("solr.apache.org/v1beta1", "SolrCloud", spec)])
	{_dotted(f.path) | some f in found} == {"spec.zookeeperRef.provided.initContainers.0.securityContext.runAsUser"}
}

# Each operator's field is read, and a grant to the account that its pods use admits it.
test_operator[place] if {
	some [version, kind, place, account] in [
		["zookeeper.pravega.io/v1beta1", "ZookeeperCluster", "pod.securityContext", "default"],
		[_stackable, "ZookeeperCluster", "servers.podOverrides.spec.securityContext", "a-serviceaccount"],
		[_stackable, "ZookeeperCluster", "servers.roleGroups.g.podOverrides.spec.securityContext", "a-serviceaccount"],
		["solr.apache.org/v1beta1", "SolrCloud", "customSolrKubeOptions.podOptions.podSecurityContext", "default"],
		["solr.apache.org/v1beta1", "SolrCloud", "zookeeperRef.provided.zookeeperPodPolicy.securityContext", "default"],
		[
			"solr.apache.org/v1beta1", "SolrCloud",
			"customSolrKubeOptions.podOptions.defaultInitContainerSecurityContext", "default",
		],
		["example.com/v1", "Widget", "podTemplate.spec.securityContext", "default"],
		["monitoring.coreos.com/v1", "Prometheus", "securityContext", "default"],
		["monitoring.coreos.com/v1", "Alertmanager", "securityContext", "default"],
		["kafka.strimzi.io/v1", "Kafka", "kafka.template.pod.securityContext", "a-kafka"],
		["kafka.strimzi.io/v1", "Kafka", "kafka.template.kafkaContainer.securityContext", "a-kafka"],
		["kafka.strimzi.io/v1", "KafkaNodePool", "template.pod.securityContext", "main-kafka"],
	]
	steps := split(place, ".")
	nested := sprintf(`{"%s": {"runAsUser": 0}%s`, [concat(`": {"`, steps), concat("", ["}" | some _ in steps])])
	resource := _object(version, kind, json.unmarshal(nested))

	{_dotted(f.path) | some f in _findings([resource])} == {sprintf("spec.%s.runAsUser", [place])}
	count(_findings([resource, _grant(account)])) == 0
}

test_a_role_group_overrides_its_role if {
	servers := {"podOverrides": {"spec": _as(0)}, "roleGroups": {"g": {"podOverrides": {"spec": _as(7)}}}}
	count(_findings([_object(_stackable, "ZookeeperCluster", {"servers": servers})])) == 0
}
