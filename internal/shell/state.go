package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// What cannot be known is carried inside values as a private-use character.
const (
	unknown  = "\uE000" // a variable that the image or a Secret sets
	computed = "\uE001" // the output of a command
	ownUser  = "\uE002" // the process's own UID or user name
	ownGroup = "\uE003" // one of its own groups
	personal = "\uE004" // a value that depends on a test of the user
	lastCode = "\uE005" // a copy of $?
	markers  = unknown + computed + ownUser + ownGroup + personal + lastCode
)

func known(value string) bool { return !strings.ContainsAny(value, markers) }

// A status is what is known of a command's exit status.
type status int

const (
	unsure status = iota
	success
	failure
	byUser // it depends on who runs it, in a way that cannot be worked out
)

// A flow says where a shell goes after a command.
type flow int

const (
	next flow = iota
	left      // break or continue
	returned
	exited
)

// An outcome is the end of a command, supposing that no change fails.
// Its lists hold indexes of changes.
type outcome struct {
	status   status
	flow     flow
	failsOn  []int // their failure would make the status non-zero
	passesOn []int // their failure would make it zero, as after "!"
	guard    bool  // the status comes from a test of a file's permissions or of a command's output
}

func (o outcome) negated() outcome {
	o.failsOn, o.passesOn = o.passesOn, o.failsOn
	switch o.status {
	case success:
		o.status = failure
	case failure:
		o.status = success
	case unsure, byUser:
	}
	return o
}

// A branch is a stretch of script that may or may not run.
type branch struct{ ended bool }

type variable struct {
	value  string
	branch *branch // once that has ended, the variable may hold another value
}

type function struct {
	body   *syntax.Stmt
	script string
}

// A scope holds what a shell's names and parameters stand for.
type scope struct {
	parent    *scope
	variables map[string]variable
	functions map[string]function
	args      []string // $0, $1 and so on
	script    string
	branch    *branch
	last      outcome // $?
	saved     outcome // what a copy of $? stands for
}

// A shell is the state of one shell process.
type shell struct {
	*analysis
	scope
	dir   string
	line  int
	input string // what the current statement reads

	errexit, pipefail bool
	tested            bool // the status is being tested, so errexit does not act

	exitsOn   []int // changes whose failure ends this shell with an error
	returnsOn []int // likewise for the current function or sourced script

	substituted []int // changes whose failure fails the latest command substitution
}

func newShell(a *analysis, parent *shell) *shell {
	s := &shell{analysis: a, scope: scope{args: []string{"sh"}, variables: map[string]variable{}, functions: map[string]function{}}}
	if parent != nil {
		s.parent, s.dir, s.script, s.line = &parent.scope, parent.dir, parent.script, parent.line
	}
	return s
}

func (s *scope) set(name, value string) {
	if len(value) > maxScript {
		value = computed
	}
	s.variables[name] = variable{value, s.branch}
}

func (s *scope) lookup(name string) (string, bool) {
	for ; s != nil; s = s.parent {
		if v, ok := s.variables[name]; ok {
			if v.branch != nil && v.branch.ended {
				return blur(v.value), true
			}
			return v.value, true
		}
	}
	return "", false
}

// blur gives what is left of a value that was perhaps never assigned.
func blur(value string) string {
	switch {
	case value == lastCode || value == personal:
		return value
	case strings.ContainsAny(value, computed+ownUser+ownGroup):
		return computed
	}
	return unknown
}

// parameter gives the value of $name, and whether it is known to be set.
func (s *scope) parameter(name string) (string, bool) {
	if i, err := strconv.Atoi(name); err == nil && i >= 0 {
		if i < len(s.args) {
			return s.args[i], true
		}
		return "", true
	}
	switch name {
	case "@", "*":
		return strings.Join(s.args[1:], " "), true
	case "#":
		return strconv.Itoa(len(s.args) - 1), true
	case "?":
		s.saved = s.last
		return lastCode, true
	}
	if value, ok := s.lookup(name); ok {
		return value, true
	}
	switch name {
	case "UID", "EUID":
		return ownUser, true
	case "GROUPS":
		return ownGroup, true
	case "BASH_SOURCE":
		return s.script, true
	}
	return unknown, false
}

func (s *scope) function(name string) (function, bool) {
	for ; s != nil; s = s.parent {
		if f, ok := s.functions[name]; ok {
			return f, true
		}
	}
	return function{}, false
}
