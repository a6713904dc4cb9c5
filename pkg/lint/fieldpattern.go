package lint

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// A fieldPattern is the steps of a path such as spec.rules.*.host or metadata.annotations[example.com/key].
// The step * is any item or key, *Ref any key with that ending in either case, and ** any depth.
// A first step of $ starts again from the top of the object.
type fieldPattern []string

// A located is a value, with the path to it from the top of its object.
type located struct {
	path  []*ast.Term
	value *ast.Term
}

// texts reads a string or a list of them. A missing term gives the defaults.
func texts(term *ast.Term, defaults ...string) []string {
	if term == nil {
		return defaults
	}
	list, ok := members(term)
	if !ok {
		list = []*ast.Term{term}
	}
	all := make([]string, len(list))
	for i, member := range list {
		all[i] = text(member)
	}
	return all
}

func patterns(term *ast.Term, defaults ...string) (all []fieldPattern) {
	for _, written := range texts(term, defaults...) {
		dotted, last, bracketed := strings.Cut(strings.TrimSuffix(written, "]"), "[")
		steps := strings.Split(dotted, ".")
		if bracketed {
			steps = append(steps, last)
		}
		all = append(all, steps)
	}
	return all
}

// findAll gives the values that some patterns lead to from a place in an object.
func findAll(all []fieldPattern, object *ast.Term, start located) (found []located) {
	for _, pattern := range all {
		if pattern[0] == "$" {
			found = pattern[1:].find(located{value: object}, found)
		} else {
			found = pattern.find(located{slices.Clip(start.path), start.value}, found)
		}
	}
	return found
}

func findFirst(all []fieldPattern, object *ast.Term, start located) located {
	if found := findAll(all, object, start); len(found) > 0 {
		return found[0]
	}
	return located{}
}

// find appends its matches to found. Its calls share the array behind at.path, so a match takes a copy.
func (p fieldPattern) find(at located, found []located) []located {
	if at.value == nil {
		return found
	}
	if len(p) == 0 {
		return append(found, located{slices.Clone(at.path), at.value})
	}
	ending, wild := strings.CutPrefix(p[0], "*")
	rest := p[1:]
	switch {
	case !wild:
		if value := field(at.value, p[0]); value != nil {
			found = rest.find(located{append(at.path, ast.InternedTerm(p[0])), value}, found)
		}
		return found
	case ending == "*":
		found, ending, rest = rest.find(at, found), "", p
	}
	switch value := at.value.Value.(type) {
	case *ast.Array:
		for i := 0; i < value.Len() && ending == ""; i++ {
			found = rest.find(located{append(at.path, ast.InternedTerm(i)), value.Elem(i)}, found)
		}
	case ast.Object:
		value.Foreach(func(key, child *ast.Term) {
			if name := text(key); strings.EqualFold(name[max(0, len(name)-len(ending)):], ending) {
				found = rest.find(located{append(at.path, key), child}, found)
			}
		})
	}
	return found
}

// locatedList gives a list of {path, value}.
func locatedList(all []located) *ast.Term {
	terms := make([]*ast.Term, len(all))
	for i, one := range all {
		terms[i] = ast.ObjectTerm(entry("path", ast.ArrayTerm(one.path...)), entry("value", one.value))
	}
	return ast.ArrayTerm(terms...)
}
