package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A group holds findings that say the same of the same source line, as when
// many overlays share a base. It is never empty.
type group []Finding

// groupFindings returns the groups with errors first.
func groupFindings(findings []Finding) []group {
	type key struct {
		rule, message, help, madeBy, kind, name string
		level                                   check.Level
		location                                manifest.Location
	}
	var groups []group
	for _, g := range groupBy(findings, func(f Finding) key {
		k := key{rule: f.Rule, message: f.Message, help: f.Help, madeBy: f.madeBy(), level: f.Level, location: f.Location}
		// No object that is at risk, or that has no line of its own, may hide in "and 5 more".
		if f.Change || f.Location.Line == 0 {
			k.kind, k.name = f.Object.Kind, f.Object.Name
		}
		return k
	}) {
		groups = append(groups, g)
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(severity(a[0]), severity(b[0])) })
	return groups
}

// byRemoval joins the groups that say the same of one removed object, as all that is in a Namespace does.
func byRemoval(groups []group) [][]group {
	type key struct {
		rule, message string
		level         check.Level
		removed       manifest.ID
		alone         *Finding
	}
	return groupBy(groups, func(g group) key {
		if f := g[0]; f.Related != nil && f.Related.Removed && !f.Removed {
			return key{rule: f.Rule, message: f.Message, level: f.Level, removed: f.Related.Object}
		}
		return key{alone: &g[0]}
	})
}

// The order in which findings, and the objects of a diff, are shown.
const (
	changeError = iota
	riskyChange // found by comparing with the baseline, but waived or a warning
	otherError
	warning
	harmless
)

func severity(f Finding) int {
	switch {
	case f.Level != check.Error:
		return warning
	case f.Change:
		return changeError
	}
	return otherError
}

// places describes where the findings are: a line for each object and overlay.
func (g group) places() []string {
	const shown = 4
	type key struct {
		object             manifest.ID
		container, overlay string
	}
	var lines []string
	all := groupBy(g, func(f Finding) key { return key{f.Object, f.Container, f.Overlay} })
	for i, same := range all {
		if i == shown && len(all) > shown+1 {
			rest := clusterList(clustersOf(slices.Concat(all[i:]...)))
			return append(lines, join(", ", fmt.Sprintf("%d more", len(all)-i), rest)+" (--format json lists them)")
		}
		f := same[0]
		object := objectName(f.Object)
		if f.Object == (manifest.ID{Kind: FileKind, Name: f.Location.File}) && f.Overlay != "" {
			object = "" // the location says as much
		}
		if f.Container != "" {
			object += " (container " + f.Container + ")"
		}
		if line := join(", ", object, overlayName(f.Overlay), clusterList(clustersOf(same))); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// madeBy names a chart's template, and the value that it used.
func (f Finding) madeBy() string {
	if f.Value == "" {
		return f.Template
	}
	return f.Template + ", from the value " + f.Value
}

func clustersOf(findings []Finding) []string {
	return distinct(findings, func(f Finding) string { return f.Cluster })
}
