package shell

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// SyntaxError says where and why a shell would refuse a script. The cause is empty if it would not, or may not.
func SyntaxError(script string) (line int, cause string) {
	if len(script) > maxScript {
		return 0, ""
	}
	// The kubelet and Flux both turn $$ into $, and either reading may be the one that runs.
	if _, err := syntax.NewParser().Parse(strings.NewReader(script), ""); err == nil {
		return 0, ""
	}
	_, err := syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(script, "$$", "$")), "")
	failure, ok := errors.AsType[syntax.ParseError](err)
	if !ok || strings.Contains(failure.Text, "here-document") {
		return 0, "" // a shell ends an unclosed here-document with the script
	}
	return int(failure.Pos.Line()), failure.Text
}
