package manifest

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// An Error says why a file cannot be read. It quotes no value from the file,
// which could be a Secret's.
type Error struct {
	File  string
	Line  int // 0 if the cause is the whole file
	Cause string
	Field Path  // of the owner, if the fault is in what that adds to the sources
	Err   error // the typed error that Cause tells of, if there is one
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Cause
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause)
}

func (e *Error) Unwrap() error { return e.Err }

var parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// syntaxError rewords an error of the YAML parser, which offers only a string.
func syntaxError(file string, text []byte, err error) *Error {
	parts := parserMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // the parser names no line for a fault on the first
	cause := parts[2]
	switch {
	case strings.HasPrefix(cause, "unknown anchor"):
		// The parser quotes the anchor, which may be a password that starts with a star.
		cause = "an alias names no anchor; quote a value that starts with *"
	case strings.HasPrefix(cause, "exceeded max depth"):
		return &Error{File: file, Line: line, Cause: tooDeep}
	case strings.Contains(cause, "UTF-8"), strings.HasPrefix(cause, "control characters"):
		cause += "; save the file as UTF-8 text"
	case strings.Contains(cause, "incompatible YAML document"):
		cause = "only YAML 1.1 is read; remove the %YAML line"
	case strings.Contains(cause, "<document start>"):
		cause = "a second document starts here; put a line of --- before it"
	default:
		line = max(line, 1)
		cause += "; check the indentation and quoting there"
		if at, stray := strayText(text, line); stray != "" {
			line, cause = at, stray
		}
	}
	return &Error{File: file, Line: line, Cause: "invalid YAML: " + cause}
}

// strayText names what a merge or a paste left on the failing line, or on the
// one before: the parser often takes that for text, and fails only on the next.
func strayText(text []byte, failing int) (int, string) {
	number := 0
	for line := range bytes.Lines(text) {
		switch number++; {
		case number < failing-1 || number > failing:
		case bytes.HasPrefix(line, []byte("<<<<<<< ")):
			return number, "a merge conflict starts here; resolve it"
		case bytes.HasPrefix(line, []byte("```")):
			return number, "a Markdown fence is here; remove it"
		case bytes.Contains(line, []byte(":\u00a0")), bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("\u00a0")):
			return number, "a no-break space is here; replace it with a plain space"
		}
	}
	return 0, ""
}
