package check

import (
	"cmp"
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// An Undecided says that a rule lacked a fact to judge an object.
type Undecided struct {
	Rule    string
	Fact    string // such as "computeZones"
	Overlay string
	Object  manifest.ID
	Path    manifest.Path // set if it is one reference that leads out of sight
}

// An Unseen is an object that deploys manifests which the rules cannot see.
type Unseen struct {
	Overlay string
	Object  manifest.ID
	Reason  string // empty for a kind that is never followed
	Help    string
	Remote  string // the entry of `remote` that would show them
}

// A Schemaless is an object of a kind that no CRD, schema or Go type in sight describes.
type Schemaless struct {
	Overlay string
	Object  manifest.ID
}

// A Result is what the rules made of one cluster.
type Result struct {
	Findings   []Finding
	Undecided  []Undecided
	Unseen     []Unseen
	Schemaless []Schemaless
	Workloads  map[string]int // by unit: workloads and operator resources that were judged
}

// Merge joins results. Its lists are sorted, and say nothing twice.
func Merge(results ...Result) Result {
	all := Result{Workloads: map[string]int{}}
	for _, result := range results {
		all.Findings = append(all.Findings, result.Findings...)
		all.Undecided = append(all.Undecided, result.Undecided...)
		all.Unseen = append(all.Unseen, result.Unseen...)
		all.Schemaless = append(all.Schemaless, result.Schemaless...)
		for unit, count := range result.Workloads {
			all.Workloads[unit] += count
		}
	}
	all.Findings = sortedSet(all.Findings, compareFindings)
	all.Undecided = sortedSet(all.Undecided, func(a, b Undecided) int {
		return cmp.Or(cmp.Compare(a.Overlay, b.Overlay), a.Object.Compare(b.Object),
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Fact, b.Fact), cmp.Compare(a.Path.String(), b.Path.String()))
	})
	all.Unseen = sortedSet(all.Unseen, func(a, b Unseen) int {
		return cmp.Or(cmp.Compare(a.Overlay, b.Overlay), a.Object.Compare(b.Object), cmp.Compare(a.Reason, b.Reason))
	})
	all.Schemaless = sortedSet(all.Schemaless, func(a, b Schemaless) int {
		return cmp.Or(cmp.Compare(a.Overlay, b.Overlay), a.Object.Compare(b.Object))
	})
	return all
}

func compareFindings(a, b Finding) int {
	if order := cmp.Or(cmp.Compare(a.Overlay, b.Overlay), a.Object.Compare(b.Object), cmp.Compare(a.Rule, b.Rule)); order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(a.Path.String(), b.Path.String()),
		cmp.Compare(a.Message, b.Message),
		cmp.Compare(a.Level, b.Level),
		cmp.Compare(a.Container, b.Container),
		falseFirst(a.Removed, b.Removed),
		falseFirst(a.Change, b.Change),
		cmp.Compare(a.Index, b.Index),
	)
}

func sortedSet[T any](list []T, compare func(a, b T) int) []T {
	slices.SortStableFunc(list, compare)
	return slices.CompactFunc(list, func(a, b T) bool { return compare(a, b) == 0 })
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
