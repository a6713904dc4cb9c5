package ensemble.rules["finalizer-rbac_test"]

import data.ensemble.rules["finalizer-rbac"] as rule

_object(kind, metadata, fields) := object.union(
	{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": kind, "metadata": metadata},
	fields,
)

_rule(resource, verbs) := {"apiGroups": ["a.io"], "resources": [resource], "verbs": verbs}

_watch := _rule("widgets", ["watch", "update"])

_status := _rule("widgets/status", ["update", "get", "patch"])

_watch_all := _rule("*", ["watch", "patch"])

_every_status := _rule("*/status", ["update", "get", "patch"])

_other_group := {"apiGroups": ["b.io"], "resources": ["*"], "verbs": ["*"]}

_any_status := _rule("widgets/status", ["*"])

_finalizers := _rule("widgets/finalizers", ["update"])

_create := {"apiGroups": ["batch"], "resources": ["jobs"], "verbs": ["create"]}

_binding_kind(namespace) := "ClusterRoleBinding" if {
	namespace == ""
} else := "RoleBinding"

_bind(name, namespace) := _object(_binding_kind(namespace), {"name": name, "namespace": namespace}, {
	"roleRef": {"kind": "ClusterRole", "name": name},
	"subjects": [{"kind": "ServiceAccount", "name": "op", "namespace": "ops"}],
})

_role(name, rules) := _object("ClusterRole", {"name": name}, {"rules": rules})

_bound(name, namespace, rules) := [_role(name, rules), _bind(name, namespace)]

_operator(namespace) := _bound("main", namespace, [_watch, _status, _create])

_stating(owns, rules) := [
	_object("ClusterRole", {"name": "main", "annotations": {"ensemblectl/owns": owns}}, {"rules": rules}),
	_bind("main", ""),
]

_cluster_scoped := {
	"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
	"metadata": {"name": "widgets.a.io"}, "spec": {"scope": "Cluster"},
}

_given(objects) := ensemble.input({"cluster": {"distro": "openshift"}, "objects": objects})

_outcome(objects) := concat(" ", said) if {
	said := _said with input as _given(objects)
}

_said := {finding.level | some finding in rule.findings} | {entry.fact | some entry in rule.undecided}

test_guess[name] if {
	some name, [rules, want] in {
		"kubebuilder": [[_watch, _status, _create], "error"],
		"granted": [[_watch, _status, _create, _finalizers], ""],
		"other status verbs": [[_watch, _any_status, _create], "warning"],
		"a failed attempt": [[_watch, _any_status, _create, _rule("widget/finalizers", ["update"])], "error"],
		"a failed attempt without status": [[_watch, _create, _rule("widget/finalizers", ["update"])], "warning"],
		"subresource wildcard": [[_watch, _status, _create, _rule("widgets/*", ["*"])], "error"],
		"some names": [[_watch, _status, _create, object.union(_finalizers, {"resourceNames": ["w"]})], "warning"],
		"a star for a name": [[_watch, _status, _create, object.union(_finalizers, {"resourceNames": ["*"]})], "error"],
		"only reads": [[_rule("widgets", ["watch"]), _create], ""],
		"does not watch": [[_rule("widgets", ["update"]), _status, _create], ""],
		"creates nothing": [[_watch, _status], ""],
		"every resource": [[_rule("*", ["watch", "patch"]), _create], "warning"],
		"every resource and status": [[_watch_all, _every_status, _create], "error"],
		"every resource, one status": [[_rule("*", ["watch"]), _status, _create], "error"],
		"every resource, updated": [[_rule("*", ["watch", "update"]), _every_status, _create], ""],
		"every resource, one covered": [[_watch_all, _every_status, _finalizers, _create], ""],
		"every resource, only read": [[_rule("*", ["watch"]), _create], ""],
		"all of another group": [[_watch, _status, _create, _other_group], "error"],
		"another is covered": [[_watch, _status, _create, _rule("parts", ["watch"]), _rule("parts/finalizers", ["*"])], ""],
		"mixed groups": [[{"apiGroups": ["batch", "a.io"], "resources": ["jobs"], "verbs": ["*"]}], ""],
	}
	_outcome(_bound("main", "", rules)) == want
}

test_group[group] if {
	some group, want in {
		"cluster.x-k8s.io": "warning", "apps": "", "networking.k8s.io": "", "route.openshift.io": "",
		"kafka.stackable.tech": "", "acid.zalan.do": "", "druid.apache.org": "", "upgrade.cattle.io": "",
		"sinks.knative.dev": "",
	}
	_outcome(_bound("main", "", [object.union(_watch, {"apiGroups": [group]}), _create])) == want
}

test_scope[name] if {
	some name, [watched, granted, extra, want] in {
		"same namespace": ["shop", "shop", [], ""],
		"whole cluster": ["shop", "", [], ""],
		"other namespace": ["shop", "ops", [], "error"],
		"one namespace of many": ["", "ops", [], "warning"],
		"cluster-scoped owner": ["", "ops", [_cluster_scoped], "error"],
		"cluster-scoped owner, granted": ["", "", [_cluster_scoped], ""],
	}
	_outcome(array.flatten([_operator(watched), _bound("extra", granted, [_finalizers]), extra])) == want
}

test_stated[owns] if {
	some owns, want in {"widgets.a.io": "", "widgets.a.io, parts.a.io": "error", " ": ""}
	_outcome(_stating(owns, [_watch, _finalizers])) == want
}

test_stating_one_owner_ends_the_guess_at_others if {
	_outcome(_stating("parts.a.io", [_watch, _status, _create, _rule("parts/finalizers", ["update"])])) == ""
}

test_roles_of_people_are_not_judged if {
	binding := object.union(_bind("main", ""), {"subjects": [{"kind": "Group", "name": "admins"}]})
	_outcome([_operator("")[0], binding]) == ""
}

test_edit_creates_workloads if {
	_outcome(array.concat(_bound("main", "", [_watch, _status]), [_bind("edit", "ops")])) == "error"
}

test_what_edit_gathers_makes_no_owner if {
	labels := {"rbac.authorization.k8s.io/aggregate-to-edit": "true"}
	editors := [object.union(_role("editor", [_watch]), {"metadata": {"labels": labels}}), _bind("edit", "ops")]
	_outcome(editors) == ""
	_outcome(array.concat(editors, _bound("reader", "", [_rule("parts", ["watch"])]))) == ""
}

test_a_role_not_in_sight_counts_only_if_its_name_says_so[name] if {
	some name, want in {
		"widget-finalizers": "ClusterRole widget-finalizers in context",
		"metrics-auth": "error",
		"system:auth-delegator": "error",
	}
	_outcome(array.concat(_operator(""), [_bind(name, "")])) == want
}

test_a_role_that_covers_itself_misses_a_cluster_scoped_owner if {
	objects := _bound("main", "ops", [_watch, _status, _create, _finalizers])
	_outcome(objects) == ""
	_outcome(array.concat(objects, [_cluster_scoped])) == "error"
}

test_a_binding_without_a_namespace_may_be_in_the_watched_one if {
	unplaced := json.remove(_bind("extra", "shop"), ["metadata/namespace"])
	_outcome(array.concat(_operator("shop"), [_role("extra", [_finalizers]), unplaced])) == "the overlay's namespace"
}

test_only_an_error_is_repaired[name] if {
	some name, [rules, want] in {
		"likely": [[_watch, _status, _create], ["is likely to refuse", true]],
		"possible": [[_watch, _any_status, _create], ["may refuse", false]],
		"partial": [[_watch, _status, _create, object.union(_finalizers, {"resourceNames": ["w"]})], ["may refuse", false]],
	}
	found := rule.findings with input as _given(_bound("main", "", rules))
	[finding] := sort(found)
	contains(finding.message, want[0])
	repaired := "repair" in object.keys(finding)
	repaired == want[1]
}

test_reports_the_watching_role_and_its_repair_cures_it if {
	others := _bound("others", "", [_status, _create])
	found := rule.findings with input as _given(array.concat(_bound("main", "", [_create, _watch]), others))
	[finding] := sort(found)
	[finding.object.metadata.name, finding.path] == ["main", ["rules", 1]]
	contains(finding.help, ": {apiGroups: [a.io], resources: [widgets/finalizers], verbs: [update]};")
	_outcome(array.concat([json.patch(_role("main", [_create, _watch]), finding.repair), _bind("main", "")], others)) == ""
}

test_help_ends_the_finding[name] if {
	some name, rules in {"named": [_watch, _status, _create], "wildcard": [_watch_all, _every_status, _create]}
	found := rule.findings with input as _given(_bound("main", "", rules))
	[finding] := sort(found)
	printed := yaml.unmarshal(regex.find_n(`\{.*\}`, finding.help, 1)[0])
	_outcome(_bound("main", "", array.concat(rules, [printed]))) == ""
	_outcome(_stating("", rules)) == ""
}

test_an_installer_runs_no_controller[name] if {
	metadata := {"name": "a", "namespace": "ops"}
	extension := {
		"apiVersion": "olm.operatorframework.io/v1", "kind": "ClusterExtension", "metadata": {"name": "a"},
		"spec": {"namespace": "ops", "serviceAccount": {"name": "op"}},
	}
	account := {"metadata": metadata, "spec": {"serviceAccountName": "op"}}
	own := object.union(_rule("clusterextensions/finalizers", ["update"]), {"apiGroups": ["olm.operatorframework.io"]})
	some name, [objects, want] in {
		"ClusterExtension": [[extension], ""],
		"out of sight": [_bound("own", "", [own]), ""],
		"OperatorGroup": [[object.union(account, {"apiVersion": "operators.coreos.com/v1", "kind": "OperatorGroup"})], ""],
		"another account": [[object.union(extension, {"spec": {"namespace": "other"}})], "error"],
		"a pod runs as it": [[extension, object.union(account, {"apiVersion": "v1", "kind": "Pod"})], "error"],
	}
	_outcome(array.concat(_operator(""), objects)) == want
}
