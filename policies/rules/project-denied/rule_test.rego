package ensemble.rules["project-denied_test"]

import data.ensemble.rules["project-denied"] as rule

_url := "https://git.example.com/team/app.git"

_server := "https://east.example.com"

_object(kind, name, spec) := {
	"apiVersion": "argoproj.io/v1alpha1", "kind": kind,
	"metadata": {"name": name, "namespace": "argocd"}, "spec": spec,
}

_project(spec) := _object("AppProject", "team", object.union(
	{"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}]},
	spec,
))

_application(spec) := _object("Application", "web", object.union(
	{"project": "team", "source": {"repoURL": _url}, "destination": {"server": _server, "namespace": "shop"}},
	spec,
))

_given(objects) := ensemble.input({"cluster": {"distro": "kubernetes"}, "objects": objects})

_sending(objects, more) := object.union(_given(objects), {"targets": {key: target}}) if {
	key := "argoproj.io/Application/argocd/web"
	target := object.union({"names": ["east"], "servers": [_server], "objects": []}, more)
}

_verdicts contains object.get(finding, "level", "error") if some finding in rule.findings

_verdicts contains "undecided" if rule.undecided != set()

_said(given) := verdicts if verdicts := _verdicts with input as given

test_sources[name] if {
	some name, [patterns, url, want] in {
		"none": [[], _url, {"error"}],
		"case and suffix": [["https://GIT.example.com/team/app"], _url, set()],
		"star stops at a slash": [["https://*"], _url, {"error"}],
		"two stars": [["https://git.example.com/**"], _url, set()],
		"SSH in either form": [["ssh://git@git.example.com/team/*"], "git@git.example.com:team/app.git", set()],
		"SSH is not HTTPS": [[_url], "git@git.example.com:team/app.git", {"error"}],
		"denied": [["*", "!https://git.example.com/team/*"], _url, {"error"}],
		"a denial permits the rest": [["!https://git.example.com/other/*"], _url, set()],
		"malformed": [["https://["], _url, {"undecided"}],
		"variable": [["${REPOSITORY}"], _url, {"undecided"}],
	}
	_said(_given([_project({"sourceRepos": patterns}), _application({"source": {"repoURL": url}})])) == want
}

test_points_at_the_refused_source if {
	sources := [{"repoURL": _url}, {"repoURL": "https://user:hunter2@charts.example.com"}]
	got := rule.findings with input as _given([_project({"sourceRepos": [_url]}), _application({"sources": sources})])
	{[finding.path, finding.message] | some finding in got} == {[
		["spec", "sources", 1, "repoURL"],
		"Argo CD will sync nothing: project team does not permit the source https://charts.example.com",
	]}
}

test_destinations[name] if {
	anywhere := {"server": "*", "namespace": "*"}
	some name, [entries, names, want] in {
		"none": [[], ["east"], {"error"}],
		"other namespace": [[{"server": "*", "namespace": "shop-*"}], [], {"error"}],
		"choice of namespaces": [[{"server": "*", "namespace": "{blog,shop}"}], [], set()],
		"by name": [[{"name": "ea*", "namespace": "shop"}], ["east"], set()],
		"by either name": [[{"name": "east", "namespace": "shop"}], ["east", "in-cluster"], set()],
		"by another name": [[{"name": "west", "namespace": "shop"}], ["east"], {"error"}],
		"name unknown": [[{"name": "{west,north}", "namespace": "shop"}], [], {"undecided"}],
		"namespace denied": [[anywhere, {"server": "*", "namespace": "!sh*"}], [], {"error"}],
		"denied on another server": [[anywhere, {"server": "https://west", "namespace": "!shop"}], [], set()],
		"server denied": [[anywhere, {"server": "!https://east.*", "namespace": "*"}], [], {"error"}],
		"name denied": [[anywhere, {"name": "!east", "namespace": "blog"}], ["east"], {"error"}],
	}
	_said(_sending([_project({"destinations": entries}), _application({})], {"names": names})) == want
}

_sent(group, kind, scope, namespace) := {
	"group": group, "kind": kind, "scope": scope,
	"namespace": namespace, "name": "one",
}

test_each_list_has_its_own_finding if {
	project := _project({"namespaceResourceBlacklist": [{"kind": "Secret"}]})
	sent := [_sent("", "Namespace", "cluster", ""), _sent("", "Secret", "namespace", "shop")]
	got := rule.findings with input as _sending([project, _application({})], {"objects": sent})
	said := {[split(finding.message, "permit ")[1], split(finding.help, " ")[3]] | some finding in got}
	said == {["Namespace one", "clusterResourceWhitelist"], ["Secret one", "namespaceResourceBlacklist"]}
}

test_objects[name] if {
	all := [{"group": "*", "kind": "*"}]
	only_shop := {"destinations": [{"server": "*", "namespace": "shop"}]}
	space := _sent("", "Namespace", "cluster", "shop")
	quota := _sent("", "ResourceQuota", "namespace", "shop")
	custom := _sent("example.com", "Ledger", "unknown", "blog")
	some name, [spec, sent, want] in {
		"no cluster kinds by default": [{}, space, {"error"}],
		"listed with no group": [{"clusterResourceWhitelist": [{"kind": "Namespace"}]}, space, set()],
		"listed by another name": [{"clusterResourceWhitelist": [{"kind": "Namespace", "name": "t*"}]}, space, {"error"}],
		"blacklist wins": [{"clusterResourceWhitelist": all, "clusterResourceBlacklist": all}, space, {"error"}],
		"all namespaced kinds by default": [{}, quota, set()],
		"not on the whitelist": [{"namespaceResourceWhitelist": [{"group": "apps", "kind": "*"}]}, quota, {"error"}],
		"on the blacklist": [{"namespaceResourceBlacklist": [{"group": "", "kind": "Resource*"}]}, quota, {"error"}],
		"other namespace": [only_shop, _sent("", "Service", "namespace", "blog"), {"error"}],
		"refused in either scope": [only_shop, custom, {"error"}],
		"refused if namespaced": [object.union(only_shop, {"clusterResourceWhitelist": all}), custom, {"warning"}],
		"refused only if it is not": [{}, custom, set()],
	}
	_said(_sending([_project(spec), _application({})], {"objects": [sent]})) == want
}

test_what_widens_a_project[name] if {
	selector := {"matchExpressions": [{"key": "own", "operator": "DoesNotExist"}]}
	settings := {
		"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "argocd-cm", "namespace": "argocd"},
		"data": {"globalProjects": yaml.marshal([{"projectName": "all", "labelSelector": selector}])},
	}
	global := _object("AppProject", "all", {"sourceRepos": ["*"]})
	secret := {
		"apiVersion": "v1", "kind": "Secret", "stringData": {"project": "team"},
		"metadata": {"name": "app", "namespace": "argocd", "labels": {"argocd.argoproj.io/secret-type": "repository"}},
	}
	some name, [more, want] in {
		"global project": [[settings, global], set()],
		"global project out of sight": [[settings], {"undecided"}],
		"project that is not global": [[global], {"error"}],
		"scoped repository": [[secret], {"undecided"}],
	}
	_said(_given(array.concat([_project({"sourceRepos": []}), _application({})], more))) == want
}

test_project_in_another_namespace[name] if {
	some name, [served, want] in {"that serves it": [["team-*"], {"error"}], "of another Argo CD": [[], set()]}
	application := object.union(_application({}), {"metadata": {"namespace": "team-red"}})
	_said(_given([_project({"sourceRepos": [], "sourceNamespaces": served}), application])) == want
}
