package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ensemblectl/ensemblectl/internal/phrase"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// The IDs under which CI formats report the rendered tree.
const (
	staleOutput    = "stale-output"
	orphanedOutput = "orphaned-output"
)

// ownRules describes the findings that come from no policy.
var ownRules = []check.Rule{
	{ID: staleOutput, Level: check.Error, Title: "The rendered tree differs from the build", Help: "Render again and commit the result."},
	{ID: orphanedOutput, Level: check.Error, Title: "A rendered folder has no overlay", Help: "Restore the overlay, or render with --prune to delete its objects."},
	{ID: UnusedWaiver, Level: check.Warning, Title: "A waiver excuses nothing", Help: "Remove the waiver from ensemble.yaml."},
	{ID: ExpiredWaiver, Level: check.Warning, Title: "A waiver has expired", Help: "Repair what the waiver excused, or give it a later date."},
}

// annotations returns the findings and, so that a failing run is never an
// empty report, one more for each output folder that is out of date.
func annotations(r *Report, style Style) []Finding {
	findings := slices.Clone(r.Findings)
	o := r.Output
	if !o.outOfDate() {
		return findings
	}
	help := "run: " + strings.Join(o.commands(style), " && ")
	add := func(rule, folder, file, message string) {
		findings = append(findings, Finding{
			Finding:  check.Finding{Rule: rule, Level: check.Error, Overlay: folder, Message: message, Help: help},
			Location: manifest.Location{File: file},
		})
	}
	for _, files := range groupBy(o.stale(), func(f FileChange) string { return path.Dir(f.Path) }) {
		// A host can show only a file that exists.
		shown := files[max(0, slices.IndexFunc(files, func(f FileChange) bool { return f.Action != Added }))]
		names := convert(files, func(f FileChange) string { return path.Base(f.Path) + " (" + staleness[f.Action] + ")" })
		add(staleOutput, path.Dir(shown.Path), shown.Path, "what would be deployed is not what the sources build: "+phrase.Some(names))
	}
	for _, orphan := range o.Orphans {
		add(orphanedOutput, orphan, orphan, "this folder would stay deployed, though no overlay renders it; pruning it deletes its objects")
	}
	return findings
}

// describe returns escaped lines for a host that shows the source line itself.
func (g group) describe() []string {
	lines := []string{visible(g[0].Message)}
	for _, place := range g.places() {
		lines = append(lines, "in: "+visible(place))
	}
	if g[0].Template != "" {
		lines = append(lines, "template: "+visible(g[0].madeBy()))
	}
	if see := g[0].see(Style{}); see != "" {
		lines = append(lines, "see: "+visible(see))
	}
	if g[0].Help != "" {
		lines = append(lines, "help: "+visible(g[0].Help))
	}
	return lines
}

// A span is a finding's place as CI hosts want it: never without a file or a line.
type span struct {
	file                    string // from the top of the repository
	line, column, endColumn int    // endColumn is exclusive
}

func spanOf(f Finding, gitPrefix string) span {
	_, token, _ := splitExcerpt(f)
	column := max(f.Location.Column, 1)
	return span{
		file:      under(gitPrefix, cmp.Or(f.Location.File, "ensemble.yaml")),
		line:      max(f.Location.Line, 1),
		column:    column,
		endColumn: column + max(utf8.RuneCountInString(token), 1),
	}
}

// fingerprints counts the findings seen with each identity, since hosts merge
// findings that share a fingerprint.
type fingerprints map[string]int

// next identifies a finding by what it is about. Lines, list indexes and
// wording are left out, so that it survives edits around it.
func (seen fingerprints) next(f Finding) string {
	parts := []string{f.Rule, f.Cluster, f.Overlay, f.Object.Group, f.Object.Kind, f.Object.Namespace, f.Object.Name, f.Container}
	for _, step := range f.Path {
		parts = append(parts, step.Key)
	}
	if f.Rule == UnusedWaiver || f.Rule == ExpiredWaiver {
		parts = append(parts, f.Message) // nothing else says which waiver
	}
	identity := fmt.Sprintf("%q", parts)
	seen[identity]++
	sum := sha256.Sum256(fmt.Appendf(nil, "%s%d", identity, seen[identity]))
	return hex.EncodeToString(sum[:16])
}
