// Package source gives one view of the user's files, whether they are on disk
// or in Git's index. The view is confined to the root, never shows .git, and
// can record what was asked of it.
package source

import (
	"context"
	"io/fs"
	"os"

	"github.com/ensemblectl/ensemblectl/internal/gitfs"
)

// A Store is a file tree that follows no symbolic link. A name's parents must
// be known to be directories. It is safe for concurrent use.
type Store interface {
	Type(name string) (fs.FileMode, error) // the type bits, or fs.ErrNotExist
	Names(dir string) ([]string, error)    // sorted
	Content(name string) ([]byte, error)   // a file's bytes or a link's target
	Digest(name string) (string, error)    // the Git blob ID of its content
}

// A Spec says which files to read. It can be sent to another process.
type Spec struct {
	Root   string            // absolute
	Git    bool              // read text as Git stores it, whatever line ends the checkout has
	Staged bool              // read the index
	Commit string            // read this commit
	Edits  map[string][]byte // files laid over the rest
}

// Open returns the files that a spec names, and a function that releases them.
func Open(ctx context.Context, spec Spec) (store Store, release func(), err error) {
	repo := gitfs.Open(spec.Root)
	if spec.Staged || spec.Commit != "" {
		var listed *gitfs.Tree
		if spec.Staged {
			listed, err = repo.Index(ctx)
		} else {
			listed, err = repo.Checkout(ctx, spec.Commit)
		}
		if err != nil {
			return nil, nil, err
		}
		store, release = listed, func() { listed.Close(); repo.Close() }
	} else {
		root, err := os.OpenRoot(spec.Root)
		if err != nil {
			return nil, nil, err
		}
		storedWithLF := func() (map[string]bool, error) { return nil, nil }
		if spec.Git {
			storedWithLF = func() (map[string]bool, error) { return repo.StoredWithLF(ctx) }
		}
		workTree := newDisk(root, storedWithLF)
		store, release = workTree, workTree.dirs.close
	}
	if len(spec.Edits) > 0 {
		store = Edit(store, spec.Edits)
	}
	return store, release, nil
}
