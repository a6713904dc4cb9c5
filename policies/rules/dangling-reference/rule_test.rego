package ensemble.rules["dangling-reference_test"]

import data.ensemble.rules["dangling-reference"] as rule

_object(version, kind, name, fields) := object.union(
	{"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": "shop"}},
	fields,
)

_in(namespace, item) := object.union(item, {"metadata": {"namespace": namespace}})

_annotated(item, annotations) := object.union(item, {"metadata": {"annotations": annotations}})

_pod(container) := _object("v1", "Pod", "web", {
	"metadata": {"labels": {"app": "web"}},
	"spec": {"containers": [object.union({"name": "web"}, container)]},
})

_user := _pod({"envFrom": [{"secretRef": {"name": "login"}}]})

_key_user(key) := _pod({"env": [{"valueFrom": {"secretKeyRef": {"name": "login", "key": key}}}]})

_secret(name) := _object("v1", "Secret", name, {"stringData": {"user": "x"}})

_fetched := _object("external-secrets.io/v1", "ExternalSecret", "login", {"spec": {"data": [{"secretKey": "user"}]}})

_merged := object.union(_fetched, {"spec": {"target": {"creationPolicy": "Merge"}}})

_set(template) := _object("apps/v1", "StatefulSet", "db", {"spec": {
	"volumeClaimTemplates": [{"metadata": {"name": template}}],
	"template": {"spec": {"volumes": [{"name": "data", "secret": {"secretName": "login"}}]}},
}})

_certificate := _object("cert-manager.io/v1", "Certificate", "cert", {"spec": {"secretName": "login"}})

_release := _object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "db", {"spec": {}})

_service(port) := _object("v1", "Service", "web", {"spec": {"selector": {"app": "web"}, "ports": [port]}})

_http := _service({"name": "http", "port": 80, "targetPort": 8080})

_headless(names) := object.union(_http, {"spec": {
	"clusterIP": "None",
	"ports": [{"port": 80, "targetPort": name} | some name in names],
}})

_route(name, port) := _object("route.openshift.io/v1", "Route", "front", {"spec": {
	"to": {"name": name},
	"port": {"targetPort": port},
}})

_switch(weight) := _object("route.openshift.io/v1", "Route", "front", {"spec": {"alternateBackends": [{
	"name": "web",
	"weight": weight,
}]}})

_binding(role) := _object("rbac.authorization.k8s.io/v1", "RoleBinding", "team", {"roleRef": role})

_issuer(login) := _object(
	"cert-manager.io/v1", "ClusterIssuer", "ca",
	{"spec": {"vault": {"auth": {"tokenSecretRef": login}}}},
)

_given(parts) := ensemble.input(whole) if whole := object.union({"cluster": {"distro": "kubernetes"}}, parts)

_levels(given) := [finding.level | some finding in found] if found := rule.findings with input as given

_saved := {"listed": ["/Secret"], "names": ["/Secret/shop/other"]}

test_errors[name] if {
	some name, parts in {
		"removed": {"objects": [_user], "previous": [_user, _secret("login")]},
		"maker removed": {"objects": [_user], "previous": [_user, _fetched]},
		"removed beside an old chart": {"objects": [_user, _release], "previous": [_user, _release, _fetched]},
		"removed though saved": {
			"objects": [_user], "previous": [_user, _fetched],
			"snapshot": {"listed": ["/Secret"], "names": ["/Secret/shop/login"]},
		},
		"namespace removed": {"objects": [_http], "previous": [_http, _object("v1", "Namespace", "shop", {})]},
		"hash": {"objects": [_user, _secret("login-h9t7k2fk8f")]},
		"key": {"objects": [_key_user("password"), _secret("login")]},
		"key of a maker": {"objects": [_key_user("password"), _fetched]},
		"port by name": {"objects": [_route("web", "https"), _http]},
		"a route's number is the pod's": {"objects": [_route("web", 80), _http]},
		"pod's port": {"objects": [_service({"port": 80, "targetPort": "http"}), _pod({})]},
		"nothing to merge into": {"objects": [_user, _merged], "previous": [_user, _merged, _secret("login")]},
		"volume beside a template": {"objects": [_set("logs")], "previous": [_set("logs"), _secret("login")]},
		"hook's port": {"objects": [_pod({"lifecycle": {"preStop": {"httpGet": {"port": "http"}}}})]},
		"backend with weight": {"objects": [_switch(1)], "previous": [_switch(1), _http]},
		"probe's port": {"objects": [_pod({"readinessProbe": {"httpGet": {"port": "http"}}})]},
	}
	_levels(_given(parts)) == ["error"]
}

test_warnings[name] if {
	some name, parts in {
		"a new chart may make it": {"objects": [_user, _release], "previous": [_user, _fetched]},
		"no longer renewed": {"objects": [_user], "previous": [_user, _certificate]},
		"not saved": {"objects": [_user], "snapshot": _saved},
		"hash, before a namespace is set": {"objects": [_user, _in("", _secret("login-h9t7k2fk8f"))]},
		"no port of a headless Service": {"objects": [_headless(["peers"]), _pod({})]},
		"slip": {"objects": [_user, _secret("logins")]},
		"other namespace": {"objects": [_user, _in("vault", _fetched)]},
		"slip in any namespace": {"objects": [_issuer({"name": "login"}), _secret("logins")]},
		"key in any namespace": {"objects": [_issuer({"name": "login", "key": "token"}), _secret("login")]},
		"slip from the distro's": {"objects": [_binding({"kind": "ClusterRole", "name": "clusteradmin"})]},
		"twin of the distro's": {"objects": [_binding({"kind": "Role", "name": "view"})]},
		"a sidecar may have the port": {"objects": [
			_service({"port": 80, "targetPort": "metrics"}),
			_annotated(_pod({}), {"sidecar.opentelemetry.io/inject": "true"}),
		]},
		"twin": {"objects": [_user, _object("v1", "ConfigMap", "login", {})]},
		"further words": {"objects": [_user, _secret("shop-login")]},
		"a chart's pods may have the port": {"objects": [_service({"port": 80, "targetPort": "http"}), _pod({}), _release]},
	}
	_levels(_given(parts)) == ["warning"]
}

test_quiet[name] if {
	some name, parts in {
		"defined": {"objects": [_key_user("user"), _secret("login")]},
		"made": {"objects": [_user, _certificate], "previous": [_user, _secret("login")]},
		"optional": {
			"objects": [_pod({"envFrom": [{"secretRef": {"name": "login", "optional": true}}]})],
			"previous": [_secret("login")],
		},
		"not pruned": {
			"objects": [_user],
			"previous": [_user, _annotated(_secret("login"), {"argocd.argoproj.io/sync-options": "Prune=false"})],
		},
		"in context": {"objects": [_user, _secret("logins")], "context": [_secret("login")]},
		"saved": {"objects": [_user], "snapshot": {"listed": ["/Secret"], "names": ["/Secret/shop/login"]}},
		"a chart may make what is not saved": {"objects": [_user, _release], "snapshot": _saved},
		"a chart may make a namesake": {"objects": [_user, _release, _in("vault", _fetched)]},
		"backend with no weight": {"objects": [_switch(0)], "previous": [_switch(0), _http]},
		"hidden key": {"objects": [
			_key_user("oauth2client1secret2value"),
			object.union(_secret("login"), {"stringData": {"oauth2client1secret2value": ""}}),
		]},
		"merged into": {"objects": [_key_user("token"), _merged, _secret("login")]},
		"volume under a template": {"objects": [_set("data")], "previous": [_set("data"), _secret("login")]},
		"empty port": {"objects": [_service({"port": 80, "targetPort": ""}), _pod({})]},
		"port 0": {"objects": [_route("web", 80), _service({"port": 80, "targetPort": 0})]},
		"no evidence": {"objects": [_user]},
		"variable": {"objects": [_key_user("${KEY}"), _secret("login")]},
		"filled in later": {"objects": [_key_user("tls.crt"), _object("v1", "Secret", "login", {})]},
		"a spare port": {"objects": [_headless(["http", "peers"]), _pod({"ports": [{"name": "http"}]})]},
		"port": {"objects": [_route("web", 8080), _http]},
		"mistyped": {"objects": [_pod({"envFrom": "login", "env": [{"valueFrom": {"secretKeyRef": {"name": 5}}}]})]},
	}
	_levels(_given(parts)) == []
}

test_a_followed_chart_is_seen if {
	given := _given({"objects": [_user, _release], "previous": [_user, _fetched]})
	_levels(object.union(given, {"obstacles": []})) == ["error"]
}

test_a_chart_with_hidden_values_proves_no_key if {
	given := _given({"objects": [_key_user("password"), object.union(_fetched, {"ensemble": {"overlay": "db"}})]})
	_levels(object.union(given, {"units": {"db": {"uncertain": true}}})) == ["warning"]
}

test_reports_a_path[kind] if {
	some kind, want in {
		"missing-path": ["error", "nothing will be deployed: not found"],
		"empty-pattern": ["warning", "this generator makes no Application: not found"],
	}
	given := _given({"objects": [_release]})
	obstacle := {"kind": kind, "object": given.objects[0], "path": [], "message": "not found", "help": ""}
	found := rule.findings with input as object.union(given, {"obstacles": [obstacle]})
	[[object.get(finding, "level", "error"), finding.message] | some finding in found] == [want]
}

test_names_the_near_miss if {
	some finding in rule.findings with input as _given({"objects": [_user, _secret("logins")]})
	finding.help == "did you mean Secret shop/logins?"
	finding.path == ["spec", "containers", 0, "envFrom", 0, "secretRef", "name"]
	finding.related.object.metadata.name == "logins"
}

test_never_lists_the_keys_of_a_secret if {
	some finding in rule.findings with input as _given({"objects": [_key_user("password"), _secret("login")]})
	not contains(finding.help, "user")
}

test_says_which_fact_would_decide if {
	open := rule.undecided with input as _given({"objects": [_user, _route("search", 80)]})
	{[entry.object.kind, entry.reference[0], entry.fact] | some entry in open} == {
		["Pod", "metadata", "snapshot"], ["Pod", "spec", "snapshot"],
		["Route", "metadata", "snapshot"], ["Route", "spec", "context"],
	}
}
