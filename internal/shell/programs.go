package shell

import (
	"path"
	"slices"
	"strings"
)

var shells = []string{"sh", "bash", "ash", "dash", "ksh", "zsh"}

// A wrapper is a program that runs its arguments as the same user, and passes on the status.
type wrapper struct {
	valued   []string // options that take the next argument
	operands int      // arguments before the command
}

var wrappers = map[string]wrapper{
	"busybox":     {},
	"catatonit":   {},
	"command":     {},
	"dumb-init":   {valued: []string{"-r", "--rewrite"}},
	"env":         {valued: []string{"-u", "-C"}},
	"flock":       {valued: []string{"-w", "-E"}, operands: 1},
	"ionice":      {valued: []string{"-c", "-n"}},
	"nice":        {valued: []string{"-n"}},
	"nohup":       {},
	"stdbuf":      {},
	"time":        {},
	"timeout":     {valued: []string{"-k", "-s"}, operands: 1},
	"tini":        {valued: []string{"-e", "-p"}},
	"tini-static": {valued: []string{"-e", "-p"}},
	"xargs":       {valued: []string{"-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s"}},
}

// program follows a new process.
func (s *shell) program(argv []string) outcome {
	s.depth++
	defer func() { s.depth-- }()
	if len(argv) == 0 || !s.spend(stepCost+len(argv)) {
		return outcome{}
	}
	name, args := path.Base(argv[0]), argv[1:]
	if w, ok := wrappers[name]; ok {
		return s.unwrap(name, w, args)
	}
	switch {
	case slices.Contains(shells, name):
		return s.interpreter(args)
	case name == "chown" || name == "chgrp" || name == "install":
		return s.change(name, args)
	case name == "chmod":
		return s.chmod(args)
	case name == "find":
		return s.find(args)
	case name == "id" || name == "whoami":
		return outcome{status: open(identity(slices.Concat([]string{"-u"}, args))).status}
	case name == "cp":
		s.copy(args)
		return outcome{}
	}
	if file, text, ok := s.file(argv[0]); ok {
		return s.execute(file, text, args)
	}
	return outcome{}
}

func (s *shell) unwrap(name string, w wrapper, args []string) outcome {
	for ; len(args) > 0; args = args[1:] {
		variable, value, assigns := strings.Cut(args[0], "=")
		switch {
		case name == "command" && (args[0] == "-v" || args[0] == "-V"):
			return outcome{}
		case slices.Contains(w.valued, args[0]) && len(args) > 1:
			args = args[1:]
		case strings.HasPrefix(args[0], "-"):
		case name == "env" && assigns:
			s.set(variable, value)
		default:
			return s.program(args[min(w.operands, len(args)):])
		}
	}
	return outcome{}
}

// interpreter follows a shell that is started with these arguments.
func (s *shell) interpreter(args []string) outcome {
	child := newShell(s.analysis, s)
	operands, inline := child.options(args)
	text := s.input
	switch {
	case len(operands) == 0:
	case inline:
		text = operands[0]
		if len(operands) > 1 {
			child.args = operands[1:]
		}
	default:
		var ok bool
		if child.script, text, ok = s.file(operands[0]); !ok {
			return outcome{}
		}
		child.args = operands
	}
	first := len(s.facts.Changes)
	result := child.finish(child.list(s.parse(text)))
	if child.script == s.script {
		// Lines of a quoted script count from the quote, which is on this line.
		for i := first; i < len(s.facts.Changes); i++ {
			if change := &s.facts.Changes[i]; change.Script == s.script && s.line > 0 {
				change.Line += s.line - 1
			}
		}
	}
	return result
}

// execute follows a mounted file that is run as a program.
func (s *shell) execute(name, text string, args []string) outcome {
	interpreter := []string{"sh"}
	if line, ok := strings.CutPrefix(text, "#!"); ok {
		line, _, _ = strings.Cut(line, "\n")
		interpreter = strings.Fields(line)
	}
	if len(interpreter) == 0 {
		return outcome{}
	}
	return s.program(slices.Concat(interpreter, []string{name}, args))
}

// find follows the commands of -exec. Only those that end in + pass on their status.
func (s *shell) find(args []string) outcome {
	var result outcome
	for {
		start := slices.IndexFunc(args, func(arg string) bool { return arg == "-exec" || arg == "-execdir" })
		length := slices.IndexFunc(args[start+1:], func(arg string) bool { return arg == ";" || arg == "+" })
		if start < 0 || length < 0 {
			return result
		}
		end := start + 1 + length
		if run := s.program(args[start+1 : end]); args[end] == "+" {
			result.failsOn = append(result.failsOn, run.failsOn...)
		}
		args = args[end+1:]
	}
}

// copy tracks a script that is copied out of its read-only mount.
func (s *shell) copy(args []string) {
	args = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	if len(args) != 2 {
		return
	}
	if name, text, ok := s.file(args[0]); ok {
		target := s.absolute(args[1])
		s.files[target] = text
		s.files[path.Join(target, path.Base(name))] = text
	}
}

// absolute resolves a path. Most images that set no working directory start in the root.
func (s *shell) absolute(name string) string {
	if path.IsAbs(name) || !known(name) {
		return path.Clean(name)
	}
	return path.Join("/", s.dir, name)
}

// file finds a mounted file by its path, or by its name in the usual PATH.
func (s *shell) file(name string) (found, text string, ok bool) {
	candidates := []string{s.absolute(name)}
	if !strings.Contains(name, "/") {
		candidates = append(candidates, "/usr/local/bin/"+name, "/usr/bin/"+name, "/bin/"+name)
	}
	for _, candidate := range candidates {
		if text, ok := s.files[candidate]; ok {
			return candidate, text, true
		}
	}
	return "", "", false
}

// change records a chown, chgrp or install.
func (s *shell) change(program string, args []string) outcome {
	parse := chownArguments
	if program == "install" {
		parse = installArguments
	}
	user, group, operands := parse(args)
	if program == "chgrp" {
		user, group = "", user
	}
	if user == "" && group == "" {
		return outcome{}
	}
	c := Change{Program: program, User: owner(user), Group: owner(group)}
	switch {
	case user == "":
		c.Owner = "group " + c.Group.Text
	case group == "":
		c.Owner = c.User.Text
	default:
		c.Owner = c.User.Text + ":" + c.Group.Text
	}
	return s.record(c, args, operands)
}

// chmod records a change of mode, which names no owner.
func (s *shell) chmod(args []string) outcome {
	// A mode such as -w looks like an option, and --reference takes the mode's place.
	words := slices.DeleteFunc(slices.Clone(args), chmodOption.MatchString)
	if len(words) < 2 {
		return outcome{}
	}
	return s.record(Change{Program: "chmod", User: owner(""), Group: owner("")}, args, words[1:])
}

func (s *shell) record(c Change, args, operands []string) outcome {
	c.Paths, c.Script, c.Line, c.Guarded = []string{}, s.script, s.line, s.guards > 0
	c.Recursive = slices.ContainsFunc(args, recursiveOption.MatchString)
	for _, operand := range operands {
		if known(operand) && operand != "{}" && (path.IsAbs(operand) || s.dir != "") {
			c.Paths = append(c.Paths, s.absolute(operand))
		}
	}
	s.facts.Changes = append(s.facts.Changes, c)
	return outcome{failsOn: []int{len(s.facts.Changes) - 1}}
}
