package ensemble.rules.unseen_test

import data.ensemble.rules.unseen as rule

_given(kind) := {"obstacles": [{
	"kind": kind, "object": {"kind": "Application"}, "path": [],
	"message": "it may not be fetched", "help": "allow it",
}]}

test_gives_the_reason_and_its_help if {
	got := rule.findings with input as _given("unseen")
	{[finding.message, finding.help] | some finding in got} == {[
		"no rule saw the manifests that this deploys: it may not be fetched",
		"allow it",
	]}
}

test_reports_a_kind_that_is_never_followed if {
	got := rule.findings with input as ensemble.input({
		"cluster": {"distro": "kubernetes"},
		"objects": [{"apiVersion": "fleet.cattle.io/v1alpha1", "kind": "GitRepo", "metadata": {"name": "apps"}}],
	})
	{finding.message | some finding in got} == {"no rule saw the manifests that this deploys: its kind is not followed"}
}

test_quiet_on_a_failed_build if rule.findings == set() with input as _given("build-failed")
