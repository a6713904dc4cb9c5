// Package directory builds a directory as Kustomize, Flux or Argo CD would.
//
// Both controllers edit the directory's kustomization, or write one, before they
// build. Here that file is only laid over the sources, and places in it are traced
// back to the user's file or to the owner.
package directory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/artifact"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
	"github.com/ensemblectl/ensemblectl/pkg/trace"
)

// Build builds a recipe's directory. Its errors are those of [render.Build],
// except that a controller accepts a directory with no objects.
func Build(ctx context.Context, files source.FS, r recipe.Recipe, opts render.Options) (*render.Result, error) {
	opts = optionsFor(r, files, opts)
	if files = inGit(files, r); isArgoDirectory(files, r) {
		return buildArgoDirectory(files, r)
	}
	p, err := prepare(files, r)
	result := &render.Result{}
	if err == nil && !p.empty {
		result, err = render.Build(ctx, p.files, p.dir, opts)
	}
	if p.artifact != nil && p.artifact.Foreign() != "" {
		return nil, &recipe.UnseenError{Reason: fmt.Sprintf("it reads %s, which its source includes from another repository", p.artifact.Foreign())}
	}
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		return nil, p.placeFault(*fault)
	} else if err != nil {
		return nil, err
	}
	p.placeResult(result)
	return result, nil
}

// Locate returns the place that set each queried field.
func Locate(ctx context.Context, files source.FS, r recipe.Recipe, opts render.Options, queries []trace.Query) []recipe.Place {
	opts = optionsFor(r, files, opts)
	if files = inGit(files, r); isArgoDirectory(files, r) {
		return locateInArgoDirectory(files, r, queries)
	}
	places := make([]recipe.Place, len(queries))
	p, err := prepare(files, r)
	if err != nil {
		return places
	}
	for i, location := range trace.Locate(ctx, p.files, p.dir, opts, queries) {
		places[i] = p.place(location)
	}
	return places
}

func inGit(files source.FS, r recipe.Recipe) source.FS {
	if len(r.Ignored) > 0 {
		files.Store = source.Without(files.Store, r.Ignored)
	}
	return files
}

func optionsFor(r recipe.Recipe, files source.FS, opts render.Options) render.Options {
	opts.AllowEmpty, opts.SkipRefused = r.Reader != recipe.Kustomize, r.Partial
	opts.Helm = opts.Helm && !isFluxBuild(r)
	if opts.Mirrored == nil {
		opts.Mirrored = files // a mirror need not be in Git, nor in the artifact
	}
	return opts
}

// prepared is the files as the controller leaves them for Kustomize.
type prepared struct {
	files    source.FS
	dir      string
	empty    bool
	artifact *artifact.Artifact // nil unless Flux builds
	edited   *edited            // nil if the kustomization is the user's own
}

func prepare(files source.FS, r recipe.Recipe) (p prepared, err error) {
	p = prepared{files: files, dir: r.Path}
	if isFluxBuild(r) {
		if p.artifact, err = artifact.Open(files, r.Artifact); err != nil {
			return prepared{}, &manifest.Error{File: r.Path, Cause: err.Error()}
		}
		p.files, p.dir = p.artifact.Files, cmp.Or(r.Artifact.Path, r.Path)
	}
	name, exists := render.KustomizationIn(p.files, p.dir)
	var k kustomization
	switch exists = exists && r.RenderedFrom == ""; {
	case exists && isFluxBuild(r):
		k, err = readAsFlux(p.files, name)
	case r.Reader == recipe.Kustomize, exists && len(r.Edits) == 0:
		return p, nil
	case exists:
		k, err = readKustomization(p.files, name)
	default:
		k, p.empty, err = generate(p.files, p.dir, r)
		p.dir, p.empty = path.Dir(k.file), p.empty && len(r.Edits) == 0
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = &manifest.Error{File: cmp.Or(r.Artifact.Path, r.Path), Cause: "does not exist; check the path"}
	}
	if err != nil || p.empty {
		return p, err
	}
	fields, err := k.with(withoutMissing(p.files, p.dir, r.Edits))
	if err == nil {
		p.edited, err = newEdited(k, fields, r.Edits)
	}
	if err == nil {
		p.files = source.FS{Store: source.Edit(p.files.Store, map[string][]byte{k.file: p.edited.text})}
	}
	return p, err
}
