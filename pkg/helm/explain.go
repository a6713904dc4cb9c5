package helm

import (
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
)

// An Error is a failure that the helm program reported.
type Error struct {
	Command  string // such as "template"
	Template string // the file and line at fault, if Helm names one
	Cause    string // Helm's words, which may quote values; Error leaves them out
}

func (e *Error) Error() string {
	if e.Template == "" {
		return "helm " + e.Command + " failed"
	}
	return "helm " + e.Command + " failed in " + e.Template
}

var (
	errorLine     = lazyregexp.New(`(?s)Error: (.*?)(\n+Use --debug.*)?$`)
	templatePlace = lazyregexp.New(`(?s)^.*?([\w./-]+/templates/[\w./-]+(?::\d+)?)(?::\d+)?\)?:?(.*)$`)
	quotedKeys    = lazyregexp.New(`propert(y|ies) ('[\w.-]+'(, )?)+`)
	noise         = lazyregexp.New(`executing "[^"]*" at <.*>:|error converting YAML to JSON: |\s+- at '([^']*)'`)
)

// Explain picks the template and the cause out of what Helm said.
func Explain(command, complaint string) *Error {
	cause, template := complaint, ""
	if parts := errorLine().FindStringSubmatch(cause); parts != nil {
		cause = parts[1]
	}
	if parts := templatePlace().FindStringSubmatch(cause); parts != nil {
		template, cause = parts[1], parts[2]
	}
	// What is quoted is cut before it is shown, but these are keys, not values.
	cause = quotedKeys().ReplaceAllStringFunc(cause, func(keys string) string { return strings.ReplaceAll(keys, "'", "") })
	cause = strings.Join(strings.Fields(noise().ReplaceAllString(fetch.Display(cause), " $1")), " ")
	return &Error{Command: command, Template: template, Cause: cause}
}
