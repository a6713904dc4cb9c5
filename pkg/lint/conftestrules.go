package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/check"
)

var isConftestName = lazyregexp.Matcher(`^(deny|violation|warn)(_[a-zA-Z0-9]+)*$`)

// conftestPolicies are the deny, violation and warn rules of every package, as
// under `conftest --all-namespaces`.
type conftestPolicies struct {
	compiler *ast.Compiler
	rules    []*rule
	queries  map[string][]conftestQuery // by the rule's ID
	combines bool                       // some query judges a whole overlay
}

// A conftestQuery is one document that conftest would ask for, such as data.main.deny.
type conftestQuery struct {
	pkg      ast.Ref
	name     string
	combined bool
}

func (q conftestQuery) document() ast.Ref   { return q.pkg.Append(ast.StringTerm(q.name)) }
func (q conftestQuery) exceptions() ast.Ref { return q.pkg.Append(ast.StringTerm("exception")) }

// id gives "conftest" for main's deny, and "conftest-team-latest-tag" for deny_latest_tag in package team.
func (q conftestQuery) id() string {
	words := []string{"conftest"}
	if !isMain(q.pkg) {
		for _, part := range q.pkg[1:] {
			words = append(words, text(part))
		}
	}
	return strings.TrimSuffix(strings.ReplaceAll(strings.Join(append(words, suffixOf(q.name)), "-"), "_", "-"), "-")
}

// A conftestClause is one body of such a document.
type conftestClause struct {
	*ast.Rule
	use inputUse
}

func isMain(pkg ast.Ref) bool { return pkg.Equal(dataRef("main")) }

func isConftestRule(r *ast.Rule) bool { return len(r.Head.Args) == 0 && isConftestName(nameOf(r)) }

// conftestClauses lists the clauses to run, by package. It leaves out those that
// a policy in another package calls, since the caller decides where they apply.
func conftestClauses(compiler *ast.Compiler) map[string][]conftestClause {
	var all []conftestClause
	called := map[*ast.Rule]bool{}
	for _, file := range slices.Sorted(maps.Keys(compiler.Modules)) {
		pkg := compiler.Modules[file].Package
		for _, r := range compiler.Modules[file].Rules {
			if !judges(r) {
				continue
			}
			needed := reachable(compiler, []*ast.Rule{r})
			for other := range needed {
				called[other] = called[other] || !other.Module.Package.Equal(pkg)
			}
			if isConftestRule(r) && text(pkg.Path[1]) != "ensemble" {
				all = append(all, conftestClause{r, useOfInput(compiler, needed)})
			}
		}
	}
	byPackage := map[string][]conftestClause{}
	for _, clause := range all {
		if pkg := clause.Module.Package.Path; isMain(pkg) || !called[clause.Rule] {
			byPackage[pkg.String()] = append(byPackage[pkg.String()], clause)
		}
	}
	return byPackage
}

func findConftest(compiler *ast.Compiler) (conftestPolicies, error) {
	found := conftestPolicies{compiler: compiler, queries: map[string][]conftestQuery{}}
	files := map[string][]string{}
	byPackage := conftestClauses(compiler)
	for _, pkg := range slices.Sorted(maps.Keys(byPackage)) {
		combined, err := findCombined(byPackage[pkg])
		if err != nil {
			return found, err
		}
		listed := map[string]bool{}
		for _, clause := range byPackage[pkg] {
			name := nameOf(clause.Rule)
			query := conftestQuery{pkg: clause.Module.Package.Path, name: name, combined: combined[name]}
			if clause.use == (inputUse{asReview: true}) && !isMain(query.pkg) {
				return found, fmt.Errorf("%s:%d: this rule reads only Gatekeeper's input.review or input.parameters, so it would never fire; "+
					"here the input is the object itself", clause.Location.File, clause.Location.Row)
			}
			id := query.id()
			files[id] = slices.Compact(append(files[id], clause.Location.File))
			if !listed[name] {
				listed[name] = true
				found.queries[id] = append(found.queries[id], query)
				found.combines = found.combines || query.combined
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(files)) {
		found.rules = append(found.rules, describeConftest(id, files[id], found.queries[id]))
	}
	return found, nil
}

func describeConftest(id string, files []string, queries []conftestQuery) *rule {
	r := &rule{file: strings.Join(files, ", "), Rule: check.Rule{
		ID: id, Description: "It judges each object alone, as conftest does.", Level: check.Warning, Custom: true,
	}}
	var names []string
	for _, query := range queries {
		if isMain(query.pkg) {
			names = append(names, query.name)
		} else {
			names = append(names, strings.TrimPrefix(query.document().String(), "data."))
		}
		if levelOf(query.name) == check.Error {
			r.Level = check.Error
		}
		if query.combined {
			r.Description = "It judges each overlay as a whole, as conftest --combine does."
		}
	}
	slices.Sort(names)
	r.Title = "Conftest policy: " + strings.Join(names, ", ")
	r.Page = check.CustomPage(r.Rule, r.distros, r.file)
	return r
}
