package artifact

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"
	"sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A stage is the store of a generated artifact. It is never changed once made.
type stage struct {
	from    source.FS
	prefix  string
	files   map[string][]string        // by name, its sources, of which each is merged into those before
	dirs    map[string]map[string]bool // by name, the names in it
	origins map[string]string          // by directory, the first that was copied to it
}

func newStage(from source.FS, spec Spec) (*stage, error) {
	s := &stage{
		from: from, prefix: spec.Prefix,
		files: map[string][]string{}, dirs: map[string]map[string]bool{".": {}}, origins: map[string]string{},
	}
	for _, c := range spec.Copies {
		if err := c.apply(s); err != nil {
			return nil, fmt.Errorf("its ArtifactGenerator cannot copy %s: %w", c.From, err)
		}
	}
	return s, nil
}

// leftOut matches what a generated artifact never holds, whatever its source ignores.
var leftOut = sync.OnceValue(func() gitignore.Matcher { return sourceignore.NewDefaultMatcher(nil, nil) })

// add puts a file or directory of the source at a name.
func (s *stage) add(name, from string, isDir, merge bool) error {
	_, wasDir := s.dirs[name]
	switch {
	case !fs.ValidPath(name):
		return fmt.Errorf("%s lies outside the artifact", name)
	case name != "." && leftOut().Match(strings.Split(name, "/"), isDir):
		return nil
	case isDir && s.files[name] != nil, !isDir && wasDir:
		return fmt.Errorf("%s would be both a file and a directory", name)
	case isDir && !wasDir:
		s.dirs[name] = map[string]bool{}
	case merge && !isDir:
		s.files[name] = append(s.files[name], from)
	case !isDir:
		s.files[name] = []string{from}
	}
	if isDir && s.origins[name] == "" {
		s.origins[name] = from
	}
	if name == "." {
		return nil
	}
	parent := path.Dir(name)
	if s.dirs[parent] == nil || s.origins[parent] == "" {
		if err := s.add(parent, parentSource(name, from), true, false); err != nil {
			return err
		}
	}
	s.dirs[parent][path.Base(name)] = true
	return nil
}

// parentSource is the directory that holds a source, unless the copy renamed that.
func parentSource(name, from string) string {
	if from == "" || path.Base(name) != path.Base(from) {
		return ""
	}
	return path.Dir(from)
}

func (s *stage) sourceOf(name string) string {
	if sources := s.files[name]; len(sources) == 1 {
		return sources[0]
	}
	return s.origins[name]
}

func (s *stage) Type(name string) (fs.FileMode, error) {
	switch {
	case s.dirs[name] != nil:
		return fs.ModeDir, nil
	case s.files[name] != nil:
		return 0, nil
	}
	return 0, notExist(name)
}

func (s *stage) Names(dir string) ([]string, error) {
	return slices.Sorted(maps.Keys(s.dirs[dir])), nil
}

func (s *stage) Content(name string) ([]byte, error) {
	switch sources := s.files[name]; len(sources) {
	case 0:
		return nil, &fs.PathError{Op: "read", Path: name, Err: source.ErrNotRegular}
	case 1:
		return s.from.ReadFile(sources[0])
	default:
		return s.merged(sources)
	}
}

func (s *stage) Digest(name string) (string, error) {
	content, err := s.Content(name)
	return gitfs.BlobID(content), err
}

// merged joins the documents of some files, as Helm does values files.
func (s *stage) merged(sources []string) ([]byte, error) {
	all := map[string]any{}
	for _, name := range sources {
		data, err := s.from.ReadFile(name)
		if err != nil {
			return nil, err
		}
		documents, err := manifest.Documents(name, data)
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			var fields map[string]any
			if text, err := manifest.ToJSON(document); err != nil || yaml.Unmarshal(text, &fields) != nil {
				return nil, &manifest.Error{File: name, Line: document.Line, Cause: "is no map, so it cannot be merged"}
			}
			merge(all, fields)
		}
	}
	return yaml.Marshal(all)
}

func merge(into, over map[string]any) {
	for key, value := range over {
		old, wasMap := into[key].(map[string]any)
		if inner, isMap := value.(map[string]any); isMap && wasMap {
			merge(old, inner)
		} else {
			into[key] = value
		}
	}
}

// inFiles turns a path from the top of the source into one among the given files.
func (s *stage) inFiles(name string) string {
	return path.Clean(strings.TrimPrefix(path.Clean(name)+"/", s.prefix))
}
