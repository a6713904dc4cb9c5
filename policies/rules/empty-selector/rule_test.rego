package ensemble.rules["empty-selector_test"]

import data.ensemble.rules["empty-selector"] as rule

_object(version, kind, fields) := object.union(
	{"apiVersion": version, "kind": kind, "metadata": {"name": "web", "namespace": "shop"}},
	fields,
)

_namespace := {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}

_pods(app) := _object("apps/v1", "Deployment", {"spec": {"template": {"metadata": {"labels": {"app": app}}}}})

_service(selector) := _object("v1", "Service", {"spec": {"selector": selector}})

_web := _service({"app": "web"})

_budget(demand) := _object("policy/v1", "PodDisruptionBudget", {"spec": {"selector": {"matchExpressions": [demand]}}})

_monitor(spec) := _object(
	"monitoring.coreos.com/v1", "ServiceMonitor",
	{"spec": object.union({"selector": {"matchLabels": {"app": "web"}}}, spec)},
)

_levels(parts) := [finding.level | some finding in found] if {
	whole := object.union({"cluster": {"distro": "kubernetes"}}, parts)
	given := ensemble.input(whole)
	found := rule.findings with input as given
}

test_error_if_it_matched[name] if {
	some name, objects in {
		"relabelled": [_namespace, _web, _pods("shop")],
		"removed": [_namespace, _web],
		"selector edited": [_namespace, _service({"app": "shop"}), _pods("web")],
	}
	_levels({"objects": objects, "previous": [_namespace, _web, _pods("web")]}) == ["error"]
}

test_warns[name] if {
	some name, objects in {
		"service": [_web, _pods("shop")],
		"budget": [_budget({"key": "app", "operator": "NotIn", "values": ["web"]}), _pods("web")],
		"a monitor takes Services": [_monitor({}), _web, _pods("web")],
	}
	_levels({"objects": array.concat([_namespace], objects)}) == ["warning"]
}

test_quiet[name] if {
	some name, objects in {
		"matches": [_web, _pods("web")],
		"expression": [_budget({"key": "app", "operator": "Exists"}), _pods("web")],
		"no selector": [_service({})],
		"label of a controller": [_service({"app": "web", "statefulset.kubernetes.io/pod-name": "web-0"}), _pods("web")],
		"variable": [_web, _pods("${APP}")],
		"operator": [_web, _object("example.com/v1", "Cache", {"spec": {}})],
		"operator under k8s.io": [_web, _object("sparkoperator.k8s.io/v1beta2", "SparkApplication", {"spec": {}})],
		"label of a stage": [_web, _object("argoproj.io/v1alpha1", "Rollout", {"spec": {
			"template": {},
			"strategy": {"canary": {"canaryMetadata": {"labels": {"app": "web"}}}},
		}})],
		"starts its own pods": [_web, _object("rbac.authorization.k8s.io/v1", "Role", {"rules": [{
			"resources": ["pods"],
			"verbs": ["create"],
		}]})],
		"unseen chart": [_web, _object("helm.toolkit.fluxcd.io/v2", "HelmRelease", {"spec": {}})],
		"any namespace": [_monitor({"namespaceSelector": {"any": true}})],
		"mistyped": [_service("web")],
	}
	_levels({"objects": array.concat([_namespace], objects)}) == []
}

test_quiet_in_a_namespace_made_elsewhere if _levels({"objects": [_web, _pods("shop")]}) == []

test_quiet_on_pods_in_context if _levels({"objects": [_namespace, _web], "context": [_pods("web")]}) == []

test_quiet_on_pods_that_are_not_pruned if {
	kept := object.union(_pods("web"), {"metadata": {"annotations": {"argocd.argoproj.io/sync-options": "Prune=false"}}})
	_levels({"objects": [_namespace, _web], "previous": [_namespace, _web, kept]}) == []
}

test_an_operator_may_work_in_a_namespace_of_its_name[name] if {
	some name, want in {"acme-shop-operator": [], "workshop-operator": ["warning"]}
	subscription := _object("operators.coreos.com/v1alpha1", "Subscription", {
		"metadata": {"namespace": "operators"},
		"spec": {"name": name},
	})
	_levels({"objects": [_namespace, _web, subscription]}) == want
}
