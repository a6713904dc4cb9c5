package render

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A site is a place in a source file. Its line is 0 for the whole file.
type site struct {
	file string
	line int
}

func (s site) String() string {
	if s.line == 0 {
		return s.file
	}
	return s.file + ":" + strconv.Itoa(s.line)
}

// errorf places an error here. As with [fmt.Errorf], %w keeps a cause's type.
func (s site) errorf(format string, args ...any) *manifest.Error {
	err := fmt.Errorf(format, args...)
	return &manifest.Error{File: s.file, Line: s.line, Cause: err.Error(), Err: errors.Unwrap(err)}
}

// displayRef gives a reference as messages show it. An entry that is no path at
// all may be a literal or a patch that slipped into the wrong list.
func displayRef(ref string) string {
	switch {
	case strings.Contains(ref, "://"):
		return fetch.Display(ref)
	case ref == "" || len(ref) > 300 || strings.ContainsAny(ref, "=\n{"), strings.Contains(ref, ": "):
		return "this entry"
	}
	return ref
}
