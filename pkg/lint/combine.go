package lint

import (
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

func (u inputUse) isCombined() bool { return u.asList && !u.asObject }

// findCombined gives the names of one package's rules that are written for `conftest --combine`.
// Conftest is told so by a flag; here, how a rule reads the input must show it.
func findCombined(clauses []conftestClause) (map[string]bool, error) {
	if !slices.ContainsFunc(clauses, func(c conftestClause) bool { return c.use.isCombined() }) {
		return nil, nil
	}
	combined, first := map[string]bool{}, map[string]*ast.Location{}
	for _, clause := range clauses {
		// Beside such a rule, one that only counts the input is for --combine too.
		name, whole := nameOf(clause.Rule), !clause.use.asObject
		if other := first[name]; other == nil {
			combined[name], first[name] = whole, clause.Location
		} else if combined[name] != whole {
			return nil, fmt.Errorf("%s:%d: only one of this rule and %s:%d is for conftest --combine, so no input suits both; rename one, such as to %s_combined",
				clause.Location.File, clause.Location.Row, other.File, other.Row, name)
		}
	}
	return combined, nil
}

// combine gives the input of `conftest --combine` for one overlay's objects.
func combine(overlay string, documents []*ast.Term) *ast.Term {
	entries := make([]*ast.Term, len(documents))
	for i, document := range documents {
		entries[i] = ast.ObjectTerm(entry("path", ast.StringTerm(overlay)), entry("contents", document))
	}
	return ast.ArrayTerm(entries...)
}
