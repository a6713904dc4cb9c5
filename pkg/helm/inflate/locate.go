package inflate

import (
	"context"
	"io/fs"
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
	"github.com/ensemblectl/ensemblectl/pkg/trace"
)

// Locate returns what set each queried field of a release, and its template.
// Where no line of the user's did, the place is the release.
func Locate(ctx context.Context, root fs.FS, r release.Release, opts render.Options, queries []trace.Query) []recipe.Place {
	places := make([]recipe.Place, len(queries))
	t, err := newTracer(ctx, root, r, opts, nil)
	if err != nil {
		return places
	}
	named, _ := shown(ctx, t.job, t.base)
	for i, query := range queries {
		if at := slices.IndexFunc(named, func(m made) bool { return m.ID == query.Object }); at >= 0 {
			places[i] = t.place(ctx, field{at, query.Path})
		}
	}
	return places
}

func (t *tracer) place(ctx context.Context, f field) (place recipe.Place) {
	if step, ok := t.postRendererOf(ctx, f); ok {
		place = recipe.Place{Object: step.Object, Field: step.Field}
	} else if key := t.valueOf(ctx, f); key != nil {
		if from := t.layerOf(key); from != nil {
			place = from.place(key)
		}
		place.Chart.Value = t.secrets.inKey(key).String()
	}
	place.Chart.Template = t.base.objects[f.object].template
	return place
}

// layerOf returns the strongest layer that gave a key its value, or nil for a default that is not in the root.
func (t *tracer) layerOf(key manifest.Path) *readLayer {
	effective, _ := manifest.Lookup(t.base.values, key)
	for i, l := range slices.Backward(t.read) {
		if own, has := manifest.Lookup(l.values, key); has && (!manifest.IsScalar(effective) || own == effective) {
			return &t.read[i]
		}
	}
	return nil
}

// A readLayer is a layer with its own values.
type readLayer struct {
	layer
	values    map[string]any
	isDefault bool
}

func (l layer) place(key manifest.Path) recipe.Place {
	switch {
	case l.file != "" && l.Format == release.YAML:
		return recipe.Place{Location: manifest.LocateIn(l.file, []byte(l.Text), key)}
	case l.writtenIn != nil:
		return recipe.Place{Location: manifest.LocateIn(l.writtenIn.name, l.writtenIn.text, slices.Concat(l.Field, key))}
	case l.File != nil || l.Secret || l.Format != release.YAML:
		return recipe.Place{Object: l.Object, Field: l.Field}
	}
	return recipe.Place{Object: l.Object, Field: slices.Concat(l.Field, key), Within: key}
}
