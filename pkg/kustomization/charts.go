package kustomization

import (
	"cmp"
	"path"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Chart is one chart to inflate. It decodes from the configuration of a
// HelmChartInflationGenerator too.
type Chart struct {
	types.HelmGlobals
	types.HelmChart

	Path manifest.Path `json:"-"` // of its entry, from the top of the kustomization
}

// Charts returns a kustomization's charts, in either spelling.
func Charts(spec *types.Kustomization) (charts []Chart) {
	legacy, globals := types.SplitHelmParameters(spec.HelmChartInflationGenerator)
	if spec.HelmGlobals != nil {
		globals = *spec.HelmGlobals
	}
	add := func(key string, listed []types.HelmChart) {
		for i, chart := range listed {
			charts = append(charts, Chart{globals, chart, manifest.Path{manifest.Key(key), manifest.Index(i)}})
		}
	}
	add("helmCharts", spec.HelmCharts)
	add("helmChartInflationGenerator", legacy)
	return charts
}

// Dir returns where Kustomize looks for the chart before it pulls it
// (api/internal/builtins/HelmChartInflationGenerator.go, absChartHome).
func (c Chart) Dir() string {
	home := cmp.Or(c.ChartHome, types.HelmDefaultHome)
	if c.Version != "" && c.Repo != "" {
		home = path.Join(home, c.Name+"-"+c.Version)
	}
	return path.Join(home, c.Name)
}
