package filecheck

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/kustomization"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

var undeclaredOverlay = check.Rule{
	ID: "undeclared-overlay", Level: check.Error, Baseline: true,
	Title:       "A new overlay is on no cluster",
	Description: "No cluster declares it and nothing in sight deploys it or builds on it, so it is neither checked nor rendered.",
	Help:        "add it to a cluster's overlays in " + config.File + ", or add the Application or Flux Kustomization that deploys it",
}

func findUndeclared(ctx context.Context, in input) (result Result, err error) {
	if !in.compared.Everything || len(in.project.Today.Config.Clusters) == 0 {
		return result, nil
	}
	strays, err := unusedAdditions(in)
	if len(strays) == 0 {
		return result, err
	}
	others, err := followOtherClusters(ctx, in, func(selection.Cluster) bool { return true })
	if err != nil {
		result.Notes = []string{undeclaredOverlay.ID + " was not judged, since another cluster may deploy the new overlay and does not build; lint every cluster to see why"}
		return result, context.Cause(ctx)
	}
	named, err := unbuiltPaths(slices.Concat(in.clusters, others))
	read := filesRead(in.project)
	for _, k := range strays {
		fromTop := path.Join(in.project.Root.GitPrefix(), k.Dir)
		if read[k.File] || slices.ContainsFunc(named, func(pattern string) bool { return config.Matches(pattern, fromTop) }) {
			continue
		}
		f := findingAt(undeclaredOverlay, use{}, manifest.Location{File: k.File})
		f.Message = "this new overlay is never checked or deployed: no cluster declares it, and nothing in sight deploys it or builds on it"
		if twin, cluster := declaredAlike(in.compared.Selection, k.Dir); twin == "" || in.compared.Main.Commit == "" {
			f.Level = check.Warning
		} else {
			f.Help = "cluster " + cluster + " declares " + twin + "; " + f.Help
		}
		result.Findings = append(result.Findings, f)
	}
	return result, err
}

// unusedAdditions lists the new kustomizations that are no component, that nothing
// declares or lists, and that belong to no project of their own.
func unusedAdditions(in input) (strays []Kustomization, err error) {
	added, err := in.added()
	read, files := filesRead(in.project), in.project.Today.Files
	if !slices.ContainsFunc(added, func(name string) bool { return isKustomization(name) && !read[name] }) {
		return nil, err
	}
	users, declared := Users(files, in.kustomizations()), map[string]bool{}
	for _, c := range in.compared.Clusters {
		for _, overlay := range c.Current {
			declared[KustomizationOf(files, overlay.Path)] = true
		}
	}
	for _, k := range in.kustomizations() {
		_, isAdded := slices.BinarySearch(added, k.File)
		switch {
		case !isAdded, read[k.File], declared[k.File], len(users[k.File]) > 0, isDeclared(in.project.Today.Config, k.Dir):
		case kustomization.Read(k.Text).Kind == types.ComponentKind:
		case KustomizationOf(in.compared.Main.Files, k.Dir) != "": // only the file's name is new
		case !inOtherProject(in, k.Dir):
			strays = append(strays, k)
		}
	}
	return strays, err
}

func inOtherProject(in input, dir string) bool {
	for ; dir != "."; dir = path.Dir(dir) {
		if _, err := in.project.Today.Files.Stat(path.Join(dir, config.File)); err == nil {
			return true
		}
	}
	return false
}

// declaredAlike finds a declared overlay whose directory has the same name as another.
func declaredAlike(chosen selection.Selection, dir string) (overlay, cluster string) {
	if path.Base(dir) == "base" {
		return "", "" // that name says nothing of a cluster
	}
	for _, c := range chosen.Clusters {
		for _, declared := range c.Current {
			if c.Origin == selection.Declared && declared.Folder != "" && path.Base(declared.Path) == path.Base(dir) {
				return declared.Path, c.Name
			}
		}
	}
	return "", ""
}

// unbuiltPaths lists, as globs from the top of the repository, what is named by the
// owners that are only in context or were not followed in full.
func unbuiltPaths(clusters []load.Cluster) (patterns []string, err error) {
	for _, c := range clusters {
		owners, err := load.Objects(c.Context)
		if err != nil {
			return nil, err
		}
		units := load.ByName(c.Units)
		for _, obstacle := range c.Obstacles {
			if obstacle.Kind == inventory.Unseen || obstacle.Kind == inventory.BuildFailed {
				objects, _ := units[obstacle.Unit].Content.Objects() // the walk has decoded them
				owners = append(owners, objects[obstacle.Index])
			}
		}
		for _, owner := range owners {
			patterns = append(patterns, pathsNamedBy(owner)...)
		}
	}
	return patterns, nil
}

var (
	pathValue   = lazyregexp.New(`"path":\s*("(?:[^"\\]|\\.)*")`)
	placeholder = lazyregexp.New(`\{\{.*?\}\}|\$\{.*?\}`)
)

// pathsNamedBy takes every path in an owner: a source's, a template's or a generator's.
func pathsNamedBy(owner manifest.Object) (patterns []string) {
	isFlux := owner.Group == "kustomize.toolkit.fluxcd.io"
	if !isFlux && (owner.Group != "argoproj.io" || !strings.HasPrefix(owner.Kind, "Application")) {
		return nil
	}
	for _, match := range pathValue().FindAllSubmatch(owner.JSON, -1) {
		var text string
		_ = json.Unmarshal(match[1], &text) // it is a string of valid JSON
		pattern := strings.TrimPrefix(path.Clean("/"+placeholder().ReplaceAllString(text, "*")), "/")
		if strings.Trim(pattern, "*/") == "" {
			continue // it would name everything
		}
		// Flux also takes the kustomizations below a plain directory.
		if patterns = append(patterns, pattern); isFlux {
			patterns = append(patterns, pattern+"/**")
		}
	}
	return patterns
}
