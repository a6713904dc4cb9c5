package worker

import (
	"context"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/directory"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/helm/inflate"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
	"github.com/ensemblectl/ensemblectl/pkg/trace"
)

// build carries out a recipe on the root's files.
func build(ctx context.Context, files source.FS, how recipe.Recipe, opts render.Options) (*render.Result, error) {
	opts = forRecipe(opts, how)
	if how.Chart != nil {
		return buildChart(ctx, files, how, opts)
	}
	if how.Source.URL == "" {
		return directory.Build(ctx, files, how, opts)
	}
	client := opts.NewClient(files)
	defer client.Close()
	clone, err := client.Open(ctx, how.Source)
	if err != nil {
		return nil, &manifest.Error{File: how.Path, Cause: err.Error(), Err: err}
	}
	opts.Mirrored = files
	result, err := directory.Build(ctx, source.Confine(clone), how, opts)
	if err == nil {
		result.Volatile = result.Volatile || client.Moving()
	}
	return result, err
}

// locate finds where a recipe's fields were set. What lies in other files than the root's is placed at the owner.
func locate(ctx context.Context, files source.FS, how recipe.Recipe, opts render.Options, queries []trace.Query) []recipe.Place {
	opts = forRecipe(opts, how)
	if how.Chart != nil {
		places := locateInChart(ctx, files, how, opts, queries)
		for i := range places {
			if how.Revision != "" {
				places[i].Location = manifest.Location{}
			}
		}
		return places
	}
	if !how.IsLocalDirectory() {
		return make([]recipe.Place, len(queries))
	}
	places := directory.Locate(ctx, files, how, opts, queries)
	if opts.Helm {
		return inflate.Refine(ctx, files, opts, queries, places)
	}
	return places
}

// forRecipe lets what is never written rely on a recent answer for a branch or a range.
func forRecipe(opts render.Options, how recipe.Recipe) render.Options {
	opts.SkipGenerators = true // whoever writes a build refuses one that is partial
	if how.Chart != nil || how.Reader != recipe.Kustomize {
		opts.Store.MaxAge = fetch.Recent
	}
	return opts
}
