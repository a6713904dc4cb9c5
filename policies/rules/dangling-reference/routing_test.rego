package ensemble.rules["dangling-reference_routing_test"]

import data.ensemble.rules["dangling-reference"] as rule

_object(version, kind, namespace, fields) := object.union(
	{"apiVersion": version, "kind": kind, "metadata": {"name": "web", "namespace": namespace}},
	fields,
)

_found(objects) := {[finding.level, finding.message] | some finding in found} if {
	given := ensemble.input({"cluster": {"distro": "kubernetes"}, "objects": objects})
	found := rule.findings with input as given
}

_shop := [
	{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}},
	_object("v1", "Service", "shop", {"spec": {"ports": [{"port": 80}]}}),
]

_gateway_api := "gateway.networking.k8s.io/v1"

_route(namespace) := _object(_gateway_api, "HTTPRoute", namespace, {"spec": {"rules": [{"backendRefs": [{
	"name": "web",
	"namespace": "shop",
}]}]}})

_grant(namespace, target) := _object(_gateway_api, "ReferenceGrant", "shop", {"spec": {
	"from": [{"kind": "HTTPRoute", "namespace": namespace}],
	"to": [object.union({"kind": "Service"}, target)],
}})

test_a_backend_elsewhere_needs_a_grant[name] if {
	some name, grants in {
		"none": [],
		"for another namespace": [_grant("lab", {})],
		"for another Service": [_grant("edge", {"name": "db"})],
	}
	_found(array.flatten([_shop, _route("edge"), grants])) == {[
		"warning",
		"requests have no backend: no ReferenceGrant in sight lets namespace edge use Service shop/web",
	]}
}

test_no_grant_is_missing[name] if {
	some name, objects in {
		"same namespace": [_route("shop")],
		"in a mesh": [object.union(_route("edge"), {"spec": {"parentRefs": [{"kind": "Service", "name": "web"}]}})],
		"all Services": [_route("edge"), _grant("edge", {})],
		"that Service": [_route("edge"), _grant("edge", {"name": "web"})],
		"a chart may have it": [_route("edge"), _object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", {})],
	}
	_found(array.concat(_shop, objects)) == set()
}

_istio := "networking.istio.io/v1"

_canary := _object(_istio, "VirtualService", "shop", {"spec": {"http": [{"route": [{"destination": {
	"host": "web",
	"subset": "new",
}}]}]}})

_subset(name) := _object(_istio, "DestinationRule", "shop", {"spec": {
	"host": "web.shop.svc.cluster.local",
	"subsets": [{"name": name}],
}})

test_a_subset_must_be_one_of_the_hosts if {
	_found(array.concat(_shop, [_canary, _subset("next")])) == {[
		"warning",
		"requests have no backend: no DestinationRule in sight gives web the subset new",
	]}
	_found(array.concat(_shop, [_canary, _subset("new")])) == set()
	_found(array.concat(_shop, [_canary])) == set()
	anywhere := object.union(_subset("new"), {"metadata": {"name": "other"}, "spec": {"host": "${HOST}"}})
	_found(array.concat(_shop, [_canary, _subset("next"), anywhere])) == set()
}

test_a_webhook_calls_port_443 if {
	webhooks := [{"clientConfig": {"service": {"name": "web", "namespace": "shop"}}}]
	hook := _object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "", {"webhooks": webhooks})
	_found(array.concat(_shop, [hook])) == {["error", "calls to this webhook will fail: Service shop/web has no port 443"]}
}

_binding(namespaces) := _object("rbac.authorization.k8s.io/v1", "RoleBinding", "shop", {"subjects": subjects}) if {
	subjects := [{"kind": "ServiceAccount", "name": "web", "namespace": namespace} | some namespace in namespaces]
}

test_a_binding_may_list_namesakes if {
	account := _object("v1", "ServiceAccount", "shop", {})
	count(_found([account, _binding(["lab"])])) == 1
	_found([account, _binding(["lab", "shop"])]) == set()
}
