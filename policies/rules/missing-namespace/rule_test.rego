package ensemble.rules["missing-namespace_test"]

import data.ensemble.rules["missing-namespace"] as rule

_object(api, kind, metadata) := {"apiVersion": api, "kind": kind, "metadata": object.union({"name": "a"}, metadata)}

_owner(group, kind, spec) := {"kind": kind, "metadata": {"name": "shop"}, "spec": spec, "ensemble": {"group": group}}

_flux(spec) := _owner("kustomize.toolkit.fluxcd.io", "Kustomization", spec)

_argo(destination) := _owner("argoproj.io", "Application", {"destination": destination})

_given(owner, objects) := object.union(
	ensemble.input({"cluster": {"distro": "kubernetes"}, "objects": objects}),
	{"units": {"app": {"owners": [{"object": owner}]}}},
)

_settings := _object("v1", "ConfigMap", {})

_widget := _object("example.com/v1", "Widget", {})

_crd(scope) := object.union(
	_object("apiextensions.k8s.io/v1", "CustomResourceDefinition", {}),
	{"spec": {"group": "example.com", "names": {"kind": "Widget"}, "scope": scope}},
)

test_reports[name] if {
	some name, [owner, objects] in {
		"under Flux": [_flux({}), [_settings]],
		"under Argo CD": [_argo({"name": "prod"}), [_settings]],
		"an empty namespace": [_flux({"targetNamespace": ""}), [_object("v1", "ConfigMap", {"namespace": ""})]],
		"only declared in ensemble.yaml": [_flux({}), [object.union(_settings, {"ensemble": {"namespace": "shop"}})]],
		"by its CRD": [_flux({}), [_widget, _crd("Namespaced")]],
	}
	count(rule.findings) == 1 with input as _given(owner, objects)
}

test_quiet[name] if {
	skipped := {"annotations": {"kustomize.toolkit.fluxcd.io/ssa": "Ignore"}}
	some name, [owner, objects] in {
		"its own": [_flux({}), [_object("v1", "ConfigMap", {"namespace": "shop"})]],
		"the target": [_flux({"targetNamespace": "shop"}), [_settings]],
		"the destination": [_argo({"namespace": "shop"}), [_settings]],
		"a release": [_owner("helm.toolkit.fluxcd.io", "HelmRelease", {}), [_settings]],
		"cluster-scoped": [_flux({}), [_object("v1", "Namespace", {}), _widget, _crd("Cluster")]],
		"never applied": [_flux({}), [_object("v1", "ConfigMap", skipped)]],
	}
	given := _given(owner, objects)
	rule.findings == set() with input as given
	rule.undecided == set() with input as given
}

test_unknown_scope_is_undecided if {
	given := _given(_flux({}), [_widget])
	rule.findings == set() with input as given
	count(rule.undecided) == 1 with input as given
}
