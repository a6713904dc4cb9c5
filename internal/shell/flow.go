package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// maxItems is how many items of a for loop are followed.
const maxItems = 32

func (s *shell) list(stmts []*syntax.Stmt) outcome {
	result := outcome{status: success}
	for _, stmt := range stmts {
		if result = s.statement(stmt); result.flow != next {
			break
		}
	}
	return result
}

func (s *shell) statement(stmt *syntax.Stmt) outcome {
	s.depth++
	defer func() { s.depth-- }()
	if stmt == nil || !s.spend(stepCost) {
		return outcome{}
	}
	s.line, s.input = int(stmt.Pos().Line()), s.standardInput(stmt)

	var result outcome
	switch {
	case stmt.Background:
		s.subshell(func(sub *shell) outcome { return sub.command(stmt.Cmd) })
		result.status = success
	case stmt.Negated:
		result = s.test(func() outcome { return s.command(stmt.Cmd) }).negated()
	default:
		result = s.command(stmt.Cmd)
	}
	s.spend(len(result.failsOn))
	s.last = result
	return result
}

func (s *shell) command(cmd syntax.Command) outcome {
	switch c := cmd.(type) {
	case *syntax.CallExpr:
		return s.checked(s.call(c))
	case *syntax.Subshell:
		return s.checked(s.subshell(func(sub *shell) outcome { return sub.list(c.Stmts) }))
	case *syntax.Block:
		return s.list(c.Stmts)
	case *syntax.BinaryCmd:
		return s.binary(c)
	case *syntax.IfClause:
		return s.ifClause(c)
	case *syntax.CaseClause:
		return s.cases(s.word(c.Word), c.Items)
	case *syntax.WhileClause:
		return s.whileClause(c)
	case *syntax.ForClause:
		return s.forClause(c)
	case *syntax.TestClause:
		return s.expression(c.X)
	case *syntax.ArithmCmd:
		return s.arithmetic(c.X)
	case *syntax.TimeClause:
		return s.statement(c.Stmt)
	case *syntax.DeclClause:
		s.assign(c.Args)
	case *syntax.FuncDecl:
		if c.Name != nil {
			s.functions[c.Name.Value] = function{c.Body, s.script}
		}
	}
	return outcome{}
}

// checked applies set -e to the outcome of a command.
func (s *shell) checked(result outcome) outcome {
	if s.errexit && !s.tested && result.flow == next {
		s.exitsOn = append(s.exitsOn, result.failsOn...)
		result.failsOn = nil
		if result.status == failure {
			result.flow = exited
		}
	}
	return result
}

func (s *shell) test(run func() outcome) outcome {
	defer func(tested bool) { s.tested = tested }(s.tested)
	s.tested = true
	return run()
}

func (s *shell) subshell(run func(*shell) outcome) outcome {
	sub := newShell(s.analysis, s)
	sub.args, sub.last, sub.saved, sub.input = s.args, s.last, s.saved, s.input
	sub.errexit, sub.pipefail, sub.tested = s.errexit, s.pipefail, s.tested
	return sub.finish(run(sub))
}

// finish turns the outcome of a shell's last command into that of its process.
func (s *shell) finish(result outcome) outcome {
	return outcome{status: result.status, failsOn: slices.Concat(s.exitsOn, s.returnsOn, result.failsOn)}
}

func (s *shell) binary(c *syntax.BinaryCmd) outcome {
	right := func() outcome { return s.statement(c.Y) }
	if c.Op == syntax.AndStmt || c.Op == syntax.OrStmt {
		left := s.test(func() outcome { return s.statement(c.X) })
		if c.Op == syntax.OrStmt {
			return s.choose(left, way{run: func() outcome { return outcome{status: success} }}, way{right, []*syntax.Stmt{c.Y}})
		}
		return s.choose(left, way{right, []*syntax.Stmt{c.Y}}, way{run: func() outcome { return outcome{status: failure} }})
	}
	first := s.subshell(func(sub *shell) outcome { return sub.statement(c.X) })
	last := s.subshell(func(sub *shell) outcome { return sub.statement(c.Y) })
	if s.pipefail {
		last.failsOn = append(first.failsOn, last.failsOn...)
	}
	last.status = unsure
	if first.status == byUser {
		last.status = byUser
	}
	return s.checked(last)
}

func (s *shell) ifClause(c *syntax.IfClause) outcome {
	if c == nil {
		return outcome{status: success}
	}
	condition := s.test(func() outcome { return s.list(c.Cond) })
	otherwise := way{run: func() outcome { return s.ifClause(c.Else) }}
	for rest := c.Else; rest != nil && s.spend(stepCost); rest = rest.Else {
		otherwise.stmts = append(otherwise.stmts, rest.Then...)
	}
	return s.choose(condition, s.way(c.Then), otherwise)
}

func (s *shell) cases(value string, items []*syntax.CaseItem) outcome {
	if len(items) == 0 || !s.spend(stepCost) {
		return outcome{status: success}
	}
	condition := outcome{status: failure}
	for _, pattern := range items[0].Patterns {
		condition = either(condition, s.matches(value, s.word(pattern)))
	}
	return s.choose(condition, s.way(items[0].Stmts), way{run: func() outcome { return s.cases(value, items[1:]) }})
}

func (s *shell) whileClause(c *syntax.WhileClause) outcome {
	condition := s.test(func() outcome { return s.list(c.Cond) })
	if c.Until {
		condition = condition.negated()
	}
	// Later rounds see other values, so a body that runs is still only one way.
	if condition.status == success {
		condition.status = unsure
	}
	body := way{func() outcome { return looped(s.list(c.Do)) }, c.Do}
	return s.choose(condition, body, way{run: func() outcome { return outcome{status: success} }})
}

func (s *shell) forClause(c *syntax.ForClause) outcome {
	name, items := "", []string{unknown}
	if loop, ok := c.Loop.(*syntax.WordIter); ok {
		name, items = loop.Name.Value, s.args[1:]
		if loop.InPos.IsValid() {
			items = s.glob(s.fields(loop.Items))
		}
	}
	result := outcome{status: success}
	for _, item := range items[:min(len(items), maxItems)] {
		s.set(name, item)
		if result = looped(s.list(c.Do)); result.flow != next {
			break
		}
	}
	return result
}

func looped(body outcome) outcome {
	if body.flow == left {
		body.flow = next
	}
	return body
}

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
