package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// separator stands between the fields of an expanded word. No argument can hold it.
const separator = "\x00"

var (
	blanks = regexp.MustCompile(`[ \t\n]+`)
	escape = regexp.MustCompile(`\\(.)`)
	quoted = regexp.MustCompile("\\\\([$\"\\\\`])")
)

// word expands a word without splitting it, as in an assignment.
func (s *shell) word(w *syntax.Word) string {
	if w == nil {
		return ""
	}
	return strings.ReplaceAll(s.parts(w.Parts, escape, false), separator, " ")
}

// fields expands the words of a command into its arguments.
func (s *shell) fields(words []*syntax.Word) []string {
	var args []string
	for _, w := range words {
		text := s.parts(w.Parts, escape, true)
		if text == "" && isEmptyString(w) {
			args = append(args, "")
		}
		args = append(args, strings.FieldsFunc(text, func(r rune) bool { return r == 0 })...)
	}
	return args
}

// isEmptyString reports whether a word that expands to nothing is still an argument.
func isEmptyString(w *syntax.Word) bool {
	switch part := w.Parts[0].(type) {
	case *syntax.SglQuoted:
		return true
	case *syntax.DblQuoted:
		return !slices.ContainsFunc(part.Parts, isAllArguments)
	}
	return false
}

func isAllArguments(part syntax.WordPart) bool {
	p, ok := part.(*syntax.ParamExp)
	return ok && p.Param != nil && p.Param.Value == "@" && p.Exp == nil && p.Slice == nil && !p.Length
}

func (s *shell) parts(parts []syntax.WordPart, escapes *regexp.Regexp, split bool) string {
	s.depth++
	defer func() { s.depth-- }()
	var b strings.Builder
	for _, part := range parts {
		text, expanded := computed, false
		if !s.spend(1) {
			return computed
		}
		switch p := part.(type) {
		case *syntax.Lit:
			text = escapes.ReplaceAllString(p.Value, "$1")
		case *syntax.SglQuoted:
			text = p.Value
		case *syntax.DblQuoted:
			text = s.parts(p.Parts, quoted, false)
		case *syntax.ParamExp:
			text, expanded = s.expand(p), true
		case *syntax.CmdSubst:
			text, expanded = s.output(p.Stmts), true
		}
		if expanded && split {
			text = blanks.ReplaceAllString(text, separator)
		}
		s.spend(len(text))
		b.WriteString(text)
	}
	return b.String()
}

func (s *shell) expand(p *syntax.ParamExp) string {
	if isAllArguments(p) {
		return strings.Join(s.args[1:], separator)
	}
	if p.Param == nil {
		return computed
	}
	value, isSet := s.parameter(p.Param.Value)
	switch {
	case p.Excl || p.Length || p.Slice != nil || p.Repl != nil:
		return blur(value)
	case p.Exp == nil:
		return value
	}
	switch operator := p.Exp.Op.String(); operator {
	case "-", ":-", "=", ":=":
		// An empty default only tolerates a variable that the image may well set.
		if fallback := s.word(p.Exp.Word); value == "" || !isSet && fallback != "" {
			value = fallback
		}
		if strings.HasSuffix(operator, "=") {
			s.set(p.Param.Value, value)
		}
		return value
	case "?", ":?":
		return value
	}
	return blur(value)
}

// output follows a command substitution, and gives what it prints.
func (s *shell) output(stmts []*syntax.Stmt) string {
	if len(stmts) == 1 {
		if call, ok := stmts[0].Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			switch path.Base(call.Args[0].Lit()) {
			case "whoami":
				return ownUser
			case "id":
				return identity(s.fields(call.Args[1:]))
			case "dirname":
				if args := s.fields(call.Args[1:]); len(args) == 1 && known(args[0]) {
					return path.Dir(args[0])
				}
				return computed
			}
		}
	}
	s.substituted = s.subshell(func(sub *shell) outcome { return sub.list(stmts) }).failsOn
	return computed
}

// identity gives what id prints.
func identity(args []string) string {
	if len(args) > 0 && !strings.HasPrefix(args[len(args)-1], "-") {
		return args[len(args)-1] // another user, who is as well known by name
	}
	flags := strings.NewReplacer("--user", "u", "--group", "g").Replace(strings.Join(args, ""))
	switch {
	case strings.Contains(flags, "u"):
		return ownUser
	case strings.ContainsAny(flags, "gG"):
		return ownGroup
	}
	return personal
}

func (s *shell) assign(assignments []*syntax.Assign) {
	for _, a := range assignments {
		switch {
		case a.Name == nil || a.Naked:
		case a.Append || a.Array != nil || a.Index != nil:
			s.set(a.Name.Value, computed)
		default:
			s.set(a.Name.Value, s.word(a.Value))
		}
	}
}

// standardInput is a statement's here-document, here-string, or the mounted file that it reads.
func (s *shell) standardInput(stmt *syntax.Stmt) string {
	for _, redirect := range stmt.Redirs {
		switch {
		case redirect.N != nil:
			continue
		case redirect.Op == syntax.WordHdoc:
			return s.word(redirect.Word)
		case redirect.Op == syntax.RdrIn:
			return s.files[s.absolute(s.word(redirect.Word))]
		}
		if redirect.Hdoc == nil {
			continue
		}
		if name := redirect.Word.Lit(); name == "" || strings.Contains(name, `\`) {
			return redirect.Hdoc.Lit() // a quoted delimiter turns expansion off
		}
		return s.parts(redirect.Hdoc.Parts, quoted, false)
	}
	return ""
}

// glob replaces the patterns that match mounted files.
func (s *shell) glob(items []string) []string {
	var all []string
	for _, item := range items {
		var matches []string
		if strings.Contains(item, "*") && s.spend(stepCost*len(s.files)) {
			for name := range s.files {
				if matched, _ := path.Match(s.absolute(item), name); matched {
					matches = append(matches, name)
				}
			}
		}
		if matches == nil {
			matches = []string{item}
		}
		slices.Sort(matches)
		all = append(all, matches...)
	}
	return all
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// substitute replaces $(NAME) as the kubelet does, which leaves other names for the shell.
func (s *shell) substitute(text string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		if v, ok := s.lookup(match[2 : len(match)-1]); ok && s.spend(len(v)) {
			return v
		}
		return match
	})
}
