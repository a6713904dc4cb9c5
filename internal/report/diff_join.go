package report

import (
	"fmt"
	"slices"
	"strings"
)

// joinClusters makes one entry of those that say the same on several clusters.
func joinClusters(entries []*diffEntry) (joined []*diffEntry) {
	type onCluster struct{ edit, cluster string }
	type key struct {
		edit string
		nth  int // a cluster may have the same edit in several namespaces or overlays
	}
	seen := map[onCluster]int{}
	for _, same := range groupBy(entries, func(e *diffEntry) key {
		at := onCluster{e.edit(), e.clusters[0]}
		seen[at]++
		return key{at.edit, seen[at]}
	}) {
		entry := *same[0]
		entry.clusters = convert(same, func(e *diffEntry) string { return e.clusters[0] })
		entry.overlays = distinct(same, func(e *diffEntry) string { return e.overlays[0] })
		// The heading names only what holds on all of them.
		for _, other := range same {
			if other.object.Namespace != entry.object.Namespace {
				entry.object.Namespace = "*"
			}
			if other.object.Name != entry.object.Name {
				entry.object.Name = withoutHash(other.object).Name + "-*"
			}
		}
		joined = append(joined, &entry)
	}
	return joined
}

// edit identifies what happens to an object, whatever surrounds the changed lines.
func (e *diffEntry) edit() string {
	var out strings.Builder
	id := e.object
	if e.generated {
		id = withoutHash(id)
	}
	fmt.Fprintf(&out, "%q %q %q %q %q %q %t\n", e.action, id.Group, id.Kind, id.Name, e.fields, e.folded, e.unseen)
	for _, f := range slices.Concat(e.findings, e.waived) {
		fmt.Fprintf(&out, "%q %q %q %q %q %v\n", f.Rule, f.Level, f.Message, f.Help, f.Reason, f.Location)
	}
	for _, line := range e.lines {
		if line[0] == '+' || line[0] == '-' {
			out.WriteString(line + "\n")
		}
	}
	return out.String()
}

// listPlain puts into lists the objects whose names say it all: those in which
// every edit was folded, and those that go in bulk. One with a finding stays apart.
func listPlain(entries []*diffEntry) (shown []*diffEntry) {
	const manyRemovals, manyLines = 4, 40
	type key struct {
		action Action
		rest   string
		alone  *diffEntry
	}
	for _, same := range groupBy(entries, func(e *diffEntry) key {
		isFolded := len(e.lines) == 0 && len(e.folded) > 0 && !e.generated
		if len(e.findings)+len(e.waived) > 0 || !isFolded && e.action != Removed {
			return key{alone: e}
		}
		return key{action: e.action, rest: fmt.Sprintf("%q %q %q %t", e.clusters, e.overlays, e.folded, e.unseen)}
	}) {
		first, lines := same[0], 0
		for _, e := range same {
			lines += len(e.lines)
		}
		isRemoval := first.action == Removed && len(first.findings)+len(first.waived) == 0
		if isBulk := isRemoval && (len(same) >= manyRemovals || lines > manyLines); !isBulk && (isRemoval || len(same) == 1) {
			shown = append(shown, same...)
			continue
		}
		list := &diffEntry{clusters: first.clusters, overlays: first.overlays, action: first.action, severity: harmless, folded: first.folded, unseen: first.unseen}
		for _, e := range same {
			list.listed = append(list.listed, e.object)
		}
		shown = append(shown, list)
	}
	return shown
}
