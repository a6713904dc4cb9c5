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
