package inflate

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/kustomization"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
	"github.com/ensemblectl/ensemblectl/pkg/trace"
)

// A sourceFile is a kustomization in the root.
type sourceFile struct {
	name string
	text []byte
}

// Refine takes the places that are entries of helmCharts further, to the values and the templates.
func Refine(ctx context.Context, root fs.FS, opts render.Options, queries []trace.Query, places []recipe.Place) []recipe.Place {
	places = slices.Clone(places)
	tracers := map[manifest.Location]*tracer{}
	for i, query := range queries {
		entry := places[i].Location
		t, known := tracers[entry]
		if !known {
			t = tracerAt(ctx, root, opts, entry)
			tracers[entry] = t
		}
		if t == nil {
			continue
		}
		if object := beforeRenaming(t.base.objects, query.Object); object >= 0 {
			f := field{object, query.Path}
			places[i] = t.place(ctx, f)
			places[i].Location, places[i].Chart.API = cmp.Or(places[i].Location, entry), t.apiOf(ctx, f)
		}
	}
	return places
}

// tracerAt returns nil unless a chart's entry is at a location.
func tracerAt(ctx context.Context, root fs.FS, opts render.Options, at manifest.Location) *tracer {
	if !slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(at.File)) {
		return nil
	}
	text, err := fs.ReadFile(root, at.File)
	if err == nil {
		text, err = manifest.Text(text)
	}
	if err != nil {
		return nil
	}
	for _, chart := range kustomization.Charts(kustomization.Read(text)) {
		if manifest.LocateIn(at.File, text, chart.Path) != at {
			continue
		}
		t, err := newTracer(ctx, root, releaseOf(root, path.Dir(at.File), chart), opts, func(layers []layer) {
			for i := range layers {
				if layers[i].File == nil {
					layers[i].writtenIn = &sourceFile{at.File, text}
				}
			}
		})
		if err == nil {
			return t
		}
	}
	return nil
}

// releaseOf gives what Kustomize asks of `helm template` (AsHelmArgs in its api/types/helmchartargs.go).
func releaseOf(root fs.FS, dir string, chart kustomization.Chart) release.Release {
	r := release.Release{
		Installer: release.ArgoCD, Name: cmp.Or(chart.ReleaseName, "release-name"), Namespace: cmp.Or(chart.Namespace, "default"),
		Chart:    release.Chart{Path: path.Join(dir, chart.Dir())},
		Cluster:  release.Cluster{Version: chart.KubeVersion, APIs: chart.ApiVersions, OnlyAPIs: true},
		SkipCRDs: !chart.IncludeCRDs, Tests: true,
	}
	if _, err := fs.Stat(root, r.Chart.Path); err != nil {
		r.Chart = release.Chart{Repo: chart.Repo, Name: chart.Name, Version: chart.Version}
	}
	file := func(name string) release.Values {
		if !fetch.IsHTTP(name) {
			name = path.Join(dir, name)
		}
		return release.Values{File: &release.File{Path: name}}
	}
	first := file(chart.ValuesFile)
	if chart.ValuesFile == "" {
		first.File = &release.File{Path: "values.yaml", InChart: true, Optional: true}
	}
	text, _ := json.Marshal(chart.ValuesInline) // it was decoded from JSON
	inline := release.Values{Text: string(text), Field: append(slices.Clip(chart.Path), manifest.Key("valuesInline"))}
	switch {
	case chart.ValuesMerge == "merge":
		r.Values = []release.Values{inline, first}
	case chart.ValuesFile == "" || chart.ValuesMerge == "replace" && len(chart.ValuesInline) > 0:
		r.Values = []release.Values{inline}
	default:
		r.Values = []release.Values{first, inline}
	}
	for _, name := range chart.AdditionalValuesFiles {
		r.Values = append(r.Values, file(name))
	}
	return r
}

// beforeRenaming finds an object to whose name Kustomize may have added a prefix and a suffix.
func beforeRenaming(objects []made, id manifest.ID) int {
	best := -1
	for i, m := range objects {
		if m.Group == id.Group && m.Kind == id.Kind && strings.Contains(id.Name, m.Name) && (best < 0 || len(m.Name) > len(objects[best].Name)) {
			best = i
		}
	}
	return best
}

// apiOf returns an API that the entry does not name, and whose presence would change a field.
func (t *tracer) apiOf(ctx context.Context, f field) string {
	apis := unknownAPIs(t.job)
	if len(f.path) == 0 || len(apis) == 0 || t.effectOf(ctx, "apis", t.serving(apis...), f) == unchanged {
		return ""
	}
	for _, api := range apis {
		if got := t.effectOf(ctx, api, t.serving(api), f); got == changed || got == toggled {
			return api
		}
	}
	return ""
}
