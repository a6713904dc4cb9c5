package inflate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/helm"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// A layer is some values whose Text has been read.
type layer struct {
	release.Values
	name string // of its file, wherever that is
	file string // of its file, if that is in the root
	// writtenIn has Field, if no object does.
	writtenIn *sourceFile
}

func (s sources) layers(ctx context.Context, listed []release.Values, packaged helm.Chart) (all []layer, err error) {
	for i, values := range listed {
		if values.File == nil {
			all = append(all, layer{Values: values})
			continue
		}
		file := *values.File
		found, err := s.read(ctx, file, packaged)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 && !file.Optional {
			return nil, fmt.Errorf("its values file %s is missing; add it, or correct the path", file.Path)
		}
		for _, name := range slices.Sorted(maps.Keys(found)) {
			if file.Glob && isListedElsewhere(name, listed[:i], listed[i+1:], file) {
				continue
			}
			next, err := fileLayer(values, name, found[name], file.Source.URL == "" && !file.InChart && !fetch.IsHTTP(name))
			if err != nil {
				return nil, err
			}
			all = append(all, next)
		}
	}
	return all, nil
}

// isListedElsewhere reports whether a glob's match has its place by name, or from an earlier
// glob (getResolvedValueFiles in Argo CD's reposerver/repository/repository.go).
func isListedElsewhere(name string, earlier, later []release.Values, glob release.File) bool {
	lists := func(other release.Values, byGlob bool) bool {
		return other.File != nil && other.Format == release.YAML && other.File.Source == glob.Source && other.File.InChart == glob.InChart &&
			(other.File.Path == name || byGlob && other.File.Glob && doublestar.MatchUnvalidated(other.File.Path, name))
	}
	return slices.ContainsFunc(earlier, func(other release.Values) bool { return lists(other, true) }) ||
		slices.ContainsFunc(later, func(other release.Values) bool { return lists(other, false) })
}

// read returns the content of the files that one path stands for.
func (s sources) read(ctx context.Context, file release.File, packaged helm.Chart) (map[string][]byte, error) {
	found, pattern := map[string][]byte{}, path.Clean(file.Path)
	if fetch.IsHTTP(file.Path) {
		text, err := s.client.Download(ctx, file.Path)
		return map[string][]byte{fetch.Display(file.Path): text}, err
	}
	if file.InChart {
		for name, text := range packaged {
			if name == pattern || file.Glob && doublestar.MatchUnvalidated(pattern, name) {
				found[name] = text
			}
		}
		return found, nil
	}
	files, err := s.open(ctx, file.Source)
	names := []string{pattern}
	if err == nil && file.Glob {
		names, err = doublestar.Glob(files, pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	}
	if err != nil {
		return nil, fmt.Errorf("its values file %s: %w", file.Path, err)
	}
	for _, name := range names {
		if text, err := fs.ReadFile(files, name); err == nil {
			found[name] = text
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("cannot read its values: %w", err)
		}
	}
	return found, nil
}

func fileLayer(values release.Values, name string, text []byte, inRoot bool) (_ layer, err error) {
	if err := manifest.CheckSmudged(text); err != nil {
		return layer{}, &recipe.UnseenError{Reason: fmt.Sprintf("its values file %s %v", name, err)}
	}
	if values.Format == release.YAML {
		if text, err = manifest.Text(text); err != nil {
			return layer{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	values.Text = string(text)
	if inRoot {
		return layer{Values: values, name: name, file: name}, nil
	}
	return layer{Values: values, name: name}, nil
}
