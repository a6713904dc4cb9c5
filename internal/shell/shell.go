// Package shell finds the commands that change a file's owner or mode as a
// container starts, and what becomes of their failure.
//
// It runs nothing. It follows the command through wrappers, shells, functions
// and mounted scripts with the values that a manifest shows, and takes both
// ways where a condition is unknown. Whether a change is allowed is for the
// caller to judge.
package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Limits on one analysis. Past any of them the result is [Facts.Incomplete].
const (
	maxScript = 256 << 10 // bytes in one script or value
	maxDepth  = 200       // nested statements, calls and scripts
	maxWork   = 8 << 20   // bytes parsed and expanded, where a statement costs stepCost
	stepCost  = 64
)

// A Process is a command and what the manifests show of its surroundings.
type Process struct {
	Argv   []string
	Expand bool // $(NAME) in Argv is replaced, as in a container's command but not in a hook
	Env    []Variable
	Dir    string            // the working directory; empty if the image decides
	Files  map[string]string // mounted text files, by path
	Root   bool              // the answer to the script's tests of its own UID
}

// A Variable is one entry of the environment.
type Variable struct {
	Name, Value string
	Unknown     bool // it is set, to a value that the manifests do not show
}

// A Change is one chown, chgrp, chmod, or install that sets an owner, that can be reached.
// One that only another user would reach, behind a test of `id -u`, is left out.
type Change struct {
	Program   string   `json:"program"`
	Owner     string   `json:"owner"` // for messages, such as "1000:1000"
	User      Owner    `json:"user"`
	Group     Owner    `json:"group"`
	Paths     []string `json:"paths"` // those of its operands that are known
	Recursive bool     `json:"recursive"`
	Guarded   bool     `json:"guarded"` // a test, such as -w or of stat's output, may find that it need not run
	Stops     bool     `json:"stops"`   // its failure makes the process fail
	Script    string   `json:"script"`  // the mounted file that holds it; empty if the command does
	Line      int      `json:"line"`
}

// Facts is what an analysis found.
type Facts struct {
	Changes    []Change `json:"changes"`    // in the order in which they run
	Incomplete bool     `json:"incomplete"` // a script that may hold more is no valid shell, or passed a limit
}

// An analysis holds what all the shells of one process share.
type analysis struct {
	facts  Facts
	files  map[string]string
	parsed map[string]*syntax.File
	root   bool
	depth  int
	work   int
	guards int // how many guards the current command stands behind
}

// Analyze follows a process from its start.
func Analyze(p Process) Facts {
	a := &analysis{
		facts:  Facts{Changes: []Change{}},
		files:  make(map[string]string, len(p.Files)),
		parsed: map[string]*syntax.File{},
		root:   p.Root,
	}
	for name, text := range p.Files {
		a.files[path.Clean("/"+name)] = text
	}
	s := newShell(a, nil)
	s.dir = p.Dir
	for _, v := range p.Env {
		if v.Unknown {
			s.set(v.Name, unknown)
		} else {
			s.set(v.Name, s.substitute(v.Value))
		}
	}
	argv := make([]string, len(p.Argv))
	for i, word := range p.Argv {
		if p.Expand {
			word = s.substitute(word)
		}
		argv[i] = word
	}
	for _, i := range s.program(argv).failsOn {
		a.facts.Changes[i].Stops = true
	}
	return a.facts
}

// spend reports whether the analysis can afford more work.
func (a *analysis) spend(cost int) bool {
	a.work += cost
	if a.work > maxWork || a.depth > maxDepth {
		a.facts.Incomplete = true
		return false
	}
	return true
}

// parse returns a script's statements, or none if it cannot be read.
func (a *analysis) parse(text string) []*syntax.Stmt {
	if !a.spend(len(text)) {
		return nil
	}
	file, seen := a.parsed[text]
	if !seen && len(text) <= maxScript {
		// The Bash dialect accepts what sh, dash and BusyBox scripts hold too.
		if parsed, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err == nil {
			file = parsed
		}
		a.parsed[text] = file
	}
	if file == nil {
		a.facts.Incomplete = true
		return nil
	}
	return file.Stmts
}
