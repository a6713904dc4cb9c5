package source

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"
)

// FS shows a store as an [fs.FS] that follows symbolic links within the root.
type FS struct {
	Store Store
}

// Why a path cannot be followed or read.
var (
	ErrOutside      = errors.New("a symbolic link leads outside the root; use a relative link that stays inside it")
	ErrAbsoluteLink = fmt.Errorf("%w", ErrOutside) // counts as outside, wherever it leads
	ErrNotRegular   = errors.New("is not a regular file; replace it with one")
	ErrGitDir       = errors.New("files in .git are never read")
	ErrLinkLoop     = errors.New("too many symbolic links; check for a loop")
)

// maxLinks is Linux's limit on the symbolic links in one path.
const maxLinks = 40

// IsGitDir reports whether a name is one that a disk may take for ".git". It
// knows the spellings of NTFS and HFS+, as Git does (path.c, is_ntfs_dotgit;
// utf8.c, is_hfs_dotgit).
func IsGitDir(name string) bool {
	name = strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name)
	name, _, _ = strings.Cut(name, ":")
	name = strings.TrimRight(name, ". ")
	return strings.EqualFold(name, ".git") || strings.EqualFold(name, "git~1")
}

// Resolve returns the store's name and type for a path, with every link followed.
func (f FS) Resolve(name string) (string, fs.FileMode, error) {
	return f.resolve(name, true)
}

func (f FS) resolve(name string, followLast bool) (at string, mode fs.FileMode, err error) {
	fail := func(cause error) (string, fs.FileMode, error) {
		return "", 0, &fs.PathError{Op: "read", Path: name, Err: cause}
	}
	if !utf8.ValidString(name) {
		return fail(errors.New("its name is not UTF-8; rename it"))
	} else if !fs.ValidPath(name) {
		return fail(fs.ErrInvalid)
	}
	at, mode = ".", fs.ModeDir
	for rest, links := name, 0; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		switch {
		case !mode.IsDir():
			return fail(fs.ErrNotExist)
		case part == "" || part == ".":
			continue
		case part == ".." && at == ".":
			return fail(ErrOutside)
		case part == "..":
			at = path.Dir(at)
			continue
		case IsGitDir(part):
			return fail(ErrGitDir)
		case strings.ContainsRune(part, filepath.Separator):
			return fail(fs.ErrInvalid)
		}
		next := Join(at, part)
		if mode, err = f.Store.Type(next); err != nil {
			return "", 0, err
		}
		if mode != fs.ModeSymlink || rest == "" && !followLast {
			at = next
			continue
		}
		target, err := f.Store.Content(next)
		if links++; err != nil {
			return "", 0, err
		} else if links > maxLinks {
			return fail(ErrLinkLoop)
		} else if path.IsAbs(string(target)) || filepath.VolumeName(string(target)) != "" {
			return fail(ErrAbsoluteLink)
		}
		rest, mode = string(target)+"/"+rest, fs.ModeDir
	}
	return at, mode, nil
}

// Join is [path.Join] for a clean directory and one name, which need no cleaning.
func Join(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}

// Open implements [fs.FS].
func (f FS) Open(name string) (fs.File, error) {
	about, err := f.stat(name, true)
	if err != nil {
		return nil, err
	}
	opened := &file{info: about}
	if about.IsDir() {
		opened.entries, err = f.ReadDir(name)
	} else {
		var content []byte
		content, err = f.Store.Content(about.stored)
		opened.content.Reset(content)
	}
	if err != nil {
		return nil, err
	}
	return opened, nil
}

// ReadFile implements [fs.ReadFileFS].
func (f FS) ReadFile(name string) ([]byte, error) {
	stored, _, err := f.resolve(name, true)
	if err != nil {
		return nil, err
	}
	return f.Store.Content(stored)
}

// ReadDir implements [fs.ReadDirFS].
func (f FS) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, mode, err := f.resolve(name, true)
	if err != nil {
		return nil, err
	}
	if !mode.IsDir() {
		return nil, &fs.PathError{Op: "list", Path: name, Err: errors.New("not a directory")}
	}
	names, err := f.Store.Names(dir)
	if err != nil {
		return nil, err
	}
	entries := make([]fs.DirEntry, 0, len(names))
	for _, child := range names {
		if IsGitDir(child) {
			continue
		}
		stored := Join(dir, child)
		mode, err := f.Store.Type(stored)
		if err != nil {
			return nil, err
		}
		entries = append(entries, fs.FileInfoToDirEntry(info{f.Store, stored, child, mode}))
	}
	return entries, nil
}

// Stat implements [fs.StatFS].
func (f FS) Stat(name string) (fs.FileInfo, error) { return f.stat(name, true) }

// Lstat implements [fs.ReadLinkFS].
func (f FS) Lstat(name string) (fs.FileInfo, error) { return f.stat(name, false) }

// ReadLink implements [fs.ReadLinkFS].
func (f FS) ReadLink(name string) (string, error) {
	stored, mode, err := f.resolve(name, false)
	if err != nil {
		return "", err
	}
	if mode != fs.ModeSymlink {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	target, err := f.Store.Content(stored)
	return string(target), err
}

func (f FS) stat(name string, followLast bool) (info, error) {
	stored, mode, err := f.resolve(name, followLast)
	return info{f.Store, stored, path.Base(name), mode}, err
}
