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
		"not awaited": [object.union(_job(_early), {"spec": {"suspend": true}}), _account({})],
		"never run": [_job({"argocd.argoproj.io/hook": "Skip"}), _account(_wave("1"))],
	}
	count(rule.findings | rule.undecided) == 0 with input as _given(objects, [])
}

test_quiet_once_deployed if count(rule.findings) == 0 with input as _given([_job(_early), _account({})], [_account({})])

test_undecided_with_no_baseline if {
	given := _given([_job(_early), _account({})], null)
	[count(rule.findings), count(rule.undecided)] == [0, 1] with input as given
}

_owned(objects, owner, is_new) := object.union(given, {"units": {"app": {"owners": [link]}}}) if {
	held := object.union(owner, {"ensemble": {"overlay": "owners"}})
	given := _given(array.concat(objects, [held]), [held | not is_new])
	link := {"object": given.objects[count(objects)], "cluster": "test"}
}

_release(spec) := _object("helm.toolkit.fluxcd.io/v2", "HelmRelease", {}, spec)

_hook(event) := {"helm.sh/hook": event}

test_follows_the_owner[name] if {
	some name, [objects, owner, is_new, want] in {
		"install": [[_job(_hook("pre-install")), _account({})], _release({}), true, 1],
		"upgrade": [[_job(_hook("pre-upgrade")), _account({})], _release({}), false, 1],
		"not run at an install": [[_job(_hook("pre-upgrade")), _account({})], _release({}), true, 0],
		"waits": [[_job({}), _account(_hook("post-install"))], _release({}), true, 1],
		"no wait": [[_job({}), _account(_hook("post-install"))], _release({"install": {"disableWait": true}}), true, 0],
		"Helm has no waves": [[_job({}), _account(_wave("1"))], _release({}), true, 0],
		"nor has Flux": [[_job({}), _account(_wave("1"))], _flux("app", []), true, 0],
	}
	count(rule.findings) == want with input as _owned(objects, owner, is_new)
}

_flux(name, needs) := {
	"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
	"metadata": {"name": name, "namespace": "flux"}, "spec": {"dependsOn": [{"name": need} | some need in needs]},
}

test_reports_only_those_in_a_circle[name] if {
	some name, [edges, want] in {
		"itself": [{"a": ["a"]}, {"a"}],
		"three of five": [{"a": ["b"], "b": ["c"], "c": ["a", "e"], "d": ["a"], "e": []}, {"a", "b", "c"}],
		"diamond": [{"a": ["b", "c"], "b": ["d"], "c": ["d"], "d": ["unseen"]}, set()],
	}
	found := rule.findings with input as _given([_flux(node, needs) | some node, needs in edges], null)
	{finding.object.metadata.name | some finding in found} == want
}
