package ensemble.rules["empty-grant_test"]

import data.ensemble.rules["empty-grant"] as rule

_given(groups, resources) := ensemble.input({"cluster": {"distro": "kubernetes"}, "objects": [{
	"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "a"},
	"rules": [{"apiGroups": groups, "resources": resources, "verbs": ["get"]}],
}]})

test_reports[name] if {
	some name, [groups, resources] in {
		"with a version": [["apps/v1"], ["deployments"]],
		"only a version": [["v1"], ["pods"]],
		"core": [["core"], ["pods"]],
		"part of a wildcard": [["*.example.com"], ["widgets"]],
		"kind": [[""], ["pods", "ConfigMap"]],
	}
	count(rule.findings) == 1 with input as _given(groups, resources)
}

test_quiet[name] if {
	some name, [groups, resources] in {
		"right": [["", "apps"], ["pods/log", "*/scale"]],
		"wildcard": [["*"], ["*"]],
		"beside the right group": [["v1", ""], ["pods"]],
		"beside the right resource": [[""], ["configMaps", "configmaps"]],
		"subresource": [["example.com"], ["widgets/runNow"]],
		"variable": [["${GROUP}/v1"], ["${KIND}"]],
		"no group": [[], ["pods"]],
		"mistyped": ["v1", [5]],
	}
	count(rule.findings) == 0 with input as _given(groups, resources)
}
