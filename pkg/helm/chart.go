package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/source"
)

// The limits on one chart, unpacked.
const (
	maxChartSize  = 100 << 20
	maxChartFiles = 20_000
	maxChartDepth = 32 // of directories, and of archives within archives
)

var errChartSize = fmt.Errorf("is past the limit of %d MiB, %d files or %d levels; check it for a loop of links",
	maxChartSize>>20, maxChartFiles, maxChartDepth)

// A Chart holds a chart's files by slash-separated path.
type Chart map[string][]byte

// ReadDir reads the chart in a directory, and follows links only within fsys.
// A file that cannot be read gives an [*fs.PathError] that names it.
func ReadDir(fsys fs.FS, dir string) (Chart, error) {
	reader := dirReader{files: source.Confine(fsys), chart: Chart{}}
	if err := reader.add(dir, ".", 0); err != nil {
		return nil, err
	}
	return reader.chart, nil
}

type dirReader struct {
	files         source.FS
	chart         Chart
	size, entries int
}

// add reads a directory, whose path within the chart is inChart.
func (r *dirReader) add(dir, inChart string, depth int) error {
	entries, err := r.files.ReadDir(dir)
	if err != nil {
		return &fs.PathError{Op: "read", Path: dir, Err: err}
	}
	for _, entry := range entries {
		if r.entries++; r.entries > maxChartFiles || r.size > maxChartSize || depth > maxChartDepth {
			return errChartSize
		}
		written, name := path.Join(dir, entry.Name()), path.Join(inChart, entry.Name())
		resolved, mode, err := r.files.Resolve(written)
		if err == nil && mode.IsDir() {
			if err := r.add(resolved, name, depth+1); err != nil {
				return err
			}
			continue
		}
		if err == nil {
			r.chart[name], err = r.files.Store.Content(resolved)
			r.size += len(r.chart[name])
		}
		if err != nil {
			return &fs.PathError{Op: "read", Path: written, Err: err}
		}
	}
	return nil
}

// Unpack reads a packaged chart, whose files lie under one directory.
func Unpack(archive []byte) (Chart, error) {
	damaged := errors.New("its archive is damaged; check the repo and the version")
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, damaged
	}
	limited := &io.LimitedReader{R: unzipped, N: maxChartSize}
	files, reader, size := Chart{}, tar.NewReader(limited), int64(0)
	for {
		header, err := reader.Next()
		if err == nil && header.Typeflag == tar.TypeReg {
			_, name, _ := strings.Cut(strings.ReplaceAll(header.Name, `\`, "/"), "/")
			if name = path.Clean(name); !filepath.IsLocal(name) || name == "." {
				return nil, damaged
			}
			if size += header.Size; size <= maxChartSize {
				files[name], err = io.ReadAll(reader)
			}
		}
		switch {
		case limited.N == 0 || size > maxChartSize || len(files) > maxChartFiles:
			return nil, errChartSize
		case errors.Is(err, io.EOF):
			return files, nil
		case err != nil:
			return nil, damaged
		}
	}
}

// Load reads the chart at a path, which may be a directory or an archive.
func Load(fsys fs.FS, name string) (Pulled, error) {
	root := source.Confine(fsys)
	resolved, mode, err := root.Resolve(name)
	if err != nil {
		return Pulled{}, err
	}
	if mode.IsDir() {
		chart, err := ReadDir(root, resolved)
		return Pulled{Chart: chart, Home: root, Dir: resolved}, err
	}
	archive, err := root.ReadFile(resolved)
	if err != nil {
		return Pulled{}, err
	}
	chart, err := Unpack(archive)
	return Pulled{Chart: chart}, err
}
