package manifest

import (
	"bytes"
	"errors"
)

// CheckSmudged refuses what Git stores in place of a file's content. A checkout
// has that where the filter that restores the content did not run.
func CheckSmudged(data []byte) error {
	switch {
	case bytes.HasPrefix(data, []byte("\x00GITCRYPT\x00")):
		return errors.New("is encrypted by git-crypt, so its content cannot be checked; run `git-crypt unlock`")
	// https://github.com/git-lfs/git-lfs/blob/main/docs/spec.md#the-pointer
	case len(data) < 1024 && bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/")) && bytes.Contains(data, []byte("oid sha256:")):
		return errors.New("is a Git LFS pointer, and not the file's content; run `git lfs install` and `git lfs pull`")
	}
	return nil
}
