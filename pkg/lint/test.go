package lint

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/tester"
)

// maxTestTime bounds all the tests together; each one has MaxPolicyTime.
const maxTestTime = 10 * MaxPolicyTime

// A TestResult is the outcome of one Rego test.
type TestResult struct {
	Name    string
	File    string
	Line    int
	Passed  bool
	Skipped bool   // its name starts with todo_test_
	Detail  string // of a failure: the error or the failed cases, and what the test printed
}

// Test runs the test_ rules among the user's policies, in the order of their
// files and lines. An error means that they could not be run.
func Test(ctx context.Context, custom []Module) ([]TestResult, error) {
	library, err := builtIn()
	if err != nil {
		return nil, err
	}
	return library.Test(ctx, custom)
}

// Test is like the function [Test], with this library.
func (l *Library) Test(ctx context.Context, custom []Module) ([]TestResult, error) {
	if _, err := l.compileCustom(custom); err != nil {
		return nil, err
	}
	var results []TestResult
	// As in a real run, a builtin's error is fatal except to conftest policies.
	for _, strict := range []bool{true, false} {
		err := guard(ctx, "the tests", maxTestTime, func(ctx context.Context) error {
			some, err := l.runTests(ctx, custom, strict)
			results = append(results, some...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(results, func(a, b TestResult) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return results, nil
}

// runTests runs the tests under data.ensemble if strict, and otherwise the rest.
func (l *Library) runTests(ctx context.Context, custom []Module, strict bool) ([]TestResult, error) {
	modules, err := l.parseCustom(custom)
	if err != nil {
		return nil, err
	}
	tests := 0
	for _, file := range custom {
		module := modules[file.File]
		if module.Package.Path.HasPrefix(dataRef("ensemble")) != strict {
			module.Rules = slices.DeleteFunc(module.Rules, isTest)
		} else if slices.ContainsFunc(module.Rules, isTest) {
			tests++
		}
	}
	tables, err := l.tables()
	if err != nil || tests == 0 {
		return nil, err
	}
	store := newStore(tables, conftestFile(""))
	transaction, err := store.NewTransaction(ctx)
	if err != nil {
		return nil, err
	}
	defer store.Abort(ctx, transaction)
	outcomes, err := tester.NewRunner().
		SetCompiler(customCompiler().WithEnablePrintStatements(true)).
		SetModules(modules).
		SetStore(store).
		SetTimeout(MaxPolicyTime).
		AddCustomBuiltins([]*tester.Builtin{inputBuiltin(l.TestContext)}).
		RaiseBuiltinErrors(strict).
		CapturePrintOutput(true).
		RunTests(ctx, transaction)
	if err != nil {
		return nil, regoError(err)
	}
	var results []TestResult
	for outcome := range outcomes {
		results = append(results, testResult(outcome))
	}
	return results, nil
}

func testResult(outcome *tester.Result) TestResult {
	result := TestResult{
		Name:    outcome.Name,
		File:    outcome.Location.File,
		Line:    outcome.Location.Row,
		Passed:  outcome.Pass(),
		Skipped: outcome.Skip,
	}
	if result.Passed || result.Skipped {
		return result
	}
	var details []string
	if outcome.Error != nil {
		details = append(details, evaluationError(outcome.Error).Error())
	}
	for name, sub := range outcome.SubResults.Iter {
		if sub.Fail && len(sub.SubResults) == 0 {
			details = append(details, fmt.Sprintf("case %s failed", strings.Join(name, "/")))
		}
	}
	result.Detail = strings.TrimSpace(strings.Join(append(details, string(outcome.Output)), "\n"))
	return result
}
