package gate

import (
	"cmp"
	"context"

	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/locate"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// guardSecrets finds the files that Git ignores or encrypts. If the objects are
// published, it refuses what was built from one, and what was copied out of a Secret.
func guardSecrets(ctx context.Context, p *project.Project, clusters []load.Cluster, publishes bool) (private secret.PrivateFiles, err error) {
	if !publishes && !p.Remembers() {
		return private, nil
	}
	if private, err = p.PrivateFiles(ctx); err != nil || !publishes {
		return private, err
	}
	for _, unit := range namedUnits(clusters) {
		if built := unit.Content.Build; built.IsPrivate(private) {
			objects, err := unit.Content.Objects()
			if err := cmp.Or(err, private.Leak(unit.Name, built.FilesRead()), secret.Leak(objects, built.Copied)); err != nil {
				return private, err
			}
		}
	}
	return private, nil
}

// secrets are what a report must keep out of all that it prints.
type secrets struct {
	objects   []manifest.Object
	ids       map[manifest.ID]bool
	texts     []string
	encrypted secret.PrivateFiles
}

func secretsOf(contents []*project.Content) (secrets, error) {
	found, seen := secrets{ids: map[manifest.ID]bool{}}, map[*project.Content]bool{}
	for _, content := range contents {
		if seen[content] || content.Build != nil && !content.Build.HoldsSecret {
			continue
		}
		if seen[content] = true; content.Build != nil {
			for _, copied := range content.Build.Copied {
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

// secretsNear gathers the secrets of the units that have findings, and the
// content of their sources that Git encrypts.
func secretsNear(ctx context.Context, p *project.Project, findings []locate.Query, locations []manifest.Location) (secrets, error) {
	var contents []*project.Content
	var files []string
	seen := map[*project.Content]bool{}
	for i, f := range findings {
		files = append(files, locations[i].File)
		if content := f.Unit.Content; !seen[content] {
			seen[content], contents = true, append(contents, content)
			if content.Build != nil {
				files = append(files, content.Build.FilesRead()...)
			}
		}
	}
	found, err := secretsOf(contents)
	if err != nil {
		return found, err
	}
	found.encrypted.Filters, err = p.Filters(ctx, files)
	for file := range found.encrypted.Filters {
		if found.encrypted.Filtered(file) {
			content, _ := p.Today.Files.ReadFile(file) // what cannot be read cannot be quoted
			found.texts = append(found.texts, secret.TextsOf(content)...)
		}
	}
	return found, err
}

// covers reports whether no line of an object in a file may be shown.
func (s secrets) covers(object manifest.ID, file string) bool {
	return s.ids[object] || s.encrypted.Filtered(file)
}

func (s secrets) addTo(r *report.Report) {
	r.Secrets, r.SecretTexts = append(r.Secrets, s.objects...), append(r.SecretTexts, s.texts...)
}
