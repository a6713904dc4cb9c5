package edit

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
)

// A Change is the new content of one file.
type Change struct {
	File          string // relative to the root, with no symbolic link in it
	Before, After []byte
}

// Save writes each file beside its place first, so a full disk or a file that
// someone else has changed stops it before any edit.
func Save(dir string, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()

	drafts := make([]string, len(changes))
	for i, change := range changes {
		drafts[i] = path.Join(path.Dir(change.File), ".ensemblectl-"+rand.Text()+".tmp")
		defer root.Remove(drafts[i]) //nolint:errcheck // It is gone once it is renamed.
		if err := writeDraft(root, drafts[i], change); err != nil {
			return fmt.Errorf("%s: %w; nothing was changed", change.File, cause(err))
		}
	}
	for i, change := range changes {
		if err := root.Rename(drafts[i], change.File); err != nil {
			return fmt.Errorf("%s: %w; run the command again for the edits that are left", change.File, cause(err))
		}
	}
	return nil
}

func writeDraft(root *os.Root, draft string, change Change) error {
	info, err := root.Lstat(change.File)
	if err != nil {
		return err
	}
	current, err := root.ReadFile(change.File)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular() || !bytes.Equal(current, change.Before):
		return errors.New("changed while the command was running; run it again")
	}
	// A rename would replace even a file that the user may not write.
	probe, err := root.OpenFile(change.File, os.O_WRONLY, 0)
	if err != nil {
		return fmt.Errorf("%s; make it writable", cause(err).Error())
	}
	_ = probe.Close() // nothing was written
	file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(change.After)
	return errors.Join(err, file.Chmod(info.Mode().Perm()), file.Sync(), file.Close())
}

// cause drops the draft's name from an error.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		return failed.Err
	}
	return err
}
