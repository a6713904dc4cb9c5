package project

import (
	"context"

	"github.com/ensemblectl/ensemblectl/internal/cache"
	"github.com/ensemblectl/ensemblectl/internal/secret"
)

// PrivateFiles finds the files that Git ignores or encrypts, among those that were built from so far.
func (p *Project) PrivateFiles(ctx context.Context) (private secret.PrivateFiles, err error) {
	var read, readToday []string
	for _, built := range p.builder.all() {
		files := built.FilesRead()
		if read = append(read, files...); built.at == p.Today {
			readToday = append(readToday, files...)
		}
	}
	if private.Filters, err = p.Filters(ctx, read); err == nil && !p.Staged {
		private.Ignored, err = p.Ignored(ctx, readToday)
	}
	return private, err
}

// IsPrivate reports whether a build holds what no cache file may.
func (b *Build) IsPrivate(private secret.PrivateFiles) bool {
	return b.HoldsSecret || private.Leak(b.Recipe.Name(), b.FilesRead()) != nil
}

// Remembers reports whether this run may store results in the cache.
func (p *Project) Remembers() bool {
	return p.Cache != nil && !p.readOnly
}

// Remember stores the builds and traces that this run made, except those of private builds.
func (p *Project) Remember(private secret.PrivateFiles) {
	for _, traced := range p.traced {
		if !traced.built.IsPrivate(private) {
			cache.Put(p.Cache, traced.key, traced.places)
		}
	}
	for _, built := range p.builder.all() {
		if !built.fresh || built.Volatile || built.IsPrivate(private) {
			continue
		}
		if stored, err := store(built.Build); err == nil {
			cache.Put(p.Cache, p.builder.key(built.at, built.Recipe, built.at != p.Today), stored)
		}
	}
}
