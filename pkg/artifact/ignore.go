package artifact

import (
	"errors"
	"io/fs"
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
	last              []pattern            // a source's spec.ignore
	patterns          map[string][]pattern // by directory, with those of its parents
	usesDefaults      func() bool
}

// NewIgnore takes files that lie at prefix in their repository, and the source's spec.ignore.
func NewIgnore(files fs.FS, prefix, last string) *Ignore {
	builtIn := func(lists ...string) []pattern {
		return readPatterns("its built-in list", nil, strings.ReplaceAll(strings.Join(lists, ","), ",", "\n"))
	}
	g := &Ignore{
		files: files, prefix: prefix, patterns: map[string][]pattern{}, last: readPatterns("the source's spec.ignore", nil, last),
		always:    builtIn(sourceignore.ExcludeVCS),
		byDefault: builtIn(sourceignore.ExcludeExt, sourceignore.ExcludeCI, sourceignore.ExcludeExtra),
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
	if dir != "." {
		if patterns, err = g.patternsIn(path.Dir(dir)); err != nil {
			return nil, err
		}
	}
	file := path.Join(dir, sourceignore.IgnoreFile)
	content, err := fs.ReadFile(g.files, file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	domain := strings.Split(g.prefix+file, "/")
	g.patterns[dir] = slices.Concat(patterns, readPatterns(g.Label+file, domain[:len(domain)-1], string(content)))
	return g.patterns[dir], nil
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
