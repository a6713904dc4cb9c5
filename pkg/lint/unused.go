package lint

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// checkAllUsed refuses a file that nothing would evaluate: its author believes
// that it guards something.
func (c *customPolicies) checkAllUsed(custom []Module) error {
	var entries, tests []*ast.Rule
	for _, r := range c.rules {
		entries = append(entries, c.compiler.GetRulesWithPrefix(r.document("findings"))...)
		entries = append(entries, c.compiler.GetRulesWithPrefix(r.document("undecided"))...)
	}
	for _, queries := range c.conftest.queries {
		for _, query := range queries {
			entries = append(entries, c.compiler.GetRulesWithPrefix(query.document())...)
			entries = append(entries, c.compiler.GetRulesWithPrefix(query.exceptions())...)
		}
	}
	for _, file := range custom {
		for _, r := range c.compiler.Modules[file.File].Rules {
			if isTest(r) {
				tests = append(tests, r)
			}
		}
	}
	linted, tested := reachable(c.compiler, entries), reachable(c.compiler, tests)

	var failures []error
	for _, file := range custom {
		module := c.compiler.Modules[file.File]
		switch {
		case slices.ContainsFunc(module.Rules, func(r *ast.Rule) bool { return linted[r] }):
			for _, r := range module.Rules {
				if !linted[r] {
					continue
				}
				if err := checkDefined(c.compiler, r); err != nil {
					failures = append(failures, err)
					break
				}
			}
		case isSpareHelper(module, linted):
		case slices.ContainsFunc(module.Rules, func(r *ast.Rule) bool { return tested[r] }) && servesTests(module):
		default:
			failures = append(failures, fmt.Errorf("%s:%d: nothing would evaluate this file: %s", file.File, module.Package.Location.Row, advice(module)))
		}
	}
	return errors.Join(failures...)
}

func reachable(compiler *ast.Compiler, from []*ast.Rule) map[*ast.Rule]bool {
	seen := map[*ast.Rule]bool{}
	for len(from) > 0 {
		next := from[0]
		if from = from[1:]; seen[next] {
			continue
		}
		seen[next] = true
		if next.Else != nil {
			from = append(from, next.Else)
		}
		for dependency := range compiler.Graph.Dependencies(next) {
			if r, ok := dependency.(*ast.Rule); ok {
				from = append(from, r)
			}
		}
	}
	return seen
}

func nameOf(r *ast.Rule) string { return r.Head.Ref()[0].String() }

func isTest(r *ast.Rule) bool {
	return strings.HasPrefix(nameOf(r), "test_") || strings.HasPrefix(nameOf(r), "todo_test_")
}

// servesTests tells tests and their fixtures from a policy that only its tests reach.
func servesTests(module *ast.Module) bool {
	if slices.ContainsFunc(module.Rules, judges) {
		return false
	}
	return slices.ContainsFunc(module.Rules, isTest) || !slices.ContainsFunc(module.Rules, collects)
}

// collects reports whether a rule builds a set or a map, as one that reports does.
func collects(r *ast.Rule) bool {
	return r.Head.RuleKind() == ast.MultiValue || !r.Head.Ref().IsGround()
}

// isSpareHelper reports whether a file is an unused part of a conftest library
// that is in use, such as lib.pods beside lib.core. Libraries are copied whole.
func isSpareHelper(module *ast.Module, linted map[*ast.Rule]bool) bool {
	top := module.Package.Path[:2]
	if text(top[1]) == "ensemble" || slices.ContainsFunc(module.Rules, judges) {
		return false
	}
	inUse, amongPolicies := false, text(top[1]) == "main"
	for r := range linted {
		if r.Module.Package.Path.HasPrefix(top) {
			inUse, amongPolicies = true, amongPolicies || isConftestRule(r)
		}
		// checkDefined asks for the package, even if the part that is read is optional.
		ast.WalkRefs(r, func(ref ast.Ref) bool {
			inUse = inUse || ref.HasPrefix(top)
			return inUse
		})
	}
	// Among policies, a set that nothing uses is likely to be a misspelt deny.
	return inUse && (!amongPolicies || !slices.ContainsFunc(module.Rules, collects))
}

// judges reports whether a rule is named like one that reports something.
func judges(r *ast.Rule) bool { return nameOf(r) == "findings" || isConftestRule(r) }

// isEntryPackage reports whether a package is one of the user's rules, and not its tests.
func isEntryPackage(path ast.Ref) bool {
	return path.HasPrefix(dataRef("ensemble", "rules")) && !strings.HasSuffix(text(path[len(path)-1]), "_test")
}

func advice(module *ast.Module) string {
	path := module.Package.Path
	switch {
	case len(path) == 4 && isEntryPackage(path):
		return `a rule must define the set "findings" and use the file's other definitions`
	case isMain(path):
		return "it has no deny, warn or violation rule, and none uses it"
	case slices.ContainsFunc(module.Rules, isConftestRule):
		return fmt.Sprintf("%v is for rules in our own shape; move a conftest policy to package main", module.Package)
	case slices.ContainsFunc(module.Rules, judges):
		return fmt.Sprintf(`a rule must be in package ensemble.rules["its-id"], not %v`, module.Package)
	}
	return fmt.Sprintf("no rule uses %v; use it or remove the file", module.Package)
}

// checkDefined refuses a rule that reads a document which no policy defines, as
// one for `conftest --data` does. It would pass everything.
func checkDefined(compiler *ast.Compiler, r *ast.Rule) (err error) {
	ast.WalkRefs(r, func(ref ast.Ref) bool {
		if err != nil || len(ref) < 2 || !ref.HasPrefix(ast.DefaultRootRef) || slices.Contains([]string{"", "ensemble", "conftest"}, text(ref[1])) {
			return false
		}
		if len(compiler.GetRulesWithPrefix(ref[:2])) == 0 {
			err = fmt.Errorf("%s:%d: no policy defines %v, and data files are not read; put it in a Rego file that starts with \"package %s\"",
				r.Location.File, r.Location.Row, ref[:2], text(ref[1]))
		}
		return false
	})
	return err
}
