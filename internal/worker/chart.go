package worker

import (
	"context"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/artifact"
	"github.com/ensemblectl/ensemblectl/pkg/helm/inflate"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
	"github.com/ensemblectl/ensemblectl/pkg/trace"
)

func buildChart(ctx context.Context, files source.FS, how recipe.Recipe, opts render.Options) (*render.Result, error) {
	if len(how.Artifact.Copies) == 0 {
		return inflate.Build(ctx, files, *how.Chart, opts)
	}
	made, r, err := generatedChart(files, how)
	if err != nil {
		return nil, err
	}
	opts.Mirrored = files
	return inflate.Build(ctx, made.Files, r, opts)
}

func locateInChart(ctx context.Context, files source.FS, how recipe.Recipe, opts render.Options, queries []trace.Query) []recipe.Place {
	if len(how.Artifact.Copies) == 0 {
		return inflate.Locate(ctx, files, *how.Chart, opts, queries)
	}
	made, r, err := generatedChart(files, how)
	if err != nil {
		return make([]recipe.Place, len(queries))
	}
	opts.Mirrored = files
	places := inflate.Locate(ctx, made.Files, r, opts, queries)
	for i, place := range places {
		if place.File == "" {
			continue
		}
		// A file that was merged from several has no line to point at.
		if places[i].File = made.SourceOf(place.File); places[i].File == "" {
			places[i].Location = manifest.Location{}
		}
	}
	return places
}

// generatedChart finds the chart in what an ArtifactGenerator makes. Helm reads
// that as a package, whose files lie under one directory.
func generatedChart(files source.FS, how recipe.Recipe) (*artifact.Artifact, release.Release, error) {
	r := *how.Chart
	made, err := artifact.Open(files, how.Artifact)
	if err != nil {
		return nil, r, &manifest.Error{File: how.Name(), Cause: err.Error()}
	}
	entries, err := made.Files.ReadDir(".")
	if err != nil || len(entries) != 1 || !entries[0].IsDir() {
		return nil, r, &recipe.UnseenError{Reason: "its ArtifactGenerator does not make one directory that is a chart"}
	}
	r.Chart.Path = entries[0].Name()
	return made, r, nil
}
