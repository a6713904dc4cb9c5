package adopt

import (
	"context"
	"io/fs"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/hosts"
	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
)

var (
	templatesOwner = lazyregexp.Matcher(`(?m)^kind: *["']?Application(Set)?["']?\s*$`)
	// Argo CD's own chart for Applications, which are then written in the values.
	needsAppsChart = lazyregexp.Matcher(`name: *["']?argocd-apps\b`)
)

// chartsIn lists the Helm charts that lie in no other chart, and in no kustomization's directory.
func chartsIn(l *layout) []string {
	return slices.DeleteFunc(slices.Clone(l.dirs), func(dir string) bool {
		return !exists(l.fsys, path.Join(dir, "Chart.yaml")) || l.isKustomization(dir) || dir != "." && l.isBuiltOtherwise(path.Dir(dir))
	})
}

// chartEntryPoints lists the charts that make Applications from their own values.
func (x explorer) chartEntryPoints(ctx context.Context) (found []entryPoint) {
	for _, dir := range chartsIn(x.survey.layout) {
		e := entryPoint{path: dir, file: path.Join(dir, "Chart.yaml"), controller: hosts.ArgoCD, chart: true}
		throughValues := needsAppsChart(string(readSmall(x.survey.fsys, e.file)))
		if isExample(dir) || !throughValues && !hasOwnerTemplate(x.survey.fsys, dir) {
			continue
		}
		built, err := x.project.Today.BuildRecipe(ctx, e.overlay(x.cluster(onlyCluster)).Recipe())
		if err != nil {
			if e.unbuilt = isRefusal(err) && (throughValues || hasSegment(dir, entryNames)); e.unbuilt {
				found = append(found, e)
			}
		} else if objects, _ := built.Content.Objects(); controllerOf(objects) == hosts.ArgoCD {
			found = append(found, e)
		}
	}
	return found
}

func hasOwnerTemplate(fsys fs.FS, chart string) (found bool) {
	_ = fs.WalkDir(fsys, path.Join(chart, "templates"), func(name string, _ fs.DirEntry, _ error) error {
		if data := readSmall(fsys, name); mayHoldOwner(data) && templatesOwner(string(data)) {
			found = true
			return fs.SkipAll
		}
		return nil // the scan has reported what cannot be read
	})
	return found
}

// dependencyURLs lists the repositories of a chart's dependencies.
func dependencyURLs(fsys fs.FS, chart string) (urls []string) {
	var spec struct {
		Dependencies []struct{ Name, Repository string }
	}
	_ = yaml.Unmarshal(readSmall(fsys, path.Join(chart, "Chart.yaml")), &spec) // its build says what is wrong with it
	for _, dependency := range spec.Dependencies {
		if fetch.IsOCI(dependency.Repository) {
			dependency.Repository += "/" + dependency.Name
		}
		urls = append(urls, dependency.Repository)
	}
	return urls
}
