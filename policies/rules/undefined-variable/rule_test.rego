package ensemble.rules["undefined-variable_test"]

import data.ensemble.rules["undefined-variable"] as rule

_given(kind, message) := {"obstacles": [{
	"kind": kind, "object": {"kind": "ConfigMap"}, "path": ["data", "host"],
	"message": message, "help": "",
}]}

test_reports_the_field if {
	got := rule.findings with input as _given("undefined-variable", "${HOST}")
	{[finding.path, finding.message] | some finding in got} == {[
		["data", "host"],
		"Flux will apply nothing of this Kustomization: nothing defines ${HOST}",
	]}
}

test_a_source_out_of_sight_is_undecided if {
	given := _given("unknown-variable", "the keys of Secret flux-system/site")
	rule.findings == set() with input as given
	got := rule.undecided with input as given
	{entry.fact | some entry in got} == {"the keys of Secret flux-system/site"}
}

test_quiet_if_only_the_value_is_unknown if {
	given := _given("unknown-variable", "")
	rule.findings == set() with input as given
	rule.undecided == set() with input as given
}

_holder := {"kind": "ConfigMap", "data": {"host": "${HOST}"}, "ensemble": {"key": "it"}}

_levels(container, more) := [finding.level | some finding in got] if {
	pods := {"spec": {"containers": [container]}}
	controller := {"metadata": {"name": "kustomize-controller"}, "spec": {"template": pods}}
	usual := {
		"kinds": {"apps/Deployment": [controller]},
		"obstacles": [{"kind": "undefined-variable", "object": _holder, "path": ["data", "host"], "message": "${HOST}"}],
	}
	given := object.union(usual, more)
	got := {object.union({"level": "fails"}, finding) | some finding in rule.findings} with input as given
}

test_a_second_variable_counts_too if {
	obstacle := {"kind": "undefined-variable", "object": _holder, "path": ["data", "host"], "message": "${HOST}, ${PORT}"}
	_levels(_old, {"previousIndex": {"it": _holder}, "obstacles": [obstacle]}) == ["error"]
}

_old := {"image": "ghcr.io/fluxcd/kustomize-controller:v1.8.5"}

test_an_older_flux_writes_an_empty_text if {
	_levels(_old, {}) == ["warning"]
	_levels(_old, {"previousIndex": {"it": _holder}}) == ["warning"]
	_levels(_old, {"previousIndex": {"it": {"data": {"host": "db"}}}}) == ["error"]
	_levels(_old, {"previousIndex": {"it": {"data": {"host": "${HOST^^}"}}}}) == ["warning"]
	_levels(_old, {"added": {"it": true}}) == ["error"]
}

test_the_gate_outranks_the_version if {
	new := {"image": "ghcr.io/fluxcd/kustomize-controller:v1.10.0"}
	_levels(new, {}) == ["fails"]
	_levels(object.union(new, {"args": ["--feature-gates=StrictPostBuildSubstitutions=false"]}), {}) == ["warning"]
	_levels(object.union(_old, {"args": ["--feature-gates=StrictPostBuildSubstitutions=true"]}), {}) == ["fails"]
}

_messages(kinds) := {finding.message | some finding in got} if {
	got := rule.findings with input as object.union(_given("undefined-variable", "${HOST}"), {"kinds": kinds})
}

_from_artifact(tag, patch) := {
	"source.toolkit.fluxcd.io/OCIRepository": [{
		"metadata": {"name": "flux"},
		"spec": {"url": "oci://ghcr.io/fluxcd/flux-manifests", "ref": {"tag": tag}},
	}],
	"kustomize.toolkit.fluxcd.io/Kustomization": [{"spec": {
		"sourceRef": {"name": "flux"},
		"patches": [{"patch": patch}],
	}}],
}

test_an_unseen_installation_has_a_version_too if {
	lenient := {"this cluster's Flux will write an empty text: nothing defines ${HOST}"}
	_messages(_from_artifact("v2.4.0", "")) == lenient
	strict := {"Flux will apply nothing of this Kustomization: nothing defines ${HOST}"}
	_messages(_from_artifact("v2.9.0", "")) == strict
	_messages(_from_artifact("v2.4.0", "--feature-gates=StrictPostBuildSubstitutions=true")) == strict
	release := {"spec": {"values": {"instance": {"distribution": {"version": "2.7.x"}}}}}
	_messages({"helm.toolkit.fluxcd.io/HelmRelease": [release]}) == lenient
}
