package fetch

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/source"
)

// A tree is the files of one revision, read from a ZIP archive. It is a [source.Store].
type tree struct {
	archive *zip.Reader
	files   map[string]*zip.File
	names   map[string][]string // by directory
}

// ofBranch is the comment on the archive of a branch.
const ofBranch = "branch"

func isOfBranch(packed []byte) bool {
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	return err == nil && archive.Comment == ofBranch
}

func openTree(packed []byte) (*tree, error) {
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, err
	}
	t := &tree{archive: archive, files: map[string]*zip.File{}, names: map[string][]string{".": nil}}
	for _, file := range archive.File {
		t.files[file.Name] = file
		for name, known := file.Name, false; !known; name = path.Dir(name) {
			_, known = t.names[path.Dir(name)]
			t.names[path.Dir(name)] = append(t.names[path.Dir(name)], path.Base(name))
		}
	}
	for dir, names := range t.names {
		slices.Sort(names)
		t.names[dir] = slices.Compact(names)
	}
	return t, nil
}

func (t *tree) Type(name string) (fs.FileMode, error) {
	if _, ok := t.names[name]; ok {
		return fs.ModeDir, nil
	}
	if file, ok := t.files[name]; ok {
		return file.Mode().Type(), nil
	}
	return 0, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
}

func (t *tree) Names(dir string) ([]string, error) { return t.names[dir], nil }

func (t *tree) Content(name string) ([]byte, error) {
	file, ok := t.files[name]
	if !ok {
		return nil, &fs.PathError{Op: "read", Path: name, Err: source.ErrNotRegular}
	}
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return source.ReadAll(name, content)
}

// Digest is for recording what a build read, which only the root needs.
func (t *tree) Digest(string) (string, error) { return "", errors.ErrUnsupported }

// A packer writes what [openTree] reads.
type packer struct {
	out     bytes.Buffer
	archive *zip.Writer
}

func newPacker() *packer {
	p := &packer{}
	p.archive = zip.NewWriter(&p.out)
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	p.archive.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) {
		compressor.Reset(out)
		return compressor, nil
	})
	return p
}

// add takes a file's content, or a link's target.
func (p *packer) add(name string, mode fs.FileMode, content io.Reader) error {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate}
	header.SetMode(mode.Type() | 0o600)
	out, err := p.archive.CreateHeader(header)
	if err == nil {
		_, err = io.Copy(out, content)
	}
	return err
}

func (p *packer) finish(comment string) ([]byte, error) {
	err := errors.Join(p.archive.SetComment(comment), p.archive.Close())
	return p.out.Bytes(), err
}

func packDir(dir fs.FS, comment string) ([]byte, error) {
	p := newPacker()
	err := fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return nil
		case entry.Type() == fs.ModeSymlink:
			target, err := fs.ReadLink(dir, name)
			return errors.Join(err, p.add(name, fs.ModeSymlink, bytes.NewBufferString(target)))
		}
		file, err := dir.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return p.add(name, 0, file)
	})
	if err != nil {
		return nil, err
	}
	return p.finish(comment)
}
