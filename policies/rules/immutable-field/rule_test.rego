package ensemble.rules["immutable-field_test"]

import data.ensemble.rules["immutable-field"] as rule

_object(version, kind, fields) := object.union(
	{"apiVersion": version, "kind": kind, "metadata": {"name": "it", "namespace": "shop"}},
	fields,
)

_class(name, fields) := object.union(
	{"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": name}},
	fields,
)

_annotations(annotations) := {"metadata": {"annotations": annotations}}

_context := [
	_class("fixed", _annotations({"storageclass.kubernetes.io/is-default-class": "true"})),
	_class("elastic", {"allowVolumeExpansion": true}),
]

_given(controller, before, after) := ensemble.input({
	"cluster": {"distro": "kubernetes", "controller": controller},
	"context": _context, "previous": [before], "objects": [after],
})

_refused(version, kind, before, after) := {concat(".", [sprintf("%v", [step]) | some step in finding.path]) |
	some finding in got
} if {
	got := rule.findings with input as _given("", _object(version, kind, before), _object(version, kind, after))
}

# Each case is the fields before, the fields after, and where the refusals point.
_agrees(version, kind, [before, after, want]) if _refused(version, kind, before, after) == {path | some path in want}

_specs_agree(version, kind, [before, after, want]) if _agrees(version, kind, [{"spec": before}, {"spec": after}, want])

_size(size) := {"resources": {"requests": {"storage": size}}}

_sized(class, size) := object.union(_size(size), {"storageClassName": class})

_pod(fields) := {"template": {"spec": fields}}

_container(fields) := _pod({"containers": [object.union({"image": "app:1"}, fields)]})

test_claims[name] if {
	size := ["spec.resources.requests.storage"]
	some name, case in {
		"grown": [_sized("elastic", "1Gi"), _sized("elastic", "2Gi"), []],
		"grown on a fixed class": [_sized("fixed", "1Gi"), _sized("fixed", "2Gi"), size],
		"grown on the default class": [_size("1Gi"), _size("2Gi"), size],
		"grown with no class": [_sized("", "1Gi"), _sized("", "2Gi"), size],
		"grown on an unknown class": [_sized("other", "1Gi"), _sized("other", "2Gi"), []],
		"respelled": [_size("1Gi"), _size("1024Mi"), []],
		"size hidden": [_size("1Gi"), _size("${SIZE}"), []],
		"class dropped": [{"storageClassName": "fixed"}, {}, ["spec.storageClassName"]],
		"default class named": [{}, {"storageClassName": "fixed"}, []],
		"other class named": [{}, {"storageClassName": "elastic"}, ["spec.storageClassName"]],
	}
	_specs_agree("v1", "PersistentVolumeClaim", case)
}

test_empty_parameters[minor] if {
	some minor, want in {"1.35": {"error"}, "1.36": set(), "": {"warning"}}
	before := _class("fast", {"provisioner": "example.com/disk"})
	after := object.union(before, {"parameters": {}})
	got := rule.findings with input as ensemble.input({
		"cluster": {"distro": "kubernetes", "version": minor},
		"previous": [before], "objects": [after],
	})
	{finding.level | some finding in got} == want
}

test_switches[name] if {
	options := "argocd.argoproj.io/sync-options"
	hook := "argocd.argoproj.io/hook"
	policy := "argocd.argoproj.io/hook-delete-policy"
	force := "kustomize.toolkit.fluxcd.io/force"
	some name, [controller, annotations, want] in {
		"none": ["", {}, 1],
		"force and replace": ["", {options: "Force=true, Replace=true"}, 0],
		"force": ["argocd", {options: "Force=true"}, 0],
		"force, server-side": ["", {options: "Force=true,ServerSideApply=true"}, 1],
		"lower case": ["", {options: "force=true"}, 1],
		"Argo CD's under Flux": ["flux", {options: "Force=true"}, 1],
		"Flux's in any case": ["flux", {force: "Enabled"}, 0],
		"Flux's under Argo CD": ["argocd", {force: "enabled"}, 1],
		"created once": ["", {"kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent"}, 0],
		"hook deleted on success": ["", {hook: "Sync", policy: "HookSucceeded"}, 0],
		"hook deleted on failure": ["", {hook: "Sync", policy: "HookFailed"}, 1],
		"skipped": ["", {hook: "Skip", policy: "HookFailed"}, 0],
		"Helm hook": ["", {"helm.sh/hook": "pre-upgrade"}, 0],
		"Helm hook deleted on failure": ["", {"helm.sh/hook": "pre-upgrade", "helm.sh/hook-delete-policy": "hook-failed"}, 1],
		"crd-install": ["", {"helm.sh/hook": "crd-install"}, 1],
		"mistyped": ["", {options: true, force: 1}, 1],
	}
	before := _object("batch/v1", "Job", {"spec": _container({})})
	after := object.union_n([before, {"spec": _container({"image": "app:2"})}, _annotations(annotations)])
	count(rule.findings) == want with input as _given(controller, before, after)
}

test_an_edit_counts_when_the_object_moves if {
	before := _object("batch/v1", "Job", {"spec": _container({})})
	after := object.union(before, {"spec": _container({"image": "app:2"}), "ensemble": {"overlay": "other"}})
	count(rule.findings) == 1 with input as _given("", before, after)

	# The other overlay had its own version deployed already.
	given := ensemble.input({"cluster": {"distro": "kubernetes"}, "previous": [before, after], "objects": [after]})
	rule.findings == set() with input as given
}

test_force_does_not_answer_admission if {
	forced := object.union({"spec": _size("2Gi")}, _annotations({"kustomize.toolkit.fluxcd.io/force": "enabled"}))
	count(_refused("v1", "PersistentVolumeClaim", {"spec": _size("1Gi")}, forced)) == 1
}

test_role_ref_fails_only_under_flux[controller] if {
	some controller, level in {"": "warning", "argocd": "warning", "flux": "error"}
	bindings := [_object("rbac.authorization.k8s.io/v1", "RoleBinding", {"roleRef": {"name": n}}) | some n in ["a", "b"]]
	got := rule.findings with input as _given(controller, bindings[0], bindings[1])
	[finding.level | some finding in got] == [level]
}

test_undecided[name] if {
	some name, [before, after, fact] in {
		"class": [_sized("other", "1Gi"), _sized("other", "2Gi"), "context"],
		"size": [_size("1Gi"), _size("${SIZE}"), "${SIZE}"],
		"field": [{"volumeMode": "Block"}, {"volumeMode": "${MODE}"}, "${MODE}"],
	}
	valid := object.union(_size("1Gi"), {"accessModes": ["ReadWriteOnce"]})
	claims := [_object("v1", "PersistentVolumeClaim", {"spec": object.union(valid, spec)}) | some spec in [before, after]]
	got := rule.undecided with input as _given("", claims[0], claims[1])
	{entry.fact | some entry in got} == {fact}
}

_levels_under(controller, version, kind, old, new) := {finding.level | some finding in got} if {
	base := {"apiVersion": version, "kind": kind, "metadata": {"name": "web", "namespace": "shop"}}
	[before, after] := [object.union(base, old), object.union(base, new)]
	got := rule.findings with input as ensemble.input({
		"cluster": {"distro": "kubernetes", "controller": controller},
		"previous": [before], "objects": [after],
	})
}

test_filled_in_rolling_update[name] if {
	recreate := {"spec": {"strategy": {"type": "Recreate"}}}
	options := "argocd.argoproj.io/sync-options"
	some name, [controller, after, want] in {
		"Flux": ["flux", recreate, {"error"}],
		"on the server": ["argocd", object.union(recreate, _annotations({options: "ServerSideApply=true"})), {"error"}],
		"Argo CD, by default on the client": ["argocd", recreate, set()],
		"either controller": ["", recreate, {"warning"}],
		"Argo CD, whole": ["argocd", object.union(recreate, _annotations({options: "Replace=true"})), set()],
	}
	_levels_under(controller, "apps/v1", "Deployment", {}, after) == want
}

test_a_job_that_deletes_itself_may_be_gone if {
	before := {"spec": {"ttlSecondsAfterFinished": 0}}
	_levels_under("flux", "batch/v1", "Job", before, {"spec": {"completions": 2}}) == {"warning"}
}

test_a_live_switch_counts if {
	forced := _annotations({"kustomize.toolkit.fluxcd.io/force": "enabled"})
	_levels_under("flux", "batch/v1", "Job", forced, {"spec": {"completions": 2}}) == set()
}

test_a_script_that_flux_leaves_alone_is_compared if {
	fixed := object.union({"immutable": true}, _annotations({"kustomize.toolkit.fluxcd.io/substitute": "disabled"}))
	[before, after] := [object.union(fixed, {"data": {"run": text}}) | some text in ["echo ${A}", "echo ${B}"]]
	_levels_under("flux", "v1", "ConfigMap", before, after) == {"error"}
}
