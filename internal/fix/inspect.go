package fix

import (
	"context"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/report"
)

// An inspection is one lint, and the units that it saw.
type inspection struct {
	shown *report.Report
	// byDirectory has the same findings in the same order, but calls a followed
	// unit by the directory that its patches would go into, if it has one.
	byDirectory *report.Report
	clusters    []load.Cluster
	units       map[unitID]*load.Unit
}

type unitID struct{ cluster, name string }

func inspect(ctx context.Context, opts gate.Options) (seen inspection, err error) {
	if seen.shown, seen.clusters, err = gate.Inspect(ctx, opts); err != nil {
		return seen, err
	}
	seen.units = map[unitID]*load.Unit{}
	for _, c := range seen.clusters {
		for i, unit := range c.Units {
			seen.units[unitID{c.Chosen.Name, unit.Name}] = &c.Units[i]
		}
	}
	rename := func(findings []report.Finding) []report.Finding {
		findings = slices.Clone(findings)
		for i, f := range findings {
			if unit := seen.units[unitID{f.Cluster, f.Overlay}]; unit != nil {
				findings[i].Overlay = directoryOf(unit)
			}
		}
		return findings
	}
	seen.byDirectory = new(*seen.shown)
	seen.byDirectory.Findings, seen.byDirectory.Waived = rename(seen.shown.Findings), rename(seen.shown.Waived)
	return seen, nil
}

// An offer is a finding that may be repaired, and its unit, which is nil for plain files.
type offer struct {
	report.Finding
	unit *load.Unit
}

// named returns some of the findings in what the run is about.
func (seen inspection) named(keep func(report.Finding) bool) (offers []offer) {
	for i, f := range seen.shown.Findings {
		unit := seen.units[unitID{f.Cluster, f.Overlay}]
		if keep(f) && (unit == nil || unit.Named) {
			offers = append(offers, offer{seen.byDirectory.Findings[i], unit})
		}
	}
	return offers
}

// isFollowed reports whether a unit is built in its controller's way, and not as an overlay.
func isFollowed(unit *load.Unit) bool {
	return unit != nil && unit.Name != load.PlainUnit && unit.Folder == ""
}

func directoryOf(unit *load.Unit) string {
	if isFollowed(unit) && whyElsewhere(unit) == "" {
		return unit.Content.Builds[0].Recipe.Path
	}
	return unit.Name
}

// whyElsewhere says why a followed unit is not one directory of this repository, or returns "".
func whyElsewhere(unit *load.Unit) string {
	switch builds := unit.Content.Builds; {
	case unit.Chart:
		return "it comes from a chart; set the field in the release's values"
	case len(builds) == 0:
		return "its owner generates it; edit the owner"
	case len(builds) > 1:
		return "its owner has several sources; edit the one that holds it"
	case !builds[0].Recipe.IsLocalDirectory():
		return "it comes from another repository or revision; edit it there, or patch it in its owner"
	case builds[0].Recipe.RenderedFrom != "", builds[0].Recipe.Files != nil:
		return "its owner reads plain files, which no patch reaches; edit their source"
	}
	return ""
}
