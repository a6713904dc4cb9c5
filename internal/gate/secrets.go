package gate

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/locate"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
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
			// A release is never written, and a diff hides the few settings that it keeps from Secrets.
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
	seen, besides := map[*project.Content]bool{}, map[*load.Unit]bool{}
	for i, f := range findings {
		files = append(files, locations[i].File)
		if content := f.Unit.Content; !seen[content] {
			seen[content], contents = true, append(contents, content)
			files = append(files, content.FilesRead()...)
		}
		if takesValues(*f.Unit) && len(f.Unit.Beside) > 0 && !besides[f.Unit.Beside[0]] {
			besides[f.Unit.Beside[0]] = true
			for _, other := range f.Unit.Beside {
				files = append(files, other.Content.FilesRead()...)
			}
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

// takesValues reports whether one of a unit's owners may fill it from a ConfigMap in another unit.
func takesValues(unit load.Unit) bool {
	return slices.ContainsFunc(unit.Owners, func(o inventory.Owner) bool {
		return bytes.Contains(o.Object.JSON, []byte(`"substituteFrom"`)) || bytes.Contains(o.Object.JSON, []byte(`"valuesFrom"`))
	})
}

// secretsInDiff gathers every Secret, and what an owner may have taken from a file that Git does not show.
func secretsInDiff(ctx context.Context, p *project.Project, judged judgement) (secrets, error) {
	found, err := secretsOf(everyContent(judged.clusters))
	if err != nil {
		return found, err
	}
	var files, inContext []string
	for _, c := range judged.clusters {
		if !slices.ContainsFunc(slices.Concat(c.Units, c.Previous), takesValues) {
			continue
		}
		inContext = append(inContext, c.ContextFiles()...)
		for _, unit := range c.Units {
			files = append(files, unit.Content.FilesRead()...)
		}
		for _, unit := range c.Previous {
			if !slices.ContainsFunc(unit.Content.FilesRead(), judged.private.Filtered) {
				continue
			}
			objects, err := unit.Content.Objects()
			if err != nil {
				return found, err
			}
			for _, object := range objects {
				if object.Kind == "ConfigMap" {
					found.texts = append(found.texts, secret.ValuesOf(object.JSON)...)
				}
			}
		}
	}
	hidden, err := p.Hidden(ctx, files, inContext)
	found.texts = append(found.texts, hidden.Values...)
	return found, err
}

// covers reports whether no line of an object in a file may be shown.
func (s secrets) covers(object manifest.ID, file string) bool {
	return s.ids[object] || s.files[file]
}

func (s secrets) addTo(r *report.Report) {
	r.Secrets, r.SecretTexts = append(r.Secrets, s.objects...), append(r.SecretTexts, s.texts...)
}
