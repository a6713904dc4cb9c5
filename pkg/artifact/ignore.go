package artifact

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"
)

// A pattern is one of Flux's, with where it was written.
type pattern struct {
	gitignore.Pattern
	origin string
}

// An Ignore knows which files Flux's source controller leaves out of a repository.
// It reads .sourceignore files as they are needed, and is not safe for concurrent use.
type Ignore struct {
	// Label is put before the names of .sourceignore files in an answer.
	Label string

	files             fs.FS
	prefix            string
	always, byDefault []pattern
	outside           []pattern            // of the files above and beside the given ones
	last              []pattern            // a source's spec.ignore
	patterns          map[string][]pattern // by directory, with those of its parents
	usesDefaults      func() bool
}

// NewIgnore takes the files that lie at the spec's prefix.
func NewIgnore(files fs.FS, spec Spec) *Ignore {
	builtIn := func(lists ...string) []pattern {
		return readPatterns("its built-in list", nil, strings.ReplaceAll(strings.Join(lists, ","), ",", "\n"))
	}
	g := &Ignore{
		files: files, prefix: spec.Prefix, patterns: map[string][]pattern{}, last: readPatterns("the source's spec.ignore", nil, spec.Ignore),
		always:    builtIn(sourceignore.ExcludeVCS),
		byDefault: builtIn(sourceignore.ExcludeExt, sourceignore.ExcludeCI, sourceignore.ExcludeExtra),
	}
	// A deeper file outranks those above it, and has the longer name.
	for _, file := range slices.SortedFunc(maps.Keys(spec.Outside), func(a, b string) int { return len(a) - len(b) }) {
		if spec.checksOut(file, false) {
			g.outside = append(g.outside, readPatterns("the repository's "+file, domainOf(file), spec.Outside[file])...)
		}
	}
	g.usesDefaults = sync.OnceValue(g.hasNoPattern)
	return g
}

// Excludes names the pattern that leaves out a file or directory, or returns "".
func (g *Ignore) Excludes(name string, isDir bool) (origin string, err error) {
	own, err := g.patternsIn(path.Dir(name))
	if err != nil {
		return "", err
	}
	parts := strings.Split(g.prefix+name, "/")
	if origin = excludedBy(parts, isDir, g.last, own, g.always); origin != "" || len(own)+len(g.last) > 0 {
		return origin, nil
	}
	if origin = excludedBy(parts, isDir, g.byDefault); origin == "" || !g.usesDefaults() {
		return "", nil
	}
	return origin, nil
}

// HasPatterns reports whether a .sourceignore file in a directory, or above it, has a pattern.
func (g *Ignore) HasPatterns(dir string) bool {
	own, err := g.patternsIn(dir)
	return err != nil || len(own) > 0
}

// hasNoPattern searches the whole tree, since one pattern anywhere replaces the
// defaults everywhere (SourceIgnoreFilter in fluxcd/pkg, artifact/storage/archive.go).
func (g *Ignore) hasNoPattern() bool {
	found := false
	_ = fs.WalkDir(g.files, ".", func(name string, entry fs.DirEntry, err error) error {
		if found = err == nil && entry.Name() == sourceignore.IgnoreFile && g.HasPatterns(path.Dir(name)); found {
			return fs.SkipAll
		}
		return nil // what cannot be listed is not in Git
	})
	return !found
}

// excludedBy takes the strongest list first. Within one, the last match decides.
func excludedBy(parts []string, isDir bool, lists ...[]pattern) string {
	for _, patterns := range lists {
		for _, p := range slices.Backward(patterns) {
			switch p.Match(parts, isDir) {
			case gitignore.Exclude:
				return p.origin
			case gitignore.Include:
				return ""
			}
		}
	}
	return ""
}

func (g *Ignore) patternsIn(dir string) (patterns []pattern, err error) {
	if known, ok := g.patterns[dir]; ok {
		return known, nil
	}
	if dir == "." {
		patterns = g.outside
	} else if patterns, err = g.patternsIn(path.Dir(dir)); err != nil {
		return nil, err
	}
	file := path.Join(dir, sourceignore.IgnoreFile)
	content, err := fs.ReadFile(g.files, file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	g.patterns[dir] = slices.Concat(patterns, readPatterns(g.Label+file, domainOf(g.prefix+file), string(content)))
	return g.patterns[dir], nil
}

// domainOf returns the directory in which a file's patterns hold.
func domainOf(file string) []string {
	parts := strings.Split(file, "/")
	return parts[:len(parts)-1]
}

// readPatterns gives Flux one line at a time, so that an error can quote it.
func readPatterns(origin string, domain []string, text string) (patterns []pattern) {
	for line := range strings.Lines(text) {
		for _, read := range sourceignore.ReadPatterns(strings.NewReader(line), domain) {
			patterns = append(patterns, pattern{read, strings.TrimSpace(line) + " in " + origin})
		}
	}
	return patterns
}
