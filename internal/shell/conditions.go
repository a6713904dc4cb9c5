package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The orders of its two sides, as cmp.Compare gives them, in which a comparison holds.
var comparisons = map[string][]int{
	"=": {0}, "==": {0}, "-eq": {0}, "!=": {-1, 1}, "-ne": {-1, 1},
	"<": {-1}, "-lt": {-1}, "<=": {-1, 0}, "-le": {-1, 0},
	">": {1}, "-gt": {1}, ">=": {0, 1}, "-ge": {0, 1},
}

func truth(holds bool) outcome {
	if holds {
		return outcome{status: success}
	}
	return outcome{status: failure}
}

// open is the outcome of a test of values that cannot be worked out.
func open(values ...string) outcome {
	if slices.ContainsFunc(values, func(v string) bool { return strings.ContainsAny(v, ownUser+personal) }) {
		return outcome{status: byUser}
	}
	return outcome{}
}

func either(a, b outcome) outcome {
	switch {
	case a.status == success || b.status == failure:
		return a
	case b.status == success || a.status == failure:
		return b
	}
	return outcome{status: max(a.status, b.status), guard: a.guard || b.guard}
}

func both(a, b outcome) outcome { return either(a.negated(), b.negated()).negated() }

// bracket works out the arguments of test or [.
func (s *shell) bracket(args []string) outcome {
	if len(args) > maxItems {
		return open(args...)
	}
	if i := slices.Index(args, "-o"); i > 0 {
		return either(s.bracket(args[:i]), s.bracket(args[i+1:]))
	}
	if i := slices.Index(args, "-a"); i > 0 {
		return both(s.bracket(args[:i]), s.bracket(args[i+1:]))
	}
	switch {
	case len(args) == 3 && comparisons[args[1]] != nil:
		return s.compare(args[0], args[1], args[2])
	case len(args) > 1 && args[0] == "!":
		return s.bracket(args[1:]).negated()
	case len(args) == 2:
		return unary(args[0], args[1])
	case len(args) == 1:
		return unary("-n", args[0])
	}
	return open(args...)
}

func unary(operator, value string) outcome {
	if (operator == "-n" || operator == "-z") && (known(value) || value == ownUser) {
		return truth((value == "") == (operator == "-z"))
	}
	if operator == "-O" { // the file is the user's own
		return outcome{status: byUser}
	}
	result := open(value)
	result.guard = operator == "-r" || operator == "-w" || operator == "-x"
	return result
}

func (s *shell) compare(a, operator, b string) outcome {
	holds := func(order int) outcome { return truth(slices.Contains(comparisons[operator], order)) }
	isRoot := func(v string) bool { return v == "0" || v == "root" }
	userOrder := 1
	if s.root {
		userOrder = 0
	}
	switch {
	case a == ownUser && isRoot(b):
		return holds(userOrder)
	case b == ownUser && isRoot(a):
		return holds(-userOrder)
	case a == lastCode && b == "0":
		result := outcome{failsOn: slices.Clip(s.saved.failsOn)}
		if holds(0).status == failure {
			return result.negated()
		}
		return result
	case !known(a) || !known(b):
		result := open(a, b)
		result.guard = strings.Contains(a+b, computed)
		return result
	}
	x, errX := strconv.Atoi(a)
	y, errY := strconv.Atoi(b)
	if errX == nil && errY == nil {
		return holds(cmp.Compare(x, y))
	}
	return holds(cmp.Compare(a, b))
}

func (s *shell) matches(value, pattern string) outcome {
	switch {
	case pattern == "*":
		return truth(true)
	case !strings.ContainsAny(pattern, "*?["):
		return s.compare(value, "=", pattern)
	case !known(value) || !known(pattern) || !s.spend(len(value)*len(pattern)):
		return open(value, pattern)
	}
	// In a shell's patterns, * matches a slash too.
	matched, err := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(value, "/", "\x00"))
	if err != nil {
		return outcome{}
	}
	return truth(matched)
}

// expression works out what stands between [[ and ]].
func (s *shell) expression(expr syntax.TestExpr) outcome {
	switch e := expr.(type) {
	case *syntax.Word:
		return unary("-n", s.word(e))
	case *syntax.ParenTest:
		return s.expression(e.X)
	case *syntax.UnaryTest:
		if e.Op == syntax.TsNot {
			return s.expression(e.X).negated()
		}
		return unary(e.Op.String(), s.operand(e.X))
	case *syntax.BinaryTest:
		switch operator := e.Op.String(); {
		case operator == "&&":
			return both(s.expression(e.X), s.expression(e.Y))
		case operator == "||":
			return either(s.expression(e.X), s.expression(e.Y))
		case operator == "=" || operator == "==":
			return s.matches(s.operand(e.X), s.operand(e.Y))
		case operator == "!=":
			return s.matches(s.operand(e.X), s.operand(e.Y)).negated()
		case comparisons[operator] != nil:
			return s.compare(s.operand(e.X), operator, s.operand(e.Y))
		}
		return open(s.operand(e.X), s.operand(e.Y))
	}
	return outcome{}
}

func (s *shell) operand(node syntax.Node) string {
	if word, ok := node.(*syntax.Word); ok {
		return s.word(word)
	}
	return computed
}

// arithmetic works out what stands between (( and )), where that is a test of the user or of $?.
func (s *shell) arithmetic(expr syntax.ArithmExpr) outcome {
	number := func(node syntax.Node) string {
		text := s.operand(node)
		if syntax.ValidName(text) {
			text, _ = s.parameter(text)
		}
		if text == ownUser || text == personal || text == lastCode || text == "0" {
			return text
		}
		return computed
	}
	switch e := expr.(type) {
	case *syntax.Word:
		return s.compare(number(e), "!=", "0")
	case *syntax.UnaryArithm:
		if e.Op == syntax.Not {
			return s.arithmetic(e.X).negated()
		}
	case *syntax.BinaryArithm:
		if operator := e.Op.String(); e.Op != syntax.Assgn && comparisons[operator] != nil {
			return s.compare(number(e.X), operator, number(e.Y))
		}
	}
	return outcome{}
}
