package ensemble.rules["fixed-group_test"]

import data.ensemble.rules["fixed-group"] as rule

_object(version, kind, spec) := {
	"apiVersion": version, "kind": kind,
	"metadata": {"name": "a", "namespace": "shop"}, "spec": spec,
}

_pod(group) := _object("v1", "Pod", {"securityContext": {"fsGroup": group}, "containers": [{"name": "a"}]})

_solr(context) := _object(
	"solr.apache.org/v1beta1", "SolrCloud",
	{"customSolrKubeOptions": {"podOptions": {"podSecurityContext": context}}},
)

_namespace := {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "annotations": {
	"openshift.io/sa.scc.uid-range": "5000/10",
	"openshift.io/sa.scc.supplemental-groups": "7000/10,8000/10",
}}}

_findings(objects) := found if {
	found := rule.findings with input as ensemble.input({"cluster": {"distro": "openshift"}, "objects": objects})
}

test_repair_removes_the_group if {
	{f.repair | some f in _findings([_pod(0)])} == {[{"op": "remove", "path": ["spec", "securityContext", "fsGroup"]}]}
}

test_admits_only_the_first_id_of_the_group_range if {
	[group | some group in [5000, 7000, 7001, 8000]; count(_findings([_pod(group), _namespace])) == 0] == [7000]
}

test_the_operators_default_cannot_be_removed[context] if {
	some context in [{}, {"runAsNonRoot": true}, {"fsGroup": 1}]
	{[f.help, object.get(f, "repair", [])] | some f in _findings([_solr(context), _namespace])} == {[
		"set fsGroup to 7000, or bind the ClusterRole system:openshift:scc:nonroot-v2 to ServiceAccount default",
		[],
	]}
}

test_the_operators_default_can_be_replaced if count(_findings([_solr({"fsGroup": 7000}), _namespace])) == 0

test_the_default_proves_nothing_of_a_fork[forked][context] if {
	some [forked, context, level] in [[true, {}, "warning"], [false, {}, "error"], [true, {"fsGroup": 1}, "error"]]
	solr := object.union(_solr(context), {"spec": {"customSolrKubeOptions": {"podOptions": {"openshift": forked}}}})
	[object.get(f, "level", "error") | some f in _findings([solr])] == [level]
}

test_stackable_grants_only_its_own_account if {
	version := "zookeeper.stackable.tech/v1alpha1"
	count(_findings([_object(version, "ZookeeperCluster", {})])) == 0

	servers := {"podOverrides": {"spec": {"serviceAccountName": "mine"}}}
	count(_findings([_object(version, "ZookeeperCluster", {"servers": servers})])) == 1
}

test_help_ends_the_finding if {
	widget := _object("example.com/v1", "Widget", {"podTemplate": {"spec": _pod(5).spec}})
	[finding] := sort(_findings([widget]))
	startswith(finding.help, "remove fsGroup in this overlay")
	count(_findings([json.patch(widget, finding.repair)])) == 0
}
