package ensemble.rules["operator-group_test"]

import data.ensemble.rules["operator-group"] as rule

_namespace := {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "queues"}}

_object(version, kind, namespace, name) := {
	"apiVersion": version, "kind": kind,
	"metadata": {"name": name, "namespace": namespace}, "spec": {},
}

_subscription(namespace) := _object("operators.coreos.com/v1alpha1", "Subscription", namespace, "queue")

_group(namespace, name) := _object("operators.coreos.com/v1", "OperatorGroup", namespace, name)

_given(objects) := ensemble.input({"cluster": {"distro": "openshift"}, "objects": objects})

test_reports[name] if {
	some name, objects in {
		"none": [_namespace, _subscription("queues"), _group("shop", "a")],
		"in a Project": [_object("project.openshift.io/v1", "Project", "", "queues"), _subscription("queues")],
		"two": [_subscription("queues"), _group("queues", "a"), _group("queues", "b")],
		"beside the distro's": [_subscription("openshift-operators"), _group("openshift-operators", "a")],
	}
	count(rule.findings) == 1 with input as _given(objects)
}

test_quiet[name] if {
	some name, objects in {
		"one": [_namespace, _subscription("queues"), _group("queues", "a")],
		"the distro's": [_subscription("openshift-operators")],
		"the distro's, restated": [_subscription("openshift-operators"), _group("openshift-operators", "global-operators")],
		"namespace made elsewhere": [_subscription("queues")],
	}
	count(rule.findings | rule.undecided) == 0 with input as _given(objects)
}

test_undecided[name] if {
	some name, other in {
		"unseen chart": _object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "queues", "a"),
		"group with no namespace": _group("", "a"),
	}
	given := _given([_namespace, _subscription("queues"), other])
	[count(rule.findings), count(rule.undecided)] == [0, 1] with input as given
}
