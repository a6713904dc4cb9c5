package live

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/ensemblectl/ensemblectl/internal/facts"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Result says what [Client.Save] did.
type Result struct {
	*facts.Snapshot
	Changed bool // false if the file already said the same, and was not touched
}

// Save reads the cluster into a file below a root directory, with the CRDs of the
// objects in use. After an error the file is as it was.
func (c *Client) Save(ctx context.Context, rootDir, file string, inUse []manifest.ID) (Result, error) {
	root, err := os.OpenRoot(rootDir)
	if err != nil {
		return Result{}, err
	}
	defer root.Close()
	before, savedIdentity, err := readOld(root, file)
	if err != nil {
		return Result{}, err
	}

	identity, err := identify(ctx, c, file, savedIdentity)
	if err != nil {
		return Result{}, fmt.Errorf("context %s: %w", c.Context, err)
	}
	snapshot, err := c.read(ctx, inUse)
	if err != nil {
		return Result{}, fmt.Errorf("context %s: %w", c.Context, err)
	}
	snapshot.Identity = identity
	after, err := snapshot.Encode(file)
	if err != nil {
		return Result{}, err
	}

	result := Result{Snapshot: snapshot, Changed: !bytes.Equal(before, after)}
	if result.Changed {
		if err := replace(root, file, after); err != nil {
			return Result{}, fmt.Errorf("%s: cannot be written: %w", file, err)
		}
	}
	return result, nil
}

// readOld returns the text and the identity of the last snapshot, if there is
// one. Any other file is an error, so that it is never overwritten.
func readOld(root *os.Root, file string) (text []byte, identity string, err error) {
	switch info, err := root.Lstat(file); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, "", nil
	case err != nil:
		return nil, "", err
	case !info.Mode().IsRegular():
		return nil, "", fmt.Errorf("%s: is not a regular file; name the snapshot itself in ensemble.yaml", file)
	case info.Size() == 0:
		return nil, "", nil
	}
	opened, err := root.Open(file)
	if err != nil {
		return nil, "", err
	}
	defer opened.Close()
	data, err := source.ReadAll(file, opened)
	if err != nil {
		return nil, "", err
	}
	old, err := facts.Parse(file, data)
	if err != nil {
		return nil, "", err
	}
	text, err = manifest.Text(data)
	return text, old.Identity, err
}

// replace swaps in a whole file. No controller deploys one with the temporary name.
func replace(root *os.Root, file string, content []byte) error {
	if err := root.MkdirAll(path.Dir(file), 0o777); err != nil {
		return err
	}
	temporary := file + "." + rand.Text() + ".tmp"
	err := root.WriteFile(temporary, content, 0o666)
	if err == nil {
		err = root.Rename(temporary, file)
	}
	if err != nil {
		_ = root.Remove(temporary) // it may never have been made
	}
	return err
}
