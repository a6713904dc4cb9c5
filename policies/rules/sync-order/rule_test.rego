package ensemble.rules["sync-order_test"]

import data.ensemble.rules["sync-order"] as rule

_object(version, kind, annotations, spec) := {
	"apiVersion": version, "kind": kind, "spec": spec,
	"metadata": {"name": "it", "namespace": "shop", "annotations": annotations},
}

_needs_account := {"template": {"spec": {"serviceAccountName": "it"}}}

_job(annotations) := _object("batch/v1", "Job", annotations, _needs_account)

_account(annotations) := _object("v1", "ServiceAccount", annotations, {})

_early := {"argocd.argoproj.io/hook": "PreSync"}

_wave(number) := {"argocd.argoproj.io/sync-wave": number}

_given(objects, previous) := ensemble.input({
	"cluster": {"distro": "kubernetes", "controller": "argocd"},
	"objects": objects, "previous": previous,
})

test_reports[name] if {
	some name, objects in {
		"hook": [_job(_early), _account({})],
		"Helm's hook": [_job({"helm.sh/hook": "pre-upgrade"}), _account({})],
		"wave": [_job(_wave("2")), _account(_wave("10"))],
		"negative wave": [_job(_wave("-1")), _account({})],
		"phase outranks wave": [_job(_early), _account(_wave("-5"))],
	}
	count(rule.findings) == 1 with input as _given(objects, [])
}

test_quiet[name] if {
	some name, objects in {
		"same turn": [_job(_early), _account(_early)],
		"earlier": [_job({}), _account(_wave("-1"))],
		"another overlay": [_job(_early), object.union(_account({}), {"ensemble": {"overlay": "accounts"}})],
		"not awaited": [_object("apps/v1", "Deployment", _wave("-1"), object.union(_needs_account, {"replicas": 0})), _account({})],
		"never run": [_job({"argocd.argoproj.io/hook": "Skip"}), _account(_wave("1"))],
	}
	count(rule.findings | rule.undecided) == 0 with input as _given(objects, [])
}

test_quiet_once_deployed if count(rule.findings) == 0 with input as _given([_job(_early), _account({})], [_account({})])

test_undecided_with_no_baseline if {
	given := _given([_job(_early), _account({})], null)
	[count(rule.findings), count(rule.undecided)] == [0, 1] with input as given
}

_flux(name, needs) := {
	"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
	"metadata": {"name": name, "namespace": "flux"}, "spec": {"dependsOn": [{"name": need} | some need in needs]},
}

test_reports_only_those_in_a_circle[name] if {
	some name, [graph, want] in {
		"itself": [{"a": ["a"]}, {"a"}],
		"three, and one that waits for them": [{"a": ["b"], "b": ["c"], "c": ["a", "e"], "d": ["a"], "e": []}, {"a", "b", "c"}],
		"diamond": [{"a": ["b", "c"], "b": ["d"], "c": ["d"], "d": ["unseen"]}, set()],
	}
	found := rule.findings with input as _given([_flux(node, needs) | some node, needs in graph], null)
	{finding.object.metadata.name | some finding in found} == want
}
