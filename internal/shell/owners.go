package shell

import (
	"regexp"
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
