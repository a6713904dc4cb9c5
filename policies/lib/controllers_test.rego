package ensemble.lib.controllers_test

import data.ensemble.lib.controllers

_object(version, kind, spec) := {
	"apiVersion": version, "kind": kind,
	"metadata": {"name": "books", "namespace": "ops"}, "spec": spec,
}

_flux(spec) := _object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", spec)

_release(spec) := _object("helm.toolkit.fluxcd.io/v2", "HelmRelease", spec)

_application(options) := _object("argoproj.io/v1alpha1", "Application", {"syncPolicy": {"syncOptions": options}})

_options := "argocd.argoproj.io/sync-options"

_flux_force := {"kustomize.toolkit.fluxcd.io/force": "enabled"}

_edited_job(annotations) := object.union(_object("batch/v1", "Job", {"suspend": true}), {"metadata": metadata}) if {
	metadata := {"annotations": annotations}
}

# The cluster declares Flux, so each case also shows that the owner outranks it.
_edit_under(old, new, annotations) := ensemble.input({
	"cluster": {"distro": "kubernetes", "controller": "flux"},
	"previous": [_object("batch/v1", "Job", {})],
	"objects": [_edited_job(annotations)],
	"previousUnits": {"app": {"owners": [{"object": old, "after": new}]}},
	"units": {"app": {"owners": [{"object": new}]}},
})

test_modes[name] if {
	some name, [owner, annotations, want] in {
		"Flux": [_flux({}), {_options: "Force=true"}, set()],
		"Flux forces": [_flux({"force": true}), {}, {"force"}],
		"skip outranks force": [_flux({"force": true}), {"kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent"}, {"skip"}],
		"Flux's switch under Argo CD": [_application([]), _flux_force, set()],
		"Force on the Application": [_application(["Force=true", "Replace=true"]), {}, set()],
		"Replace on the Application": [_application(["Replace=true"]), {_options: "Force=true"}, {"replace"}],
		"server-side": [_application(["ServerSideApply=true"]), {_options: "Force=true"}, set()],
		"client-side": [_application(["ServerSideApply=true"]), {_options: "Force=true,ServerSideApply=false"}, {"force"}],
		"Helm's force": [_release({"upgrade": {"force": true}}), _flux_force, set()],
		"upgrade hook": [_release({}), {"helm.sh/hook": "pre-install, pre-upgrade"}, {"replace"}],
		"install hook": [_release({}), {"helm.sh/hook": "post-install"}, {"skip"}],
	}
	given := _edit_under(owner, owner, annotations)
	controllers.edit_modes(given.changes[0]) == want with input as given
}

test_reinstall_creates if {
	given := _edit_under(_release({}), _release({"releaseName": "shelf"}), {})
	controllers.edit_modes(given.changes[0]) == {"create"} with input as given
}

test_server_side[name] if {
	some name, [owner, want] in {
		"Flux": [_flux({}), 1],
		"Argo CD": [_application([]), 0],
		"Argo CD's option": [_application(["ServerSideApply=true"]), 1],
		"Helm": [_release({}), 0],
		"Helm's option": [_release({"upgrade": {"serverSideApply": "enabled"}}), 1],
	}
	given := _edit_under(owner, owner, {})
	count([item | some item in given.objects; controllers.server_side(item)]) == want with input as given
}
