package source

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/gitfs"
)

// Edit lays files over a store, so that a change can be built without being
// written. Their names must hold no links. Missing directories are added.
func Edit(store Store, files map[string][]byte) Store {
	e := edited{Store: store, files: files, added: map[string]bool{}, children: map[string][]string{}}
	for name := range files {
		dir := "."
		for part := range strings.SplitSeq(name, "/") {
			e.children[dir] = append(e.children[dir], part)
			dir = Join(dir, part)
			if _, err := e.Type(dir); errors.Is(err, fs.ErrNotExist) {
				e.added[dir] = true
			}
		}
	}
	return e
}

type edited struct {
	Store
	files    map[string][]byte
	added    map[string]bool     // directories that the store lacks
	children map[string][]string // by directory, the names that lead to the files
}

func (e edited) Type(name string) (fs.FileMode, error) {
	switch _, isFile := e.files[name]; {
	case isFile:
		return 0, nil
	case e.added[name]:
		return fs.ModeDir, nil
	case e.added[path.Dir(name)]:
		return 0, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return e.Store.Type(name)
}

func (e edited) Names(dir string) (names []string, err error) {
	if !e.added[dir] {
		names, err = e.Store.Names(dir)
	}
	names = slices.Concat(names, e.children[dir])
	slices.Sort(names)
	return slices.Compact(names), err
}

func (e edited) Content(name string) ([]byte, error) {
	if content, ok := e.files[name]; ok {
		return slices.Clone(content), nil
	}
	return e.Store.Content(name)
}

func (e edited) Digest(name string) (string, error) {
	if content, ok := e.files[name]; ok {
		return gitfs.BlobID(content), nil
	}
	return e.Store.Digest(name)
}

// Without hides some files and directories of a store. Their names must hold no links.
func Without(store Store, names []string) Store {
	hidden := make(map[string]bool, len(names))
	for _, name := range names {
		hidden[name] = true
	}
	return without{store, hidden}
}

type without struct {
	Store
	hidden map[string]bool
}

func (w without) Type(name string) (fs.FileMode, error) {
	if w.hidden[name] {
		return 0, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	}
	return w.Store.Type(name)
}

func (w without) Names(dir string) ([]string, error) {
	names, err := w.Store.Names(dir)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return w.hidden[Join(dir, name)] }), err
}
