package lint

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// An inputUse says how a rule, with all that it depends on, reads the input.
type inputUse struct {
	asObject bool // by a fixed key, as in input.kind
	asList   bool // as a list of documents, as in input[_].contents
	asReview bool // as Gatekeeper gives it, as in input.review
}

// A role is what a Rego value may be. A value can have several.
type role uint8

const (
	theInput     role = 1 << iota
	anItem            // input[_]
	someItems         // a collection of those
	partOfItem        // input[_][_]
	aKey              // a fixed string
	someKeys          // a collection of those
	contentsWord      // the string "contents", under which --combine puts a document
	reviewWord        // a key of Gatekeeper's input
)

// collected gives the role of a collection of such values.
func (r role) collected() (all role) {
	if r&anItem != 0 {
		all |= someItems
	}
	if r&aKey != 0 {
		all |= someKeys
	}
	return all
}

// A variable is named within one rule. With no name, it is the rule's value.
type variable struct {
	rule *ast.Rule
	name ast.Var
}

// An inputFlow follows the input through compiled rules' variables, calls and values.
type inputFlow struct {
	compiler *ast.Compiler
	roles    map[variable]role
	grew     bool
	rule     *ast.Rule // the one being read
	use      inputUse
}

func useOfInput(compiler *ast.Compiler, rules map[*ast.Rule]bool) inputUse {
	f := &inputFlow{compiler: compiler, roles: map[variable]role{}, grew: true}
	for f.grew {
		f.grew = false
		for f.rule = range rules {
			ast.WalkExprs(f.rule.Body, func(expr *ast.Expr) bool { f.follow(expr); return false })
			value := f.roleOf(f.rule.Head.Value)
			if collects(f.rule) {
				value = (value | f.roleOf(f.rule.Head.Key)).collected()
			}
			f.add(variable{rule: f.rule}, value)
		}
	}
	return f.use
}

func (f *inputFlow) add(to variable, r role) {
	f.grew = f.grew || r&^f.roles[to] != 0
	f.roles[to] |= r
}

// bind gives a role to a variable of a rule, or its parts to those of a pattern.
func (f *inputFlow) bind(rule *ast.Rule, target *ast.Term, r role) {
	switch target := valueOf(target).(type) {
	case ast.Var:
		f.add(variable{rule, target}, r)
	case ast.Object:
		target.Foreach(func(key, value *ast.Term) { f.bind(rule, value, f.lookUp(r, key)) })
	}
}

func (f *inputFlow) follow(expr *ast.Expr) {
	switch terms := expr.Terms.(type) {
	case *ast.Term:
		f.roleOf(terms)
	case *ast.Every:
		f.bind(f.rule, terms.Value, f.lookUp(f.roleOf(terms.Domain), nil))
	case []*ast.Term:
		args := terms[1:]
		if expr.IsEquality() {
			f.bind(f.rule, args[0], f.roleOf(args[1]))
			f.bind(f.rule, args[1], f.roleOf(args[0]))
		} else if result, arity := f.call(expr.Operator(), args), f.compiler.GetArity(expr.Operator()); arity >= 0 && arity < len(args) {
			f.bind(f.rule, args[arity], result)
		}
	}
}

// call gives the role of a function's result.
func (f *inputFlow) call(function ast.Ref, args []*ast.Term) (result role) {
	if function.HasPrefix(ast.DefaultRootRef) {
		for _, body := range f.bodiesOf(function) {
			for i, parameter := range body.Head.Args {
				f.bind(body, parameter, f.roleOf(args[i]))
			}
			result |= f.roles[variable{rule: body}]
		}
		return result
	}
	name := function.String()
	if name == ast.ObjectGet.Name {
		keys, isPath := members(args[1])
		if !isPath {
			keys = args[1:2]
		}
		result = f.roleOf(args[0])
		for _, key := range keys {
			result = f.lookUp(result, key)
		}
		return result
	}
	for _, arg := range args {
		result |= f.roleOf(arg) & (theInput | someItems) // as array.slice keeps them
	}
	f.use.asObject = f.use.asObject || result&theInput != 0 && strings.HasPrefix(name, "object.")
	return result
}

// bodiesOf gives the rules that define a document, with their else branches.
func (f *inputFlow) bodiesOf(document ast.Ref) (bodies []*ast.Rule) {
	for _, r := range f.compiler.GetRulesExact(document) {
		for ; r != nil; r = r.Else {
			bodies = append(bodies, r)
		}
	}
	return bodies
}

func (f *inputFlow) roleOf(term *ast.Term) (r role) {
	switch value := valueOf(term).(type) {
	case ast.String:
		switch value {
		case "review", "parameters":
			return reviewWord
		case "contents":
			return aKey | contentsWord
		}
		return aKey
	case ast.Var:
		if term.Equal(ast.InputRootDocument) {
			return theInput
		}
		return f.roles[variable{f.rule, value}]
	case ast.Ref:
		r = f.roleOf(value[0])
		for i, key := range value[1:] {
			if r&someItems != 0 {
				f.bind(f.rule, key, anItem) // items[item], if they are a set
			}
			r = f.lookUp(r, key)
			for _, body := range f.bodiesOf(value[:i+2]) {
				r |= f.roles[variable{rule: body}]
			}
		}
	case *ast.Array, ast.Set:
		all, _ := members(term)
		for _, member := range all {
			r |= f.roleOf(member).collected()
		}
	case ast.Object:
		value.Foreach(func(_, member *ast.Term) { r |= f.roleOf(member).collected() })
	case *ast.ArrayComprehension:
		return f.roleOf(value.Term).collected()
	case *ast.SetComprehension:
		return f.roleOf(value.Term).collected()
	case *ast.ObjectComprehension:
		return f.roleOf(value.Value).collected()
	}
	return r
}

// lookUp gives the role of value[key], and notes what that shows. A nil key is any key.
func (f *inputFlow) lookUp(value role, key *ast.Term) (found role) {
	by := f.roleOf(key)
	if value&theInput != 0 {
		f.use.asObject = f.use.asObject || by&aKey != 0
		f.use.asReview = f.use.asReview || by&reviewWord != 0
		if text(key) == "" {
			found |= anItem
		}
	}
	// Some policies reach each document as input[_][_], without naming "contents".
	if value&anItem != 0 && by&contentsWord != 0 || value&partOfItem != 0 && slices.Contains([]string{"apiVersion", "metadata"}, text(key)) {
		f.use.asList = true
	}
	if value&anItem != 0 && text(key) == "" {
		found |= partOfItem
	}
	if value&someItems != 0 {
		found |= anItem
	}
	if value&someKeys != 0 {
		found |= aKey
	}
	return found
}
