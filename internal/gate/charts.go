package gate

import (
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/kustomization"
)

// inflatedCharts compares the helmCharts of the units that change with those in the baseline's sources.
func inflatedCharts(p *project.Project, judged judgement, changes []report.Change) (found []report.ChartChange) {
	changed := map[[2]string]bool{}
	for _, change := range changes {
		changed[[2]string{change.Cluster, change.Overlay}] = true
	}
	for _, c := range judged.clusters {
		if !p.Today.Config.Helm || c.Baseline == nil || c.Baseline.Commit == "" {
			continue
		}
		for _, unit := range c.Units {
			if !changed[[2]string{c.Chosen.Name, unit.Name}] {
				continue
			}
			for _, file := range unit.Content.FilesRead() {
				if slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(file)) && !judged.private.Filtered(file) {
					found = append(found, compareCharts(c.Chosen.Name, chartsIn(c.Baseline.Files, file), chartsIn(p.Today.Files, file))...)
				}
			}
		}
	}
	return found
}

// chartsIn finds none in a file that is absent or does not parse.
func chartsIn(files source.FS, name string) []kustomization.Chart {
	data, _ := files.ReadFile(name)
	return kustomization.Charts(kustomization.Read(data))
}

func compareCharts(cluster string, before, after []kustomization.Chart) (changes []report.ChartChange) {
	for _, chart := range after {
		change := report.ChartChange{Cluster: cluster, Name: chart.Name, After: chart.Version, Added: true}
		for _, old := range before {
			if old.Name == chart.Name && (change.Added || old.ReleaseName == chart.ReleaseName) {
				change.Before, change.Added = old.Version, false
			}
		}
		if change.Added || change.Before != change.After {
			changes = append(changes, change)
		}
	}
	return changes
}
