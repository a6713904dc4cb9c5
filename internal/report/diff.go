package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	anchored "github.com/rogpeppe/go-internal/diff"

	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A diff is what a change does, ready to print: masked, and most dangerous first.
type diff struct {
	report   *Report
	entries  []*diffEntry
	clusters [][]*diffEntry // the same entries; the cluster most at risk is first
}

// A diffEntry is one object that changes, or that stays and has an error.
type diffEntry struct {
	diffKey
	action   Action // empty if the object stays as it is
	findings []Finding
	waived   []Finding
	severity int
	lines    []string // a unified diff, escaped, without file headers
}

type diffKey struct {
	cluster, overlay string
	object           manifest.ID
}

func newDiff(r *Report, changes []Change) (*diff, error) {
	objects := slices.Clone(r.Secrets)
	for _, change := range changes {
		objects = append(objects, change.Before, change.After)
	}
	secrets := secret.NewValues(objects, r.SecretTexts)
	d := &diff{report: without(secrets, r)}

	byKey := map[diffKey]*diffEntry{}
	for _, change := range changes {
		id := cmp.Or(change.After.ID, change.Before.ID)
		lines, err := diffLines(change, secrets)
		if err != nil {
			return nil, fmt.Errorf("compare %s in %s: %w", id, change.Overlay, err)
		}
		entry := &diffEntry{diffKey: diffKey{change.Cluster, change.Overlay, id}, action: change.Action, severity: harmless, lines: lines}
		byKey[entry.diffKey] = entry
		d.entries = append(d.entries, entry)
	}
	d.attachFindings(byKey)

	order := []Action{Removed, Changed, Added, ""}
	slices.SortStableFunc(d.entries, func(a, b *diffEntry) int {
		return cmp.Or(
			cmp.Compare(a.severity, b.severity),
			cmp.Compare(a.cluster, b.cluster),
			cmp.Compare(slices.Index(order, a.action), slices.Index(order, b.action)),
			cmp.Compare(a.overlay, b.overlay),
			a.object.Compare(b.object),
		)
	})
	d.clusters = groupBy(d.entries, func(e *diffEntry) string { return e.cluster })
	return d, nil
}

func (d *diff) attachFindings(byKey map[diffKey]*diffEntry) {
	for _, f := range d.report.Findings {
		key := diffKey{f.Cluster, f.Overlay, f.Object}
		if byKey[key] == nil {
			if f.Level != check.Error && !f.Change && !d.report.Strict {
				continue
			}
			byKey[key] = &diffEntry{diffKey: key, severity: harmless}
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

func diffLines(change Change, secrets secret.Values) ([]string, error) {
	before, after, err := maskedYAML(change, secrets)
	if err != nil || before == after {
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

func entryActions(entries []*diffEntry) string {
	return cmp.Or(countActions(entries, func(e *diffEntry) Action { return e.action }), "no object changes")
}

// summary gives "1 added, 2 changed on 2 clusters; 1 error."
func (d *diff) summary() string {
	changed := distinct(d.entries, func(e *diffEntry) string {
		if e.action == "" {
			return ""
		}
		return "cluster " + e.cluster
	})
	text := "No object changes"
	if len(changed) > 0 {
		text = entryActions(d.entries) + " on " + count(len(changed), "cluster")
	}
	return join("; ", text, tally(d.report)) + "."
}
