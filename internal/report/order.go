package report

import (
	"cmp"
	"slices"
)

// Sort puts a report's lists in their order.
func (r *Report) Sort() {
	for _, list := range []*[]string{&r.Notes, &r.Checked.Clusters, &r.Checked.Overlays} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	slices.SortStableFunc(r.Findings, Finding.Compare)
	slices.SortStableFunc(r.Waived, Finding.Compare)
	// Each cluster's own are in order already.
	slices.SortStableFunc(r.Undecided, func(a, b Undecided) int { return cmp.Compare(a.Cluster, b.Cluster) })
	slices.SortStableFunc(r.Unseen, func(a, b Unseen) int { return cmp.Compare(a.Cluster, b.Cluster) })
}

// Compare orders findings as a report lists them.
func (f Finding) Compare(other Finding) int {
	return cmp.Or(
		cmp.Compare(f.Level, other.Level), // "error" sorts before "warning"
		cmp.Compare(f.Cluster, other.Cluster),
		cmp.Compare(f.Overlay, other.Overlay),
		f.Object.Compare(other.Object),
		cmp.Compare(f.Rule, other.Rule),
		cmp.Compare(f.Path.String(), other.Path.String()),
		cmp.Compare(f.Message, other.Message),
	)
}
