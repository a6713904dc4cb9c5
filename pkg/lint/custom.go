package lint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

var isRuleID = lazyregexp.Matcher(`^[A-Za-z][\w-]*$`)

// customPolicies are the user's policies, compiled with every check.
type customPolicies struct {
	compiler *ast.Compiler
	rules    []*rule // in our own shape
	conftest conftestPolicies
}

// parseCustom parses the user's files, and the library's files that they refer to.
func (l *Library) parseCustom(custom []Module) (map[string]*ast.Module, error) {
	modules := map[string]*ast.Module{}
	var used []string
	for _, file := range custom {
		module, err := parseModule(file)
		if err != nil {
			return nil, err
		}
		if err := l.checkPackage(module.Package); err != nil {
			return nil, err
		}
		if isEntryPackage(module.Package.Path) {
			if err := checkInputKeys(module); err != nil {
				return nil, err
			}
		}
		modules[file.File] = module
		ast.WalkRefs(module, func(ref ast.Ref) bool {
			used = append(used, l.filesUnder(ref)...)
			return false
		})
	}
	return modules, l.load(modules, used)
}

// filesUnder gives the library's files that a reference may reach.
func (l *Library) filesUnder(ref ast.Ref) []string {
	if dataRef("ensemble", "lib").HasPrefix(ref) && len(ref) > 1 {
		return l.libs
	}
	return []string{l.fileOf(ref)}
}

// parseModule reads today's Rego, or else the syntax from before OPA 1.0.
func parseModule(file Module) (*ast.Module, error) {
	source, err := manifest.Text([]byte(file.Source))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.File, err)
	}
	module, err := ast.ParseModuleWithOpts(file.File, string(source), ast.ParserOptions{RegoVersion: ast.RegoV1})
	if err == nil && !usesDeprecated(module) {
		return module, nil
	}
	old, oldErr := ast.ParseModuleWithOpts(file.File, string(source), ast.ParserOptions{RegoVersion: ast.RegoV0})
	switch {
	case oldErr == nil:
		return old, nil
	case err == nil:
		return module, nil
	case wrongSyntax(err):
		return nil, regoError(oldErr)
	}
	return nil, regoError(err)
}

// usesDeprecated finds old Rego that also parses as new, such as `x := re_match(a, b)`.
func usesDeprecated(module *ast.Module) (found bool) {
	ast.WalkRefs(module, func(ref ast.Ref) bool {
		builtin, ok := ast.BuiltinMap[ref.String()]
		found = found || ok && builtin.IsDeprecated()
		return found
	})
	return found
}

// wrongSyntax reports whether the parser's complaint is that the file is old Rego.
func wrongSyntax(err error) bool { return keywordRequired(err.Error()) }

var keywordRequired = lazyregexp.Matcher("`(if|contains)` keyword is required")

// checkPackage keeps the user's policies from changing what ours do.
func (l *Library) checkPackage(declared *ast.Package) error {
	path := declared.Path
	switch {
	case text(path[1]) != "ensemble":
	case l.fileOf(path) != "":
		return fmt.Errorf("%s:%d: %s is built in; choose another name", declared.Location.File, declared.Location.Row, text(path[3]))
	case len(path) < 4 || text(path[2]) == "tables":
		return fmt.Errorf(`%s:%d: %v is reserved; a rule is package ensemble.rules["its-id"]`, declared.Location.File, declared.Location.Row, declared)
	}
	return nil
}

func customCompiler() *ast.Compiler {
	allowed := *capabilities()
	allowed.Builtins = append(slices.Clone(allowed.Builtins), inputBuiltin(nil).Decl)
	return ast.NewCompiler().WithCapabilities(&allowed)
}

func (l *Library) compileCustom(custom []Module) (*customPolicies, error) {
	if len(custom) == 0 {
		return &customPolicies{}, nil
	}
	modules, err := l.parseCustom(custom)
	if err != nil {
		return nil, err
	}
	compiler := customCompiler()
	if compiler.Compile(modules); compiler.Failed() {
		return nil, regoError(compiler.Errors)
	}
	for _, file := range custom {
		if err := checkImports(compiler, modules[file.File]); err != nil {
			return nil, err
		}
	}
	policies := &customPolicies{compiler: compiler}
	if policies.conftest, err = findConftest(compiler); err != nil {
		return nil, err
	}
	if policies.rules, err = findRules(compiler, custom); err != nil {
		return nil, err
	}
	for _, r := range policies.rules {
		if slices.ContainsFunc(policies.conftest.rules, func(other *rule) bool { return other.ID == r.ID }) {
			return nil, fmt.Errorf("%s: %s is the ID of a conftest policy; choose another name", r.file, r.ID)
		}
	}
	return policies, policies.checkAllUsed(custom)
}

// findRules describes the packages that have our own shape. One file of each
// must carry the metadata.
func findRules(compiler *ast.Compiler, custom []Module) ([]*rule, error) {
	rules, failures := map[string]*rule{}, map[string]error{}
	for _, file := range custom {
		path := compiler.Modules[file.File].Package.Path
		if len(path) != 4 || !path.HasPrefix(dataRef("ensemble", "rules")) {
			continue
		}
		id := text(path[3])
		if rules[id] != nil || len(compiler.GetRulesWithPrefix(dataRef("ensemble", "rules", id, "findings"))) == 0 {
			continue
		}
		if !isRuleID(id) {
			return nil, fmt.Errorf("%s: %q cannot be a rule's ID; use letters, digits and hyphens", file.File, id)
		}
		source, err := manifest.Text([]byte(file.Source))
		if err != nil {
			return nil, err
		}
		found, err := describe(id, file.File, string(source))
		if err != nil {
			failures[id] = errors.Join(failures[id], err)
			continue
		}
		found.Custom = true
		found.Page = check.CustomPage(found.Rule, found.distros, found.file)
		rules[id] = found
		delete(failures, id)
	}
	if ids := slices.Sorted(maps.Keys(failures)); len(ids) > 0 {
		return nil, failures[ids[0]]
	}
	var sorted []*rule
	for _, id := range slices.Sorted(maps.Keys(rules)) {
		sorted = append(sorted, rules[id])
	}
	return sorted, nil
}

// judge adds the results of the user's policies.
func (c *customPolicies) judge(ctx context.Context, run *run, tables *ast.Term) error {
	if c.compiler == nil {
		return nil
	}
	for _, r := range run.enabled(c.rules) {
		if err := guard(ctx, r.String(), MaxPolicyTime, func(ctx context.Context) error { return run.judge(ctx, c.compiler, r) }); err != nil {
			return err
		}
	}
	return c.conftest.judge(ctx, run, tables)
}
