package source

import (
	"io/fs"
	"path/filepath"

	"github.com/ensemblectl/ensemblectl/internal/gitfs"
)

// Confine gives any file system the guarantees of an [FS]: links are followed
// only within it, and .git is never shown. It should implement [fs.ReadLinkFS]
// if it has links, and must not change while the result is in use.
func Confine(fsys fs.FS) FS {
	if confined, ok := fsys.(FS); ok {
		return confined
	}
	return FS{Store: &adapter{fsys: fsys}}
}

// An adapter is the store of an [fs.FS].
type adapter struct {
	fsys  fs.FS
	types memo[fs.FileMode]
}

func (a *adapter) Type(name string) (fs.FileMode, error) {
	return a.types.get(name, func() (fs.FileMode, error) {
		info, err := fs.Lstat(a.fsys, name)
		if err != nil {
			return 0, describe(name, err)
		}
		return info.Mode().Type(), nil
	})
}

func (a *adapter) Names(dir string) ([]string, error) {
	entries, err := fs.ReadDir(a.fsys, dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, describe(dir, err)
}

func (a *adapter) Content(name string) ([]byte, error) {
	mode, err := a.Type(name)
	switch {
	case err != nil:
		return nil, err
	case mode == fs.ModeSymlink:
		target, err := fs.ReadLink(a.fsys, name)
		return []byte(filepath.ToSlash(target)), describe(name, err)
	case !mode.IsRegular():
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrNotRegular}
	}
	file, err := a.fsys.Open(name)
	if err != nil {
		return nil, describe(name, err)
	}
	defer file.Close()
	return ReadAll(name, file)
}

func (a *adapter) Digest(name string) (string, error) {
	content, err := a.Content(name)
	return gitfs.BlobID(content), err
}
