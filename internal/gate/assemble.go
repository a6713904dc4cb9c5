package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ensemblectl/ensemblectl/internal/baseline"
	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/filecheck"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/locate"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/internal/waiver"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// A finding is a report's finding, with the unit that it is in.
type finding struct {
	report.Finding
	unit        *load.Unit
	relatedUnit *load.Unit
	waived      bool
	distro      string
}

// addChart says how a chart made the field. Kustomize tells a chart nothing of the cluster.
func (f *finding) addChart(chart recipe.InChart) {
	f.Template, f.Value = chart.Template, chart.Value
	if f.unit.Chart && f.Template != "" {
		f.Repair, f.Help = nil, strings.ReplaceAll(f.Help, " in this overlay", " through the release's values")
	}
	if chart.API != "" && (f.distro == "openshift" || !strings.Contains(chart.API, ".openshift.io/")) {
		f.Help = fmt.Sprintf("the chart writes this differently where %s is served: if it is, add `apiVersions: [%[1]s]` to its helmCharts entry; or else %s", chart.API, f.Help)
	}
}

// assemble turns the clusters' verdicts into a report.
func (c checker) assemble(ctx context.Context, compared baseline.Comparison, verdicts []verdict, inFiles filecheck.Result) (*report.Report, error) {
	result := cover(compared.Selection, verdicts, c.rules)
	result.Rules, result.Strict, result.GitPrefix = c.rules.list, c.strict, c.project.Root.GitPrefix()

	ledger := waiver.NewLedger(c.project.Today.Config.Waivers, time.Now(), compared.Request.OneOverlay)
	var shown []finding
	for _, v := range verdicts {
		shown = append(shown, findingsToShow(compared.Selection, v, c.rules, ledger)...)
	}
	shown = append(shown, fileFindings(inFiles, c.rules, ledger)...)
	queries := make([]locate.Query, len(shown))
	for i, f := range shown {
		queries[i] = locate.Query{Finding: f.Finding.Finding, Unit: f.unit, Known: f.Location}
	}
	places, err := locate.Find(ctx, c.project, slices.Concat(queries, relatedQueries(shown)))
	if err != nil {
		return nil, err
	}
	hidden, err := secretsNear(ctx, c.project, verdicts, queries, places.Locations[:len(shown)])
	if err != nil {
		return nil, err
	}
	hidden.addTo(result)
	related := places.Locations[len(shown):]
	for i, f := range shown {
		f.addChart(places.Charts[i])
		if f.Related != nil {
			f.RelatedAt, related = related[0], related[1:]
		}
		if f.Location = places.Locations[i]; f.waived {
			result.Waived = append(result.Waived, f.Finding)
			continue
		}
		if !hidden.covers(f.Object, f.Location.File) {
			f.Excerpt = places.Excerpt(f.Location)
		}
		if f.Object.Kind == report.FileKind && secret.MayBeInPatch(f.Excerpt) {
			f.Excerpt = ""
		}
		result.Findings = append(result.Findings, f.Finding)
	}

	onWaivers, notes := ledger.Review(c.rules.isOff, func(w config.Waiver) waiver.Reach { return reach(compared, w) }, c.strict)
	result.Findings = append(result.Findings, onWaivers...)
	result.Notes = slices.Concat(result.Notes, inFiles.Notes, places.Notes, notes)
	result.Sort()
	return result, nil
}

// relatedQueries asks for the related places of those findings that have one, in order.
func relatedQueries(findings []finding) (queries []locate.Query) {
	for _, f := range findings {
		if r := f.Related; r != nil {
			at := check.Finding{Overlay: r.Overlay, Object: r.Object, Index: r.Index, Path: r.Path, Removed: r.Removed}
			queries = append(queries, locate.Query{Finding: at, Unit: f.relatedUnit})
		}
	}
	return queries
}

// findingsToShow applies levels and waivers to one cluster's findings.
func findingsToShow(chosen selection.Selection, v verdict, rules ruleSet, ledger *waiver.Ledger) (shown []finding) {
	current, previous := load.ByName(v.cluster.Units), load.ByName(v.cluster.Previous)
	all := make([]finding, len(v.Findings))
	for i, found := range v.Findings {
		f := finding{Finding: report.Finding{Finding: found, Cluster: v.cluster.Chosen.Name}, unit: current[found.Overlay], distro: v.cluster.Chosen.Distro}
		if found.Removed {
			f.unit = previous[found.Overlay]
		}
		if related := found.Related; related != nil {
			if f.relatedUnit = current[related.Overlay]; related.Removed {
				f.relatedUnit = previous[related.Overlay]
			}
		}
		if f.unit.Name == load.PlainUnit {
			plain, _ := f.unit.Content.Load() // they were parsed as they were read
			f.Overlay = plain.Origins[f.Index].File.Arg
		}
		f.Level = cmp.Or(rules.levels[f.Rule], f.Level)
		f.LandsIn = cmp.Or(f.Object.Namespace, f.unit.Namespace)
		f.Sibling = !answersFor(chosen, current, previous, found.Overlay)
		all[i] = f
	}
	for _, f := range excuse(all, ledger, v.cluster.Baseline.Spent) {
		// A print is one application's deployment, so a sibling's error does not block it.
		blocksCluster := f.Level == check.Error && !f.waived && !chosen.Request.OneOverlay
		if blocksCluster || !f.Sibling {
			shown = append(shown, f)
		}
	}
	return shown
}

// fileFindings applies levels and waivers to the findings on source files.
func fileFindings(inFiles filecheck.Result, rules ruleSet, ledger *waiver.Ledger) (all []finding) {
	for _, found := range inFiles.Findings {
		f := finding{Finding: found.Finding, unit: cmp.Or(found.Unit, &load.Unit{Content: project.Given(nil)})}
		f.Level, f.LandsIn = cmp.Or(rules.levels[f.Rule], f.Level), cmp.Or(f.Object.Namespace, f.unit.Namespace)
		all = append(all, f)
	}
	return excuse(all, ledger, func(config.Waiver) bool { return false })
}

// excuse marks the findings that are waived.
func excuse(all []finding, ledger *waiver.Ledger, spent func(config.Waiver) bool) []finding {
	claims := make([]waiver.Claim, len(all))
	for i, f := range all {
		claims[i] = waiver.Claim{Subject: f.Subject(), Change: f.Change}
	}
	for i, reason := range ledger.Excuse(claims, spent) {
		all[i].Reason, all[i].waived = reason, reason != ""
	}
	return all
}

// answersFor reports whether a run is about a unit of a cluster. One that the
// change removes belongs to the nearest unit that held an owner of it.
func answersFor(chosen selection.Selection, current, previous map[string]*load.Unit, name string) bool {
	if was := previous[name]; was != nil && was.Named {
		return true
	}
	if unit := current[name]; unit != nil {
		return unit.Named
	}
	return chosen.CoversTree()
}

// reach says how much of what a waiver could excuse the run linted.
func reach(compared baseline.Comparison, w config.Waiver) waiver.Reach {
	linted := compared.Everything && compared.Request.Cluster == ""
	elsewhere := false
	for _, c := range compared.Clusters {
		reached := slices.ContainsFunc(c.Current, func(o selection.Overlay) bool { return w.Reaches(c.Name, o.Path) }) ||
			slices.ContainsFunc(c.Previous, func(o selection.Deployed) bool { return w.Reaches(c.Name, o.Path) }) ||
			c.Linted && len(compared.Plain) > 0 && w.Reaches(c.Name, load.PlainUnit)
		linted = linted || reached && c.Linted
		elsewhere = elsewhere || reached && !c.Linted && c.Origin == selection.Declared
	}
	switch {
	case !linted:
		return waiver.None
	case elsewhere || compared.Main == nil || filecheck.Has(w.Rule) && !compared.Everything:
		return waiver.Some
	default:
		return waiver.All
	}
}
