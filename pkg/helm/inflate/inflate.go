// Package inflate renders a release in process, with Helm's own loader and engine.
//
// Templates get no network, environment or cluster. The same release always gives
// the same objects: the clock stands still, and random values are fillers. The
// output is therefore for checking and comparing, never for deploying. It holds a
// variable wherever a template put a Secret's value.
//
// A template can loop or grow without end, so render only in a worker.
// Comments cite Helm's source by its path in helm/helm.
package inflate

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/helm"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// Build renders a release, whose local paths start at the top of root.
//
// An error is a [*manifest.Error]. It may wrap a [*recipe.UnseenError] or one of
// package fetch's errors; if not, the release's controller fails too.
func Build(ctx context.Context, root fs.FS, r release.Release, opts render.Options) (*render.Result, error) {
	client := opts.NewClient(root)
	defer client.Close()
	j, err := prepare(ctx, sources{root, client}, r, opts)
	if err != nil {
		return nil, placed(r, err)
	}
	j, out, err := j.settle(ctx)
	if err != nil {
		return nil, placed(r, j.explain(err))
	}
	objects, hidden := shown(ctx, j.sparing(out), out)
	result := &render.Result{Notes: out.notes, Volatile: client.Moving(), Copied: hidden.settings}
	result.Chart = render.Chart{Name: out.chart, Parts: map[manifest.ID]manifest.ChartPart{}, Guessed: map[manifest.ID]bool{}, Hidden: hidden.variables}
	for _, made := range objects {
		if made.guessed {
			result.Chart.Guessed[made.ID] = true
		}
		made.YAML = append(slices.Clip(made.JSON), '\n') // it names the content, and is never printed
		result.Objects = append(result.Objects, made.Object)
		if result.Chart.Parts[made.ID] = manifest.Templates; made.inCRDs {
			result.Chart.Parts[made.ID] = manifest.CRDs
		}
	}
	return result, nil
}

// sources are where a release's files come from.
type sources struct {
	root   fs.FS
	client *fetch.Client
}

func (s sources) open(ctx context.Context, from fetch.Source) (fs.FS, error) {
	if from.URL == "" {
		return s.root, nil
	}
	return s.client.Open(ctx, from)
}

// A job is a release with all its files read. A changed copy renders a variant.
type job struct {
	release.Release
	chart  helm.Chart // with its dependencies
	digest string     // that Flux adds to the chart's version
	// defaults are the chart's own values, as far as they are in the root.
	defaults []layer
	layers   []layer
	values   map[string]any // the layers, merged
	secrets  *secrets       // among them, if any

	revision    int
	upgrade     bool // templates are told so
	installOnly bool // an upgrade makes no further objects
	lenient     bool // fail and required stop nothing

	opts   render.Options
	parsed parsedTexts // shared with its variants
}

func prepare(ctx context.Context, from sources, r release.Release, opts render.Options) (job, error) {
	j := job{Release: r, revision: 1, opts: opts, parsed: parsedTexts{}}
	pulled, err := from.chart(ctx, r.Chart)
	if err != nil {
		return j, err
	}
	if r.Installer == release.Flux && r.Chart.Repo == "" {
		j.digest = pulled.Artifact
	}
	if j.layers, err = from.layers(ctx, r.Values, pulled.Chart); err != nil {
		return j, err
	}
	if j.values, err = merge(j.layers); err != nil {
		return j, err
	}
	if j.chart, err = from.complete(ctx, pulled, r.Chart.Repo != "" || r.Chart.Path == "", 0); err != nil {
		return j, err
	}
	j.defaults, err = replaceDefaults(j.chart, pulled, r.Chart)
	j.secrets = secretsOf(j)
	return j, err
}

// placed names the release in an error.
func placed(r release.Release, err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	return &manifest.Error{File: "release " + r.Name, Cause: err.Error(), Err: err}
}
