package project

import (
	"context"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/secret"
)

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
