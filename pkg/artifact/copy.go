package artifact

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Copy is one operation of an ArtifactGenerator, without the aliases that its paths
// start with. It follows internal/builder/builder.go in fluxcd/source-watcher.
type Copy struct {
	From, To string
	Exclude  []string `json:",omitempty"`
	Merge    bool     `json:",omitempty"`
}

const globCharacters = "*?[]"

func (c Copy) apply(s *stage) error {
	if slices.ContainsFunc(c.Exclude, func(pattern string) bool { return !doublestar.ValidatePattern(pattern) }) {
		return errors.New("a pattern under exclude is not valid")
	}
	if strings.ContainsAny(c.From, globCharacters) {
		return c.applyGlob(s)
	}
	from, to := path.Clean(c.From), path.Clean(c.To)
	info, err := s.from.Stat(s.inFiles(from))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("it does not exist")
	case err != nil:
		return err
	case info.IsDir():
		return c.copy(s, from, path.Join(to, path.Base(from)), from)
	case c.excludes(from, "."):
		return nil
	case strings.HasSuffix(c.To, "/") || s.dirs[to] != nil:
		to = path.Join(to, path.Base(from))
	}
	return c.copy(s, from, to, ".")
}

// applyGlob matches one level for each element, even for "**", and copies a directory whole.
func (c Copy) applyGlob(s *stage) error {
	matches, err := fs.Glob(s.from, strings.TrimPrefix(c.From, s.prefix))
	if err != nil {
		return err
	}
	base := path.Dir(c.From[:strings.IndexAny(c.From, globCharacters)] + "*")
	matches = slices.DeleteFunc(matches, func(match string) bool { return c.excludes(s.prefix+match, base) })
	if len(matches) == 0 {
		return errors.New("nothing matches it")
	}
	for _, match := range matches {
		from := s.prefix + match
		below := from
		if dir, ok := strings.CutSuffix(c.From, "/**"); ok {
			below = strings.TrimPrefix(from, dir+"/")
		}
		if err := c.copy(s, from, path.Join(c.To, below), base); err != nil {
			return err
		}
	}
	return nil
}

// copy takes a file or a directory. Patterns under Exclude may start at base.
func (c Copy) copy(s *stage, from, to, base string) error {
	top := s.inFiles(from)
	return fs.WalkDir(s.from, top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == top:
			return s.add(to, name, entry.IsDir(), c.Merge)
		case !c.excludes(s.prefix+name, base):
			// The files of a directory are never merged.
			return s.add(path.Join(to, strings.TrimPrefix(name, top+"/")), name, entry.IsDir(), false)
		case entry.IsDir():
			return fs.SkipDir
		}
		return nil
	})
}

func (c Copy) excludes(name, base string) bool {
	return slices.ContainsFunc(c.Exclude, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, name) ||
			doublestar.MatchUnvalidated(pattern, strings.TrimPrefix(name, base+"/")) ||
			!strings.Contains(pattern, "/") && doublestar.MatchUnvalidated(pattern, path.Base(name))
	})
}
