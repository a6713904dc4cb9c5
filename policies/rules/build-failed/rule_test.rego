package ensemble.rules["build-failed_test"]

import data.ensemble.rules["build-failed"] as rule

_given(kind, help) := {"obstacles": [{
	"kind": kind, "object": {"kind": "Kustomization"}, "path": ["spec", "path"],
	"message": "app/web.yaml:3: invalid YAML", "help": help,
}]}

test_reports_the_cause_on_the_owner if {
	got := rule.findings with input as _given("build-failed", "")
	got == {{
		"object": {"kind": "Kustomization"}, "path": ["spec", "path"],
		"message": "nothing will be deployed, since the build fails: app/web.yaml:3: invalid YAML",
	}}
}

test_keeps_the_obstacles_help if {
	got := rule.findings with input as _given("build-failed", "indent it")
	{finding.help | some finding in got} == {"indent it"}
}

test_quiet_on_other_obstacles[kind] if {
	some kind in ["unseen", "missing-path", "undefined-variable"]
	rule.findings == set() with input as _given(kind, "")
}

test_undecided_without_the_controllers_settings if {
	rule.findings == set() with input as _given("unknown-settings", "")
	count(rule.undecided) == 1 with input as _given("unknown-settings", "")
	rule.undecided == set() with input as _given("build-failed", "")
}
