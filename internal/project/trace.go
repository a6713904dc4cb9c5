package project

import (
	"context"
	"fmt"

	"github.com/ensemblectl/ensemblectl/internal/cache"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/trace"
)

// Trace finds the source position of each query in one of today's builds.
func (p *Project) Trace(ctx context.Context, built *Build, queries []trace.Query) ([]recipe.Place, error) {
	key := withReads(p.builder.shelf.key(p.Today, built.Recipe, "trace", fmt.Sprintf("%#v", queries)), built.Reads)
	if places, known := cache.Get[[]recipe.Place](p.Cache, key); known {
		return places, nil
	}
	objects, err := built.Content.Objects()
	if err != nil {
		return nil, err
	}
	unsent := make(map[manifest.ID][]byte, len(objects))
	for _, object := range objects {
		unsent[object.ID] = object.JSON
	}
	withObjects := make([]trace.Query, len(queries))
	for i, query := range queries {
		withObjects[i] = trace.Query{Object: query.Object, Path: query.Path, Built: unsent[query.Object]}
		delete(unsent, query.Object)
	}
	at := p.Today
	if built.Recipe.Revision != "" {
		if at, err = p.pinned(ctx, built.Recipe.Revision); err != nil {
			return nil, err
		}
	}
	places, err := p.Workers.Locate(ctx, at.Commit, built.Recipe, at.allowed, withObjects)
	if err != nil {
		return nil, fmt.Errorf("%s: the search for its findings' lines %w", built.Recipe.Name(), err)
	}
	if p.Cache.Writable() && !built.Volatile && p.stillHolds(ctx, built) {
		cache.Put(p.Cache, key, places)
	}
	return places, nil
}

// stillHolds reports whether the files are as they were when they were built.
func (p *Project) stillHolds(ctx context.Context, built *Build) bool {
	if p.Staged {
		return true
	}
	store, release, err := source.Open(ctx, source.Spec{Root: p.Root.Dir, Git: p.Repo != nil})
	if err != nil {
		return false
	}
	defer release()
	return source.Hold(store, built.Reads)
}
