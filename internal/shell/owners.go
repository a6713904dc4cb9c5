package shell

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Kind says what is known of the user or group that a command names.
type Kind string

// The kinds of owner.
const (
	Unchanged Kind = "unchanged" // none is named
	Own       Kind = "own"       // the process's own, as from `id -u`
	Number    Kind = "number"
	Name      Kind = "name"
	Unknown   Kind = "variable" // a variable that the manifests do not set
	Computed  Kind = "computed" // another command's output, another file's owner, or a Flux variable
)

// An Owner is the user or the group that a command names.
type Owner struct {
	Kind Kind    `json:"kind"`
	Text string  `json:"text"`
	ID   *uint32 `json:"id,omitempty"` // set for a Number
}

var (
	display = strings.NewReplacer(
		unknown, "$VARIABLE", computed, "$(...)", personal, "$(...)", lastCode, "$?",
		ownUser, "$(id -u)", ownGroup, "$(id -g)",
	)
	dottedIDs       = regexp.MustCompile(`^(\d+)\.(\d+)$`)
	chmodOption     = regexp.MustCompile(`^(-[cfvhHLPR]+|--[a-z-]*)$`)
	recursiveOption = regexp.MustCompile(`^(-[a-zA-Z]*R[a-zA-Z]*|--recursive)$`)
	installOption   = regexp.MustCompile(`^(?:-[bcCdDpsTv]*([ogmtS])|--(owner|group|mode)(?:=|$))(.*)$`)
)

func owner(text string) Owner {
	o := Owner{Kind: Name, Text: display.Replace(text)}
	id, err := strconv.ParseUint(text, 10, 32)
	switch {
	case text == "":
		o.Kind = Unchanged
	case text == ownUser || text == ownGroup:
		o.Kind = Own
	case err == nil:
		o.Kind, o.ID = Number, new(uint32(id))
	case strings.Contains(text, "${"): // no shell has expanded it, so it is left for Flux
		o.Kind = Computed
	case known(text):
	case known(strings.ReplaceAll(text, unknown, "")):
		o.Kind = Unknown
	default:
		o.Kind = Computed
	}
	return o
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

func chownArguments(args []string) (user, group string, operands []string) {
	for _, arg := range args {
		switch {
		case strings.HasPrefix(arg, "--reference"):
			return computed, "", nil
		case !strings.HasPrefix(arg, "-"):
			operands = append(operands, arg)
		}
	}
	if len(operands) == 0 {
		return "", "", nil
	}
	user, group, _ = strings.Cut(dottedIDs.ReplaceAllString(operands[0], "$1:$2"), ":")
	return user, group, operands[1:]
}

// installArguments gives operands only for -d: otherwise they are sources, or the directory to copy into.
func installArguments(args []string) (user, group string, operands []string) {
	directories := false
	for i := 0; i < len(args); i++ {
		arg := args[i]
		match := installOption.FindStringSubmatch(arg)
		directories = directories || arg == "--directory" || strings.HasPrefix(arg, "-d")
		if match == nil {
			if !strings.HasPrefix(arg, "-") {
				operands = append(operands, arg)
			}
			continue
		}
		value := match[3]
		if value == "" && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch match[1] + match[2] {
		case "o", "owner":
			user = value
		case "g", "group":
			group = value
		}
	}
	if !directories {
		operands = nil
	}
	return user, group, operands
}
