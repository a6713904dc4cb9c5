// Package directory builds a directory as Kustomize, Flux or Argo CD would.
//
// Both controllers edit the directory's kustomization, or write one, before they
// build. Here that file is only laid over the sources.
package directory

import (
	"context"
	"io/fs"
	"path"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
	"github.com/ensemblectl/ensemblectl/pkg/trace"
)

// Build builds a recipe's directory. Its errors are those of [render.Build],
// except that a controller accepts a directory with no objects.
func Build(ctx context.Context, files source.FS, r recipe.Recipe, opts render.Options) (*render.Result, error) {
	if isArgoDirectory(files, r) {
		return buildArgoDirectory(files, r)
	}
	prepared, err := prepare(files, r)
	if err != nil {
		return nil, err
	}
	if prepared.empty {
		return &render.Result{}, nil
	}
	opts.AllowEmpty = r.Reader != recipe.Kustomize
	return render.Build(ctx, prepared.files, prepared.dir, opts)
}

// Locate returns the place that set each queried field.
func Locate(ctx context.Context, files source.FS, r recipe.Recipe, opts render.Options, queries []trace.Query) []recipe.Place {
	if isArgoDirectory(files, r) {
		return locateInArgoDirectory(files, r, queries)
	}
	places := make([]recipe.Place, len(queries))
	prepared, err := prepare(files, r)
	if err != nil {
		return places
	}
	for i, location := range trace.Locate(ctx, prepared.files, prepared.dir, opts, queries) {
		if location.File != prepared.edited {
			places[i].Location = location
		}
	}
	return places
}

// prepared is the files as the controller leaves them for Kustomize.
type prepared struct {
	files  fs.FS
	dir    string
	edited string // the kustomization, if it is not the user's own
	empty  bool
}

func prepare(files source.FS, r recipe.Recipe) (prepared, error) {
	name, exists := render.KustomizationIn(files, r.Path)
	exists = exists && r.RenderedFrom == ""
	if r.Reader == recipe.Kustomize || exists && len(r.Edits) == 0 {
		return prepared{files: files, dir: r.Path}, nil
	}
	var k kustomization
	var err error
	dir := r.Path
	if exists {
		k, err = readKustomization(files, name)
	} else {
		k, err = generate(files, r)
		dir = path.Dir(k.file)
	}
	if err != nil || k.isEmpty() && len(r.Edits) == 0 {
		return prepared{files: files, empty: true}, err
	}
	text, err := k.with(r.Edits)
	return prepared{files: source.FS{Store: source.Edit(files.Store, map[string][]byte{k.file: text})}, dir: dir, edited: k.file}, err
}
