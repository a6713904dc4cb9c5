package render

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

var errNotInPlan = errors.New("not in the plan")

// A fileSystem serves a plan to one run of Kustomize.
type fileSystem struct {
	filesys.FileSystem // nil: a build calls only CleanedAbs and ReadFile

	files  mountedFiles
	queued map[string][][]byte // kustomizations, one for each use: charts differ by inherited namespace
}

func newFileSystem(p plan) (*fileSystem, error) {
	s := &fileSystem{files: p.files, queued: map[string][][]byte{}}
	for _, l := range p.layers {
		text, err := json.Marshal(l.forKustomize())
		if err != nil {
			return nil, err
		}
		name := path.Join(l.mounted(), l.name)
		s.queued[name] = append(s.queued[name], text)
	}
	return s, nil
}

// ReadFile serves a checked file.
func (s *fileSystem) ReadFile(name string) ([]byte, error) {
	name = filepath.ToSlash(name)
	if queue := s.queued[name]; len(queue) > 0 {
		s.queued[name] = queue[1:]
		return queue[0], nil
	}
	if text, ok := s.files.content[name]; ok {
		return text, nil
	}
	if s.files.dirs[name] != "" || slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name)) {
		return nil, fs.ErrNotExist
	}
	return nil, errNotInPlan
}

// CleanedAbs resolves a checked directory.
func (s *fileSystem) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	dir, ok := s.files.dirs[filepath.ToSlash(name)]
	if !ok {
		return "", "", fs.ErrNotExist
	}
	return filesys.ConfirmedDir(filepath.FromSlash(dir)), "", nil
}
