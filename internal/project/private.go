package project

import (
	"context"
	"slices"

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

// Hidden is what some of today's files hold that Git keeps from those who read the repository.
type Hidden struct {
	Files  map[string]bool
	Values []string
}

// Hidden finds the files that Git encrypts, and among alsoIgnored those that it ignores too.
func (p *Project) Hidden(ctx context.Context, files, alsoIgnored []string) (hidden Hidden, err error) {
	var private secret.PrivateFiles
	all := slices.Concat(files, alsoIgnored)
	if private.Filters, err = p.Filters(ctx, all); err == nil {
		private.Ignored, err = p.Ignored(ctx, alsoIgnored)
	}
	hidden.Files = map[string]bool{}
	for _, file := range all {
		if !hidden.Files[file] && (private.Filtered(file) || private.Ignored[file] != "") {
			content, _ := p.Today.Files.ReadFile(file) // what cannot be read cannot be quoted
			hidden.Files[file], hidden.Values = true, append(hidden.Values, secret.ValuesOf(content)...)
		}
	}
	return hidden, err
}
