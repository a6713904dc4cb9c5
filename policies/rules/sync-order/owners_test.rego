package ensemble.rules["sync-order_owners_test"]

import data.ensemble.rules["sync-order"] as rule

_in(unit, version, kind, name, spec) := {
	"apiVersion": version, "kind": kind, "spec": spec,
	"metadata": {"name": name, "namespace": "flux"}, "ensemble": {"overlay": unit},
}

_flux(name, needs) := _in("root", "kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, spec) if {
	spec := {"dependsOn": [{"name": need} | some need in needs]}
}

_release(unit, spec) := _in(unit, "helm.toolkit.fluxcd.io/v2", "HelmRelease", "operator", spec)

_definition(unit) := _in(unit, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.example.com", {
	"group": "example.com", "scope": "Namespaced",
	"names": {"kind": "Widget"},
})

_widget(name) := _in("apps", "example.com/v1", "Widget", name, {})

_settings := object.union(_in("apps", "v1", "ConfigMap", "settings", {}), {"metadata": {"namespace": "shop"}})

_creating := _release("apps", {"targetNamespace": "shop", "install": {"createNamespace": true}})

_namespace(unit) := _in(unit, "v1", "Namespace", "shop", {})

_owners("apps") := [_flux("apps", [])]

_owners("other") := [_flux("other", [])]

_owners("chart") := [_release("apps", {}), _flux("apps", [])]

_described(objects) := {
	"cluster": {"distro": "kubernetes"}, "previous": [], "objects": array.concat([_flux("apps", [])], objects),
	"units": {item.ensemble.overlay: {"owners": [{"object": owner} | some owner in chain]} |
		some item in objects
		chain := _owners(item.ensemble.overlay)
	},
}

_given(described) := ensemble.input(described)

_beside := [_release("apps", {}), _definition("chart"), _widget("a"), _widget("b")]

_apart(edges) := array.concat([_flux(name, needs) | some name, needs in edges], [_definition("other"), _widget("a")])

test_warns_once_of_what_comes_only_afterwards[name] if {
	some name, [objects, more, want] in {
		"beside its operator": [_beside, {}, ["a"]],
		"the release is deployed": [_beside, {"previous": [_release("apps", {})]}, []],
		"context has it": [_beside, {"context": [_definition("")]}, []],
		"no baseline": [_beside, {"previous": null}, []],
		"beside its definition": [[_definition("apps"), _widget("a")], {}, []],
		"from a dependent": [_apart({"other": ["apps"]}), {}, ["a"]],
		"from a dependent's dependent": [_apart({"other": ["middle"], "middle": ["apps"]}), {}, ["a"]],
		"from one that does not wait": [_apart({"other": []}), {}, []],
		"the release's namespace": [[_creating, _settings], {}, ["settings"]],
		"a namespace of its own too": [[_creating, _settings, _namespace("apps")], {}, []],
	}
	found := rule.findings with input as _given(object.union(_described(objects), more))
	[finding.object.metadata.name | some finding in found; finding.level == "warning"] == want
	count(found) == count(want)
}
