package project

import (
	"context"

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

// IsPrivate reports whether a build holds a Secret, or was made from a private file.
func (b *Build) IsPrivate(private secret.PrivateFiles) bool {
	return b.HoldsSecret || private.Leak(b.Recipe.Name(), b.FilesRead()) != nil
}
