package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// disk is the work tree. It remembers types, names and digests, so it serves one run.
type disk struct {
	dirs         *directories
	storedWithLF func() (map[string]bool, error)
	types        memo[fs.FileMode]
	names        memo[[]string]
	digests      memo[digested]
	kept         atomic.Int64 // bytes of content in digests
}

// What is digested is often parsed next, so some of it is kept.
type digested struct {
	digest  string
	content []byte
}

const maxKept = 16 << 20

func newDisk(root *os.Root, storedWithLF func() (map[string]bool, error)) *disk {
	return &disk{dirs: &directories{root: root}, storedWithLF: sync.OnceValues(storedWithLF)}
}

func (d *disk) Type(name string) (fs.FileMode, error) {
	return d.types.get(name, func() (fs.FileMode, error) {
		// The parents are known to be directories, so this need not walk them as os.Root would.
		info, err := os.Lstat(filepath.Join(d.dirs.root.Name(), name))
		if err != nil {
			return 0, describe(name, err)
		}
		return info.Mode().Type(), nil
	})
}

func (d *disk) Names(dir string) ([]string, error) {
	names, err := d.names.get(dir, func() ([]string, error) { return d.list(dir) })
	return slices.Clone(names), err
}

func (d *disk) list(dir string) ([]string, error) {
	file, err := d.dirs.open(dir, ".")
	if err != nil {
		return nil, describe(dir, err)
	}
	defer file.Close()
	entries, err := file.ReadDir(-1)
	if err != nil {
		return nil, describe(dir, err)
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
		_, _ = d.types.get(path.Join(dir, entry.Name()), func() (fs.FileMode, error) { return entry.Type(), nil })
	}
	slices.Sort(names)
	return names, nil
}

func (d *disk) Content(name string) ([]byte, error) {
	if known, _ := d.digests.peek(name); known.value.content != nil {
		return bytes.Clone(known.value.content), nil
	}
	mode, err := d.Type(name)
	switch {
	case err != nil:
		return nil, err
	case mode == fs.ModeSymlink:
		target, err := d.dirs.root.Readlink(name)
		return []byte(filepath.ToSlash(target)), describe(name, err)
	case !mode.IsRegular():
		return nil, fmt.Errorf("%s: is not a regular file; replace it with one", name)
	}
	file, err := d.dirs.open(path.Dir(name), path.Base(name))
	if err != nil {
		return nil, describe(name, err)
	}
	defer file.Close()
	content, err := ReadAll(name, file)
	if err != nil || !bytes.Contains(content, []byte("\r\n")) {
		return content, err
	}
	// A generator keeps a file's bytes, so a checkout's CRLF would otherwise change the output.
	converted, err := d.storedWithLF()
	if converted[name] {
		content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	}
	return content, err
}

func (d *disk) Digest(name string) (string, error) {
	known, err := d.digests.get(name, func() (digested, error) {
		content, err := d.Content(name)
		found := digested{digest: gitfs.BlobID(content)}
		if err == nil && d.kept.Add(int64(len(content))) <= maxKept {
			found.content = content
		}
		return found, err
	})
	return known.digest, err
}

// ReadAll reads a stream, and refuses one that passes the limit on a file.
func ReadAll(name string, r io.Reader) ([]byte, error) {
	content := bytes.NewBuffer(make([]byte, 0, 2048)) // most manifests take one read
	size, err := content.ReadFrom(io.LimitReader(r, manifest.MaxFileSize+1))
	if size > manifest.MaxFileSize {
		return nil, manifest.TooLarge(name)
	}
	return content.Bytes(), describe(name, err)
}

// describe names the file as the user knows it, in place of the system call.
func describe(name string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: "read", Path: name, Err: cause.Err}
	}
	return err
}
