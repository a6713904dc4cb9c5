package fetch

import (
	"cmp"
	"fmt"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
)

// A NotAllowedError says that a URL may not be fetched, and how to allow it.
type NotAllowedError struct {
	URL    string // without credentials or query
	Prefix string // what to add to the allowed prefixes; empty if none can allow it
}

func (e *NotAllowedError) Error() string {
	if e.Prefix == "" {
		return e.URL + ` is not a plain URL; write it without "..", "#" or a backslash`
	}
	return fmt.Sprintf("%s is remote, and builds fetch only what is allowed; if you trust it, add to ensemble.yaml:\n  remote: [%q]",
		e.URL, e.Prefix)
}

// An Error says that an allowed URL could not be fetched. The sources that name
// it may be sound, so nothing follows about what they build.
type Error struct {
	URL    string // without credentials or query
	Cause  string
	Advice string // if it is not the usual
}

func (e *Error) Error() string {
	return fmt.Sprintf("cannot fetch %s: %s; %s", e.URL, e.Cause, cmp.Or(e.Advice, "check the URL, the network and your credentials"))
}

// Failed returns the [*Error] for a URL.
func Failed(url string, cause error) error {
	return &Error{URL: Display(url), Cause: Display(cause.Error())}
}

// A MissingProgramError says that a program is not on PATH. As with an [Error],
// the fault is not in the sources.
type MissingProgramError struct {
	Name   string
	Needs  string // what needs it, such as "a remote base"
	Advice string
}

func (e *MissingProgramError) Error() string {
	return fmt.Sprintf("%s needs the %s program, which is not on PATH; %s", e.Needs, e.Name, e.Advice)
}

var (
	userInfo = lazyregexp.New(`://[^/\s]*@`)
	query    = lazyregexp.New(`\?\S*`)
)

// Display leaves out of any URL in the text the parts that may hold a token.
func Display(text string) string {
	return query().ReplaceAllString(userInfo().ReplaceAllString(text, "://"), "")
}
