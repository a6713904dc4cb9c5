package lint_test

import (
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/lint"
)

func TestUsersTests(t *testing.T) {
	custom := modules(ruleSource("r", "", reportAll), `package ensemble.rules.r_test
import data.ensemble.rules.r
import data.fixtures
test_passes if count(r.findings) == 1 with input as ensemble.input({"cluster": {"distro": "minikube"}, "objects": [fixtures.pod]})
test_fails if { print("seen"); false }
test_cases[name] if { some name, n in {"one": 1, "two": 2}; n == 1 }
todo_test_later if false
test_misspelt_argument if not ensemble.input({"cluster": {"distro": "minikube"}, "object": []})
test_builtin_error if not lower(fixtures.pod[concat("", ["meta", "data"])])
`, `package fixtures
pod := {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}}
`, `package main
deny[m] { lower(input.kind) == "pod"; m := "m" }
test_parse_config { deny["m"] with input as parse_config("yaml", "kind: Pod") }
test_builtin_error { count(deny) == 0 with input as {"kind": 1} }
`)
	got, err := lint.Test(t.Context(), custom)
	if err != nil {
		t.Fatal(err)
	}
	const ours, theirs = "policy/b.rego", "policy/d.rego"
	wantEqual(t, []lint.TestResult{
		{Name: "test_passes", File: ours, Line: 4, Passed: true},
		{Name: "test_fails", File: ours, Line: 5, Detail: "seen"},
		{Name: "test_cases", File: ours, Line: 6, Detail: "case two failed"},
		{Name: "todo_test_later", File: ours, Line: 7, Skipped: true},
		{Name: "test_misspelt_argument", File: ours, Line: 8, Detail: `policy/b.rego:8: ensemble.input: json: unknown field "object"`},
		{Name: "test_builtin_error", File: ours, Line: 9, Detail: "policy/b.rego:9: lower: operand 1 must be string but got object"},
		{Name: "test_parse_config", File: theirs, Line: 3, Passed: true},
		{Name: "test_builtin_error", File: theirs, Line: 4, Passed: true},
	}, got)
}

func TestUsersTestsRefuseWhatLintRefuses(t *testing.T) {
	_, err := lint.Test(t.Context(), modules("package main\ndenny contains 1", "package main\ntest_it if denny"))
	wantError(t, err, "policy/a.rego:1: nothing would evaluate")
}
