// Package trace finds the place in the sources that set a field of a built object.
//
// It does not predict what Kustomize will match or merge. It builds the overlay
// once more from a copy of the sources in which each field of interest has a
// marker beside it, in resources, patches, generators and transformers alike.
// Kustomize carries the marker wherever it carries the field, so the one that
// reaches the output names the last writer. A marker is believed only if its
// source agrees with the unmarked build. Otherwise the answer is the object's
// place, or the kustomization's.
package trace

import (
	"context"
	"io/fs"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// A Query names one field of one built object. An empty path names the object.
type Query struct {
	Object manifest.ID
	Path   manifest.Path
	// Built is the object's JSON from [render.Build]. It is optional, and one
	// query for each object is enough to save a build.
	Built []byte
}

// namesObject is false for a finding on the whole overlay, whose place is its kustomization.
func (q Query) namesObject() bool { return q.Object != manifest.ID{} }

// Locate returns one location for each query: a scalar's value, the key of a
// map or list, or the nearest parent of a missing field. Where only the file is
// known, Line is 0. All the queries share the same few builds.
func Locate(ctx context.Context, fsys fs.FS, overlay string, opts render.Options, queries []Query) []manifest.Location {
	file, ok := render.KustomizationIn(fsys, overlay)
	if !ok {
		file = overlay
	}
	locations := make([]manifest.Location, len(queries))
	for i := range locations {
		locations[i].File = file
	}
	if !ok || !slices.ContainsFunc(queries, Query.namesObject) {
		return locations
	}

	kinds := map[string]bool{}
	for _, query := range queries {
		kinds[query.Object.Kind] = true
	}
	opts.Wanted = func(id manifest.ID) bool { return kinds[id.Kind] }
	plain, ok := plainObjects(ctx, fsys, overlay, opts, queries)
	if !ok {
		return locations
	}
	// Markers that stand in for values can break a build that computes with
	// those values. The second attempt does without them.
	for _, cautious := range []bool{false, true} {
		m := mark(source.Confine(fsys), overlay, queries, kinds, cautious)
		result, err := render.Build(ctx, source.FS{Store: source.Edit(m.fsys.Store, m.edits)}, overlay, opts)
		if err != nil {
			continue
		}
		r := reader{marker: m, plain: plain, marked: newOutput(result.Objects)}
		for i, query := range queries {
			if found := r.locate(query); found != nil {
				locations[i] = found.in.place(found.at)
			}
		}
		break
	}
	return locations
}

// plainObjects returns the queried objects as the unmarked sources give them.
func plainObjects(ctx context.Context, fsys fs.FS, overlay string, opts render.Options, queries []Query) (*output, bool) {
	var objects []manifest.Object
	for _, query := range queries {
		if query.Built != nil {
			objects = append(objects, manifest.Object{ID: query.Object, JSON: query.Built})
		}
	}
	given := newOutput(objects)
	for _, query := range queries {
		if query.namesObject() && given.object(query.Object) == nil {
			result, err := render.Build(ctx, fsys, overlay, opts)
			if err != nil {
				return nil, false
			}
			return newOutput(result.Objects), true
		}
	}
	return given, true
}
