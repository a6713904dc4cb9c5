package config

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Pattern is a path or a glob.
type Pattern struct {
	Path string
	Line int
}

// IsGlob reports whether the pattern holds a glob's characters.
func (p Pattern) IsGlob() bool {
	return strings.ContainsAny(p.Path, "*?[{")
}

// GlobEscapes makes a text stand for itself inside a glob.
var GlobEscapes = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`, `,`, `\,`)

// Literal returns a pattern that fits one name alone.
func Literal(name string) string {
	if (Pattern{Path: name}).IsGlob() {
		return GlobEscapes.Replace(name)
	}
	return name
}

// Expand returns what the pattern names. A path that exists is taken as it is,
// even if it holds a glob's characters.
func (p Pattern) Expand(fsys fs.FS) ([]string, error) {
	_, err := fs.Stat(fsys, p.Path)
	if err == nil {
		return []string{p.Path}, nil
	}
	var matches []string
	if p.IsGlob() {
		options := []doublestar.GlobOption{doublestar.WithFailOnIOErrors()}
		if strings.Contains(p.Path, "**") {
			options = append(options, doublestar.WithNoFollow()) // a link to a parent would never end
		}
		matches, err = doublestar.Glob(fsys, p.Path, options...)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, Errorf(p.Line, "%q: %v", p.Path, err)
	}
	if len(matches) == 0 {
		return nil, Errorf(p.Line, "%q matches nothing; correct the entry, or remove it", p.Path)
	}
	slices.Sort(matches)
	return matches, nil
}

// Enters reports whether the pattern could name a directory or something in it.
func (p Pattern) Enters(dir string) bool {
	for start := p.Path; start != "."; start = path.Dir(start) {
		if Matches(start, dir) {
			return true
		}
		// The cut fell between braces, so only what is before them is known.
		if fixed, _ := doublestar.SplitPattern(start); !doublestar.ValidatePattern(start) && (fixed == "." || strings.HasPrefix(dir, fixed+"/")) {
			return true
		}
	}
	return false
}

// Holds reports whether the pattern names a directory that another lies in.
func (p Pattern) Holds(dir string) bool {
	for dir != "." {
		if dir = path.Dir(dir); Matches(p.Path, dir) {
			return true
		}
	}
	return false
}

// Matches reports whether a path is the pattern, or fits it as a glob.
func Matches(pattern, path string) bool {
	return pattern == path || doublestar.MatchUnvalidated(pattern, path)
}
