package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/locate"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// guardSecrets finds the files that Git ignores or encrypts. Of the published
// builds, it refuses what was built from one, and what was copied out of a Secret.
func guardSecrets(ctx context.Context, p *project.Project, published []*project.Build) (private secret.PrivateFiles, err error) {
	if private, err = p.PrivateFiles(ctx); err != nil {
		return private, err
	}
	for _, built := range published {
		if built.IsPrivate(private) {
			objects, err := built.Content.Objects()
			// A release is never written, and a diff hides the values that it took from Secrets.
			if built.Recipe.Chart != nil {
				objects = nil
			}
			if err := cmp.Or(err, private.Leak(built.Recipe.Name(), built.FilesRead()), secret.Leak(objects, built.Copied)); err != nil {
				return private, err
			}
		}
	}
	return private, nil
}

// secrets are what a report must keep out of all that it prints.
type secrets struct {
	objects []manifest.Object
	ids     map[manifest.ID]bool
	texts   []string
	files   map[string]bool
}

func secretsOf(contents []*project.Content) (secrets, error) {
	found, seen := secrets{ids: map[manifest.ID]bool{}}, map[*project.Content]bool{}
	for _, content := range contents {
		mayHoldSecret := len(content.Builds) == 0 || slices.ContainsFunc(content.Builds, func(b *project.Build) bool { return b.HoldsSecret })
		if seen[content] || !mayHoldSecret {
			continue
		}
		seen[content] = true
		for _, built := range content.Builds {
			for _, copied := range built.Copied {
				found.texts = append(found.texts, copied.Value)
			}
		}
		objects, err := content.Objects()
		if err != nil {
			return found, err
		}
		for _, object := range objects {
			if secret.In(object) {
				found.objects, found.ids[object.ID] = append(found.objects, object), true
			}
		}
	}
	return found, nil
}

// secretsNear gathers the secrets of the units that have findings, the content of their
// sources that Git encrypts, and that of the clusters' context that it encrypts or ignores.
func secretsNear(ctx context.Context, p *project.Project, verdicts []verdict, findings []locate.Query, locations []manifest.Location) (secrets, error) {
	var contents []*project.Content
	var files, inContext []string
	for _, v := range verdicts {
		if len(v.Findings) > 0 {
			inContext = append(inContext, v.cluster.ContextFiles()...)
		}
	}
	seen := map[*project.Content]bool{}
	for i, f := range findings {
		files = append(files, locations[i].File)
		if content := f.Unit.Content; !seen[content] {
			seen[content], contents = true, append(contents, content)
			files = append(files, content.FilesRead()...)
		}
	}
	found, err := secretsOf(contents)
	if err != nil {
		return found, err
	}
	hidden, err := p.Hidden(ctx, files, inContext)
	found.files, found.texts = hidden.Files, append(found.texts, hidden.Values...)
	return found, err
}

// covers reports whether no line of an object in a file may be shown.
func (s secrets) covers(object manifest.ID, file string) bool {
	return s.ids[object] || s.files[file]
}

func (s secrets) addTo(r *report.Report) {
	r.Secrets, r.SecretTexts = append(r.Secrets, s.objects...), append(r.SecretTexts, s.texts...)
}
