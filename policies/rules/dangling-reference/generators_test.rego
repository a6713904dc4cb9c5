package ensemble.rules["dangling-reference_generators_test"]

import data.ensemble.rules["dangling-reference"] as rule

_object(version, kind, spec) := {
	"apiVersion": version, "kind": kind,
	"metadata": {"name": "db", "namespace": "ops"}, "spec": spec,
}

_pod(source) := _object("v1", "Pod", {"containers": [{"name": "db", "envFrom": [{source: {"name": "db"}}]}]})

_levels(given) := {finding.level | some finding in found} if {
	whole := object.union({"cluster": {"distro": "kubernetes"}}, given)
	found := rule.findings with input as ensemble.input(whole)
}

test_snapshot_proves_nothing_beside_a_plugin[partial] if {
	some partial, want in {false: {"warning"}, true: set()}
	_levels({
		"objects": [_pod("secretRef")], "snapshot": {"listed": ["/Secret"]},
		"units": {"app": {"partial": partial}},
	}) == want
}

test_removal_beside_a_plugin[name] if {
	some name, [source, kind, was_partial, want] in {
		"Secret": ["secretRef", "Secret", true, "warning"],
		"ConfigMap, new plugin": ["configMapRef", "ConfigMap", false, "warning"],
		"ConfigMap, same plugin": ["configMapRef", "ConfigMap", true, "error"],
	}
	_levels({
		"objects": [_pod(source)],
		"previous": [_pod(source), {"apiVersion": "v1", "kind": kind, "metadata": _pod("").metadata}],
		"units": {"app": {"partial": true}}, "previousUnits": {"app": {"partial": was_partial}},
	}) == {want}
}
