package render

import (
	"testing"
)

func TestHelmRunsOnlyIfAllowedAndInstalled(t *testing.T) {
	t.Setenv("PATH", "")
	for _, kustomization := range []string{
		"helmCharts: [{name: a}]", "helmChartInflationGenerator: [{chartName: a}]", builtin("generators", "HelmChartInflationGenerator", "name: a"),
	} {
		files{top: kustomization}.fails(t, Options{}, top+":1: ", "helm: true")
		files{top: kustomization}.fails(t, Options{Helm: true}, top+":1: ", "not on PATH")
	}
}
