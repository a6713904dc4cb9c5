package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	anchored "github.com/rogpeppe/go-internal/diff"

	"github.com/ensemblectl/ensemblectl/internal/phrase"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A diff is what a change does, ready to print: masked, and most dangerous first.
type diff struct {
	report   *Report
	versions []versionLine
	entries  []*diffEntry
	sections [][]*diffEntry // the same entries, by the clusters that they are on; those most at risk are first
}

// A diffEntry is one object that changes, or that stays and has an error; or a
// list of objects that need no lines.
type diffEntry struct {
	object             manifest.ID // on the first of the clusters; zero in a list
	clusters, overlays []string
	action             Action // empty if the object stays as it is
	findings           []Finding
	waived             []Finding
	severity           int

	lines     []string // a unified diff, escaped, without file headers
	fields    []string // the fields that those lines change
	generated bool     // Kustomize has renamed it for its new content
	unseen    bool     // it deployed objects that the diff lacks
	folded    []string // the sorts of edit that the lines leave out
	listed    []manifest.ID
}

type diffKey struct {
	cluster, overlay string
	object           manifest.ID
}

func newEntry(at diffKey, action Action) *diffEntry {
	return &diffEntry{object: at.object, clusters: []string{at.cluster}, overlays: []string{at.overlay}, action: action, severity: harmless}
}

// newDiff folds and joins what it can, unless the diff is to be full.
func newDiff(r *Report, changes []Change, full bool) (*diff, error) {
	objects := slices.Clone(r.Secrets)
	for _, change := range changes {
		objects = append(objects, change.Before, change.After)
	}
	secrets := secret.NewValues(objects, r.SecretTexts)
	d := &diff{report: without(secrets, r)}

	var renamed renames
	if !full {
		changes, renamed = pairGenerated(changes)
	}
	byKey := map[diffKey]*diffEntry{}
	for _, change := range changes {
		entry := newEntry(diffKey{change.Cluster, change.Overlay, cmp.Or(change.After.ID, change.Before.ID)}, change.Action)
		entry.unseen = change.Unseen
		entry.generated = change.Action == Changed && change.Before.Name != change.After.Name
		for _, side := range []manifest.Object{change.Before, change.After} {
			byKey[diffKey{change.Cluster, change.Overlay, cmp.Or(side.ID, entry.object)}] = entry
		}
		d.entries = append(d.entries, entry)
	}
	d.attachFindings(byKey)

	var versions versionLedger
	for i, change := range changes {
		entry := d.entries[i]
		before, after, err := maskedSides(change, secrets)
		if err == nil {
			versions.add(change, before, after)
			err = entry.compare(before, after, renamed[unitKey{change.Cluster, change.Overlay}], full)
		}
		if err != nil {
			return nil, fmt.Errorf("compare %s in %s: %w", entry.object, change.Overlay, err)
		}
	}
	d.versions = versions.lines(r.Inflated)

	slices.SortStableFunc(d.entries, compareEntries)
	if !full {
		d.entries = listPlain(joinClusters(d.entries))
		slices.SortStableFunc(d.entries, compareEntries)
	}
	d.sections = groupBy(d.entries, (*diffEntry).section)
	return d, nil
}

func compareEntries(a, b *diffEntry) int {
	return cmp.Or(
		cmp.Compare(a.severity, b.severity),
		cmp.Compare(len(b.clusters), len(a.clusters)),
		slices.Compare(a.clusters, b.clusters),
		cmp.Compare(a.rank(), b.rank()),
		slices.Compare(a.overlays, b.overlays),
		a.object.Compare(b.object),
	)
}

// rank puts removals first, and last what needs no reading.
func (e *diffEntry) rank() int {
	order := []Action{Removed, Changed, Added, ""}
	if e.action == Changed && len(e.listed) > 0 {
		return len(order)
	}
	return slices.Index(order, e.action)
}

func (e *diffEntry) section() string {
	return fmt.Sprintf("%q", e.clusters)
}

// compare gives the entry its lines. Any edit may be what makes a change dangerous, so none of those is folded.
func (e *diffEntry) compare(before, after tree, renamed map[string]string, full bool) (err error) {
	if e.action == Changed && !full {
		edits := folder{renamed: renamed, keepAll: e.severity <= riskyChange}
		if e.generated && !edits.keepAll {
			at(before, "metadata")["name"] = e.object.Name
		}
		edits.walk(before, after, "")
		e.fields, e.folded = edits.fields, distinct(edits.folded, strings.TrimSpace)
	}
	e.lines, err = diffLines(before, after)
	return err
}

func (d *diff) attachFindings(byKey map[diffKey]*diffEntry) {
	for _, f := range d.report.Findings {
		key := diffKey{f.Cluster, f.Overlay, f.Object}
		if byKey[key] == nil {
			if f.Level != check.Error && !f.Change && !d.report.Strict {
				continue
			}
			if byKey[key] = newEntry(key, ""); f.Removed { // from a unit that the diff does not cover
				byKey[key].action = Removed
			}
			d.entries = append(d.entries, byKey[key])
		}
		entry := byKey[key]
		entry.findings = append(entry.findings, f)
		entry.severity = min(entry.severity, severity(f))
		if f.Change {
			entry.severity = min(entry.severity, riskyChange)
		}
	}
	// A waived change is no less dangerous, and the reviewer is the last to see it.
	for _, f := range d.report.Waived {
		if entry := byKey[diffKey{f.Cluster, f.Overlay, f.Object}]; entry != nil && f.Change {
			entry.waived = append(entry.waived, f)
			entry.severity = min(entry.severity, riskyChange)
		}
	}
}

func diffLines(old, current tree) ([]string, error) {
	before, err := printYAML(old)
	after, afterErr := printYAML(current)
	if err := cmp.Or(err, afterErr); err != nil || before == after {
		return nil, err
	}
	unified, err := udiff.ToUnified("before", "after", before, udiff.Lines(before, after), udiff.DefaultContextLines)
	if err != nil {
		return nil, err
	}
	// udiff is minimal until some dozens of edits, and then replaces all that lies
	// between them. A diff anchored on unique lines has no such limit.
	lines, other := hunks(unified), hunks(string(anchored.Diff("before", []byte(before), "after", []byte(after))))
	if len(other) < len(lines) {
		lines = other
	}
	return convert(lines, visible), nil
}

// hunks returns a unified diff's lines after its file headers.
func hunks(unified string) []string {
	_, body, _ := strings.Cut(unified, "\n+++ after\n")
	return strings.Split(strings.TrimSuffix(body, "\n"), "\n")
}

func (e *diffEntry) verb() string {
	return cmp.Or(string(e.action), "unchanged")
}

// name is empty for findings that have no object; quote escapes users' text.
func (e *diffEntry) name(quote func(string) string) string {
	switch {
	case len(e.listed) > 0:
		return phrase.Count(len(e.listed), "object")
	case objectName(e.object) == "":
		return ""
	}
	return quote(e.object.String())
}

func (e *diffEntry) clusterNoun() string {
	if len(e.clusters) > 1 {
		return "Clusters"
	}
	return "Cluster"
}

// remark says what the entry's lines leave out.
func (e *diffEntry) remark() string {
	var parts []string
	if e.unseen {
		parts = append(parts, "the objects deployed from there were not seen, and are not listed")
	}
	if e.generated {
		parts = append(parts, "renamed for its content")
	}
	switch folded := strings.Join(e.folded, ", "); {
	case folded == "":
	case len(e.lines) == 0:
		parts = append(parts, "only "+folded)
	default:
		parts = append(parts, "also "+folded)
	}
	return strings.Join(parts, "; ")
}

// objects is how many objects the entry stands for on each of its clusters.
func (e *diffEntry) objects() int {
	return max(len(e.listed), 1)
}

func entryActions(entries []*diffEntry) string {
	var actions []Action
	for _, e := range entries {
		actions = append(actions, slices.Repeat([]Action{e.action}, e.objects())...)
	}
	return cmp.Or(countActions(actions, func(a Action) Action { return a }), "no object changes")
}

// summary gives "1 added, 2 changed on 2 clusters; 1 error."
func (d *diff) summary() string {
	changed := map[string]bool{}
	for _, e := range d.entries {
		for _, cluster := range e.clusters {
			if e.action != "" {
				changed[cluster] = true
			}
		}
	}
	text := "No object changes"
	if len(changed) > 0 {
		text = entryActions(d.entries) + " on " + phrase.Count(len(changed), "cluster")
	}
	return join("; ", text, tally(d.report)) + "."
}
