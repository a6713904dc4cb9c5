package report

import (
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/phrase"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// clusterList gives "cluster prod" or "clusters dev, prod", and nothing for no names.
func clusterList(names []string) string {
	switch len(names) {
	case 0:
		return ""
	case 1:
		return "cluster " + names[0]
	}
	return "clusters " + phrase.Some(names)
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// groupBy splits items by a key, in order of first appearance.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	places := map[K]int{}
	for _, item := range items {
		k := key(item)
		place, ok := places[k]
		if !ok {
			place, places[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[place] = append(groups[place], item)
	}
	return groups
}

// distinct returns the items' names, sorted, without repeats or empty ones.
func distinct[T any](items []T, name func(T) string) []string {
	var names []string
	for _, item := range items {
		if n := name(item); n != "" {
			names = append(names, n)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// objectName is empty for a finding that has no object.
func objectName(id manifest.ID) string {
	if id == (manifest.ID{}) {
		return ""
	}
	return id.String()
}

// overlayName keeps an overlay at the root from reading as a full stop.
func overlayName(overlay string) string {
	if overlay == "." {
		return "./"
	}
	return overlay
}

// counts holds the numbers of distinct faults: one line of a base is one, on however many clusters.
type counts struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Waived   int `json:"waived"`
}

func countFaults(r *Report) counts {
	n := counts{Waived: len(groupFindings(r.Waived))}
	for _, g := range groupFindings(r.Findings) {
		if g[0].Level == check.Error {
			n.Errors++
		} else {
			n.Warnings++
		}
	}
	return n
}

// tally gives "1 error, 2 warnings", and nothing for no findings.
func tally(r *Report) string {
	n := countFaults(r)
	var parts []string
	if n.Errors > 0 {
		parts = append(parts, phrase.Count(n.Errors, "error"))
	}
	if n.Warnings > 0 {
		parts = append(parts, phrase.Count(n.Warnings, "warning"))
	}
	if n.Errors == 0 && r.Blocked() {
		return parts[0] + " (failing under --strict)"
	}
	return strings.Join(parts, ", ")
}
