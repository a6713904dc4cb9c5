package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/phrase"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// BaselineFact is what the rules about changes lack where a unit does not build in the baseline.
const BaselineFact = "baseline"

// declaredFacts says where the facts that are keys of a cluster come from.
var declaredFacts = map[string]string{
	"context":         "the cluster's existing objects (snapshot or context in ensemble.yaml)",
	"holdsData":       "to know whether the kind holds data (holdsData in ensemble.yaml)",
	BaselineFact:      "a baseline that builds",
	"controller":      "controller in ensemble.yaml",
	"version":         "version in ensemble.yaml",
	"variables":       "the values of variables",
	"snapshot":        "a snapshot of the cluster",
	"serverSideApply": "upgrade.serverSideApply in its HelmRelease",
	"nodes":           "nodes in ensemble.yaml",
	"computeZones":    "computeZones in ensemble.yaml",
	"volumeZones":     "volumeZones in ensemble.yaml",
}

// notes gives one line to those that say the same of different places, as "place: text".
func notes(r *Report) (lines []string) {
	text := func(note string) string {
		_, after, _ := strings.Cut(note, ": ")
		return cmp.Or(after, note)
	}
	for _, same := range groupBy(r.Notes, text) {
		note := strings.TrimSpace(same[0])
		if others := len(distinct(same, strings.TrimSpace)) - 1; others > 0 {
			note += " (and in " + phrase.Count(others, "more place") + ")"
		}
		lines = append(lines, "note: "+strings.ReplaceAll(Printable(note), "\n", "\n      "))
	}
	return lines
}

// remarks returns escaped lines on what fails nothing but limits a pass.
func remarks(r *Report) []string {
	lines := notes(r)
	for _, same := range groupBy(r.Waived, func(f Finding) [2]string { return [2]string{f.Rule, f.Reason} }) {
		objects := distinct(same, func(f Finding) string { return objectName(f.Object) })
		reason := strings.Join(strings.Fields(same[0].Reason), " ")
		lines = append(lines, visible(fmt.Sprintf("waived[%s]: %s", same[0].Rule, join(": ", phrase.Some(objects), reason))))
	}
	for _, same := range groupBy(r.Undecided, undecidedLine) {
		if len(same[0].Path) > 0 {
			lines = append(lines, visible(referencesOutOfSight(same)))
			continue
		}
		objects := distinct(same, func(u Undecided) string { return cmp.Or(objectName(u.Object), overlayName(u.Overlay)) })
		clusters := distinct(same, func(u Undecided) string { return u.Cluster })
		subject := join(" on ", phrase.Some(objects), clusterList(clusters))
		lines = append(lines, visible(fmt.Sprintf("undecided[%s]: needs %s to judge %s", same[0].Rule, cmp.Or(declaredFacts[same[0].Fact], same[0].Fact), subject)))
	}
	lines = append(lines, unseenLines(r.Unseen)...)
	if objects := r.Checked.Schemaless; len(objects) > 0 {
		kinds := distinct(objects, func(id manifest.ID) string { return id.Kind })
		lines = append(lines, visible(fmt.Sprintf("no schema: %s (%s) had only metadata validated; add CRDs to schemas in ensemble.yaml", phrase.Count(len(objects), "object"), phrase.Some(kinds))))
	}
	return lines
}

// unseenLines gives one line to each reason, and one to all that `remote` lacks.
func unseenLines(all []Unseen) (lines []string) {
	cause := func(u Unseen) [2]string {
		if u.Remote != "" {
			return [2]string{"", "remote"}
		}
		return [2]string{u.Reason, u.Help}
	}
	for _, same := range groupBy(all, cause) {
		why := join("; ", same[0].Reason, same[0].Help)
		if prefixes := distinct(same, func(u Unseen) string { return strconv.Quote(u.Remote) }); len(prefixes) > 1 {
			slices.Sort(prefixes)
			why = "their sources may not be fetched; add those that you trust to ensemble.yaml: `remote: [" + strings.Join(prefixes, ", ") + "]`"
		}
		objects := distinct(same, func(u Unseen) string { return objectName(u.Object) })
		lines = append(lines, visible("unseen: no rule saw the manifests deployed by "+join(": ", phrase.Some(objects), why)))
	}
	return lines
}

// undecidedLine gives each missing fact a line of its own. References are many, so a rule's share one.
func undecidedLine(u Undecided) [2]string {
	if len(u.Path) > 0 {
		return [2]string{u.Rule}
	}
	return [2]string{u.Rule, u.Fact}
}

func referencesOutOfSight(all []Undecided) string {
	saved := 0
	for _, u := range all {
		if u.Fact == "snapshot" {
			saved++
		}
	}
	remedy := fmt.Sprintf("ensemblectl snapshot would decide %d", saved)
	switch saved {
	case 0:
		remedy = "add what exists there to context in ensemble.yaml"
	case len(all):
		remedy = "ensemblectl snapshot would decide that"
	}
	clusters := clusterList(distinct(all, func(u Undecided) string { return u.Cluster }))
	subject := join(" on ", phrase.Count(len(all), "reference")+" to what is not in sight", clusters)
	return fmt.Sprintf("undecided[%s]: %s; %s", all[0].Rule, subject, remedy)
}

// coverage returns escaped lines on what was judged, and against what.
func coverage(r *Report) []string {
	c := r.Checked
	checked := fmt.Sprintf("Checked %s: %s, %s", join(" on ", c.subject(true), clusterList(c.Clusters)), phrase.Count(c.Objects, "object"), phrase.Count(c.Workloads, "workload"))
	if c.Siblings > c.SiblingOverlays {
		checked += ", beside " + phrase.Count(c.Siblings, "other unit")
	} else if c.Siblings > 0 {
		checked += ", beside " + phrase.Count(c.Siblings, "other overlay")
	}
	return []string{visible(checked + "."), baseline(r, visible)}
}

// subject counts the units of each kind. With named, it also names the only one that was declared.
func (c Coverage) subject(named bool) string {
	var parts []string
	add := func(n int, noun string) {
		if n > 0 {
			parts = append(parts, phrase.Count(n, noun))
		}
	}
	add(len(c.Overlays)-c.EntryPoints-c.Plain, "overlay")
	add(c.EntryPoints, "entry point")
	add(c.Plain, "path")
	if named && len(c.Overlays) == 1 && c.Overlays[0] != "." {
		parts[0] += " (" + c.Overlays[0] + ")"
	}
	if add(len(c.Followed), "followed unit"); len(parts) == 0 {
		return "0 overlays"
	}
	last := len(parts) - 1
	return join(" and ", strings.Join(parts[:last], ", "), parts[last])
}

// baseline says what was taken to be deployed; quote escapes users' text.
func baseline(r *Report, quote func(string) string) string {
	const shortHash = 10
	b := r.Baseline
	switch {
	case b.Kind == GitBaseline && b.Commit == "":
		return "Baseline: empty, since nothing is committed yet."
	case b.Kind == GitBaseline && strings.HasPrefix(b.Commit, b.Ref):
		return "Baseline: " + quote(b.Commit[:min(shortHash, len(b.Commit))]) + "."
	case b.Kind == GitBaseline:
		return "Baseline: " + quote(b.Ref) + " at " + quote(b.Commit[:min(shortHash, len(b.Commit))]) + "."
	case b.Kind == DiskBaseline:
		return "Baseline: the rendered tree on disk."
	}
	idle := distinct(r.Rules, func(rule check.Rule) string {
		if !rule.Baseline {
			return ""
		}
		return rule.ID
	})
	if len(idle) == 0 {
		return "Baseline: none."
	}
	return "Baseline: none, so no change was judged by " + quote(strings.Join(idle, ", ")) + "."
}
