package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// A way is one side of a condition.
type way struct {
	run   func() outcome
	stmts []*syntax.Stmt // what run follows
}

func (s *shell) way(stmts []*syntax.Stmt) way {
	return way{func() outcome { return s.list(stmts) }, stmts}
}

// choose follows the ways that a condition leaves open.
func (s *shell) choose(condition outcome, then, otherwise way) outcome {
	if condition.flow != next {
		return condition
	}
	switch {
	case condition.status == byUser:
		return s.skip(slices.Concat(then.stmts, otherwise.stmts))
	case condition.status == success && len(condition.failsOn) == 0:
		return then.run()
	case condition.status == failure && len(condition.passesOn) == 0:
		return otherwise.run()
	}
	if condition.guard {
		s.guards++
		defer func() { s.guards-- }()
	}
	a := s.perhaps(then, condition, condition.passesOn)
	b := s.perhaps(otherwise, condition, condition.failsOn)
	result := outcome{flow: min(a.flow, b.flow), failsOn: append(b.failsOn, a.failsOn...), guard: a.guard || b.guard}
	switch {
	case a.status == b.status:
		result.status = a.status
	case a.status == byUser || b.status == byUser:
		result.status = byUser
	}
	return result
}

// perhaps follows a way that may not be taken. The failure of any of the causes leads into it.
func (s *shell) perhaps(w way, condition outcome, causes []int) outcome {
	outer := s.branch
	s.branch, s.last = &branch{}, condition
	result := w.run()
	s.branch.ended, s.branch = true, outer

	if result.status == failure {
		result.failsOn = append(result.failsOn, causes...)
	}
	switch result.flow {
	case exited:
		s.exitsOn, result.failsOn = append(s.exitsOn, result.failsOn...), nil
	case returned:
		s.returnsOn, result.failsOn = append(s.returnsOn, result.failsOn...), nil
	case next, left:
	}
	return result
}

// skip passes over statements that run only for some users. What they assign
// depends on the user too, and so does what follows them if they can leave.
func (s *shell) skip(stmts []*syntax.Stmt) outcome {
	result := outcome{status: byUser}
	for _, stmt := range stmts {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			switch n := node.(type) {
			case *syntax.Assign:
				if n.Name != nil {
					s.set(n.Name.Value, personal)
				}
			case *syntax.CallExpr:
				if len(n.Args) > 0 {
					result.flow = max(result.flow, leavers[n.Args[0].Lit()])
				}
			}
			return s.spend(1)
		})
	}
	return result
}

var leavers = map[string]flow{"exit": exited, "exec": exited, "return": returned, "break": left, "continue": left}
