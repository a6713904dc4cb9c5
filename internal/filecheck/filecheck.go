// Package filecheck holds the rules about source files, whose mistakes leave no
// trace in the built objects.
//
// Their findings are on a file, which reports and waivers take for an object of
// the kind File. No cache holds them, since they depend on more than one cluster.
package filecheck

import (
	"context"
	"embed"
	"slices"
	"sync"

	"github.com/ensemblectl/ensemblectl/internal/baseline"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// pages holds each rule's about.md and examples.
//
//go:embed rules
var pages embed.FS

// A rule's findings have their Location, unless they are on an object after all.
type rule struct {
	check.Rule
	find func(context.Context, input) (Result, error)
}

var rules = []rule{
	{imageAutomation, findIdleMarkers},
	{overwritingPatch, findOverwrites},
	{undeclaredOverlay, findUndeclared},
	{unlistedFile, findUnlisted},
	{unusedPatch, findUnused},
}

// input is what every rule is given. Its functions do their work once, when they are first called.
type input struct {
	project  *project.Project
	compared baseline.Comparison
	clusters []load.Cluster // those that are linted

	added          func() ([]string, error)
	kustomizations func() []Kustomization
}

// A Result is what the rules found, before levels and waivers.
type Result struct {
	Findings []Finding
	Notes    []string
}

// A Finding has the unit that it is in, if it is in one.
type Finding struct {
	report.Finding
	Unit *load.Unit
}

// Rules lists the rules, with their pages.
var Rules = sync.OnceValue(func() (all []check.Rule) {
	for _, r := range rules {
		r.Page = check.BuiltInPage(pages, r.Rule, nil)
		all = append(all, r.Rule)
	}
	return all
})

// Has reports whether a rule is one of this package's. Those judge only the units that a run is about.
func Has(id string) bool {
	return slices.ContainsFunc(rules, func(r rule) bool { return r.ID == id })
}

// Run applies the rules whose IDs are not in skip.
func Run(ctx context.Context, p *project.Project, compared baseline.Comparison, clusters []load.Cluster, skip []string) (all Result, err error) {
	if compared.Request.OneOverlay {
		return all, nil // one application's deployment shows too little of the repository
	}
	in := input{
		project: p, compared: compared, clusters: clusters,
		added:          sync.OnceValues(func() ([]string, error) { return addedFiles(ctx, p, compared.Main) }),
		kustomizations: sync.OnceValue(func() []Kustomization { return Kustomizations(p.Today.Files, p.Today.Config.Output) }),
	}
	for _, r := range rules {
		if slices.Contains(skip, r.ID) {
			continue
		}
		found, err := r.find(ctx, in)
		if err != nil {
			return Result{}, err
		}
		all.Findings, all.Notes = append(all.Findings, found.Findings...), append(all.Notes, found.Notes...)
	}
	return all, nil
}

// A use is one unit on one cluster. The zero value stands for none.
type use struct {
	cluster string
	unit    *load.Unit
}

// eachNamedBuild visits the builds from this repository's files that the run is about.
func (in input) eachNamedBuild(visit func(use, *project.Build)) {
	for _, c := range in.clusters {
		for i, unit := range c.Units {
			for _, built := range unit.Content.Builds {
				if unit.Named && built.Recipe.IsLocalDirectory() {
					visit(use{c.Chosen.Name, &c.Units[i]}, built)
				}
			}
		}
	}
}

// findingAt starts a rule's finding on a file, or on one of its lines. It still needs a message.
func findingAt(r check.Rule, by use, at manifest.Location) Finding {
	f := check.Finding{Rule: r.ID, Level: r.Level, Help: r.Help, Object: manifest.ID{Kind: report.FileKind, Name: at.File}}
	if by.unit != nil {
		f.Overlay = by.unit.Name
	}
	return Finding{report.Finding{Finding: f, Cluster: by.cluster, Location: at}, by.unit}
}
