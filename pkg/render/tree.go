package render

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/helm"
)

// Each of these completes a sentence that starts with a path.
var (
	errMissing      = errors.New("does not exist; check the path")
	errAbsolute     = errors.New("is an absolute path; write it relative to the kustomization")
	errGitDir       = errors.New("is in .git, which builds cannot read; move it out")
	errLinkLoop     = errors.New("is a loop of symbolic links; repair the link")
	errSpecial      = errors.New("is not a regular file; name a file")
	errLFS          = errors.New("is stored in Git LFS, which is not fetched; copy it into this repository")
	errAbsoluteLink = errors.New("is a link to an absolute path, which may be outside the root; make the link relative")
)

// A tree is a directory that reads cannot leave: the root, or a fetched repository.
type tree struct {
	files source.FS
	mount string // where Kustomize sees it
	url   string // where it was fetched from; empty for the root
	ref   string
}

func newTree(fsys fs.FS, mount, url, ref string) *tree {
	return &tree{files: source.Confine(fsys), mount: mount, url: url, ref: ref}
}

// display gives a path as messages show it.
func (t *tree) display(name string) string {
	if t.url == "" {
		return name
	}
	return t.url + "//" + name
}

// An entry is a file or directory that a reference led to.
type entry struct {
	written string // the cleaned path, links not followed
	name    string // the real path
	mode    fs.FileMode
}

// find looks up a reference made in dir. Like Kustomize, it cancels ".." in the
// reference against the name before it, and only then follows links.
func (t *tree) find(dir, ref string) (entry, error) {
	if isAbsolute(ref) {
		return entry{}, errAbsolute
	}
	written := path.Join(dir, filepath.ToSlash(ref))
	if written == ".." || strings.HasPrefix(written, "../") {
		return entry{}, ErrOutside
	}
	name, mode, err := t.files.Resolve(written)
	if err != nil {
		return entry{}, unreadable(err)
	}
	return entry{written: written, name: name, mode: mode}, nil
}

func (t *tree) read(file entry) ([]byte, error) {
	if !file.mode.IsRegular() {
		return nil, errSpecial
	}
	data, err := t.files.Store.Content(file.name)
	if err != nil {
		return nil, unreadable(err)
	}
	return data, t.checkContent(data)
}

// readChart reads every file under a directory.
func (t *tree) readChart(dir entry) (helm.Chart, error) {
	chart, err := helm.ReadDir(t.files, dir.name)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, site{file: t.display(failed.Path)}.errorf("%v", unreadable(failed))
	}
	for _, name := range slices.Sorted(maps.Keys(chart)) {
		if err := t.checkContent(chart[name]); err != nil {
			return nil, site{file: t.display(path.Join(dir.name, name))}.errorf("%v", err)
		}
	}
	return chart, err
}

// checkContent refuses a file that only stands for its content.
func (t *tree) checkContent(data []byte) error {
	if t.url != "" && bytes.HasPrefix(data, []byte("version https://git-lfs.")) {
		return errLFS
	}
	return nil
}

// unreadable rewords a file system's error, which may hold a machine's path.
func unreadable(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return errMissing
	case errors.Is(err, source.ErrAbsoluteLink):
		return errAbsoluteLink
	case errors.Is(err, source.ErrOutside):
		return ErrOutside
	case errors.Is(err, source.ErrGitDir):
		return errGitDir
	case errors.Is(err, source.ErrLinkLoop):
		return errLinkLoop
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return unreadable(pathErr.Err)
	}
	return fmt.Errorf("cannot be read: %w", err)
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(filepath.ToSlash(name), "/") || filepath.VolumeName(name) != ""
}
