package flux

import (
	"cmp"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// A chartSpec is the spec of a HelmChart, or a HelmRelease's template for one.
type chartSpec struct {
	Chart, Version           string
	SourceRef                reference
	ValuesFiles              []string
	IgnoreMissingValuesFiles bool
}

// findChart starts a HelmRelease's recipe. Of its release, only the chart is set.
func findChart(object owner.Object, spec helmReleaseSpec, sight owner.Sight) (recipe.Recipe, *inventory.Obstacle) {
	switch {
	case spec.Chart != nil:
		return chartOf(object, spec.Chart.Spec, owner.Field("spec", "chart", "spec", "chart"), sight)
	case spec.ChartRef == nil:
		return recipe.Recipe{}, new(owner.Unseen("", "it names no chart"))
	case spec.ChartRef.Kind == "ExternalArtifact":
		build, obstacle := findGenerated(object, kustomizationSpec{SourceRef: *spec.ChartRef}, sight)
		if obstacle == nil && build.Source.URL != "" {
			obstacle = new(owner.Unseen("", "its chart is generated from another repository"))
		}
		return recipe.Recipe{Chart: &release.Release{}, Revision: build.Revision, Artifact: build.Artifact}, obstacle
	case spec.ChartRef.Kind == "HelmChart":
		chart, obstacle := findReferred(object, *spec.ChartRef, sight)
		if obstacle != nil {
			return recipe.Recipe{}, obstacle
		}
		return chartOf(chart, specOf[chartSpec](chart.Object), owner.Field("spec", "chartRef"), sight)
	}
	from, obstacle := findSource(object, *spec.ChartRef, sight)
	if obstacle == nil && !fetch.IsOCI(from.URL) {
		obstacle = new(owner.Unseen("", "its chartRef names a %s with no oci:// URL", spec.ChartRef.Kind))
	}
	return withChart(release.Chart{Source: from}), obstacle
}

// chartOf reads a spec that stands in an object. field is where the HelmRelease leads to it.
func chartOf(in owner.Object, spec chartSpec, field manifest.Path, sight owner.Sight) (recipe.Recipe, *inventory.Obstacle) {
	chart := release.Chart{Defaults: spec.ValuesFiles, IgnoreMissingDefaults: spec.IgnoreMissingValuesFiles}
	if spec.SourceRef.Kind == "HelmRepository" {
		found, obstacle := findReferred(in, spec.SourceRef, sight)
		repository := specOf[struct {
			URL      string
			Insecure bool
		}](found.Object)
		if obstacle == nil && !fetch.IsOCI(repository.URL) && !fetch.IsHTTP(repository.URL) {
			obstacle = new(owner.Unseen("", "its source %s has no plain URL", found.ID))
		}
		chart.Repo, chart.Name, chart.Version, chart.Source.PlainHTTP = repository.URL, spec.Chart, spec.Version, repository.Insecure
		return withChart(chart), cmp.Or(obstacle, unknownVariable(chart.Repo, chart.Name, chart.Version))
	}
	from, obstacle := findSource(in, spec.SourceRef, sight)
	if obstacle = cmp.Or(obstacle, unknownVariable(spec.Chart)); obstacle != nil {
		return recipe.Recipe{}, obstacle
	}
	dir, obstacle := sight.Repository().Directory(from, spec.Chart, field)
	if chart.Source, chart.Path = dir.Source, dir.Path; dir.Source.URL == "" {
		for i, name := range chart.Defaults {
			var inside bool
			if chart.Defaults[i], inside = sight.Repository().InRoot(name); !inside {
				obstacle = new(owner.Unseen("move ensemble.yaml to a directory that holds it", "its values file %s lies outside the root", name))
			}
		}
	}
	build := withChart(chart)
	build.Revision = dir.Revision
	return build, obstacle
}

func withChart(chart release.Chart) recipe.Recipe {
	return recipe.Recipe{Chart: &release.Release{Chart: chart}}
}
