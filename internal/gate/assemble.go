package gate

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/pkg/check"
)

// A finding is a report's finding, with the overlay that it is in.
type finding struct {
	report.Finding
	member *member
	waived bool
}

// assemble turns the clusters' verdicts into the report.
func (r *run) assemble(ctx context.Context) error {
	waivers := r.newWaivers()
	var shown []*finding
	for _, c := range r.clusters {
		current, previous := byPath(c.members), byPath(c.previous)
		isNamed := func(overlay string) bool { return current[overlay] != nil && current[overlay].named }
		for _, found := range c.verdict.Findings {
			f := &finding{Finding: report.Finding{Finding: found, Cluster: c.Name}, member: current[found.Overlay]}
			if found.Removed {
				f.member = previous[found.Overlay]
			}
			if f.member.plain {
				f.Overlay = f.member.read.origins[f.Index].file.arg
			}
			f.Level = cmp.Or(r.config.Level(f.Rule), f.Level)
			f.Reason, f.waived = waivers.excuse(f, cmp.Or(f.member.baseline, r.baseline))
			// An error anywhere on the cluster blocks, except a print: that is one application's deployment.
			if isNamed(found.Overlay) || f.Level == check.Error && !f.waived && r.verb != printing ||
				current[found.Overlay] == nil && r.coversTree() {
				shown = append(shown, f)
			}
		}
		r.cover(c, isNamed)
	}
	if err := r.locate(ctx, shown); err != nil {
		return err
	}
	for _, f := range shown {
		if f.waived {
			r.report.Waived = append(r.report.Waived, f.Finding)
		} else {
			r.report.Findings = append(r.report.Findings, f.Finding)
		}
	}
	r.reviewWaivers(waivers)
	r.sortReport()
	return nil
}

// cover adds what the run saw of a cluster to the report.
func (r *run) cover(c *cluster, isNamed func(overlay string) bool) {
	checked := &r.report.Checked
	checked.Clusters = append(checked.Clusters, c.Name)
	for _, m := range c.members {
		switch {
		case !m.named:
			checked.Siblings++
		case m.plain:
			checked.Objects += len(m.read.objects)
			checked.Workloads += c.verdict.Workloads[m.path]
			args := map[string]bool{}
			for _, from := range m.read.origins {
				args[from.file.arg] = true
			}
			checked.Plain += len(args)
			checked.Overlays = slices.AppendSeq(checked.Overlays, maps.Keys(args))
		case !m.content.built.counted:
			m.content.built.counted = true
			checked.Overlays = append(checked.Overlays, m.path)
			checked.Objects += len(m.content.files)
			checked.Workloads += c.verdict.Workloads[m.path]
			r.report.Notes = append(r.report.Notes, m.content.built.Notes...)
		}
	}
	for _, undecided := range c.verdict.Undecided {
		if isNamed(undecided.Overlay) {
			r.report.Undecided = append(r.report.Undecided, report.Undecided{Undecided: undecided, Cluster: c.Name})
		}
	}
	for _, unseen := range c.verdict.Unseen {
		if isNamed(unseen.Overlay) {
			r.report.Unseen = append(r.report.Unseen, report.Unseen{Unseen: unseen, Cluster: c.Name})
		}
	}
}

func (r *run) sortReport() {
	for _, list := range []*[]string{&r.report.Notes, &r.report.Checked.Clusters, &r.report.Checked.Overlays} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	slices.SortStableFunc(r.report.Findings, compareFindings)
	slices.SortStableFunc(r.report.Waived, compareFindings)
	// Each cluster's own are in order already.
	slices.SortStableFunc(r.report.Undecided, func(a, b report.Undecided) int { return cmp.Compare(a.Cluster, b.Cluster) })
	slices.SortStableFunc(r.report.Unseen, func(a, b report.Unseen) int { return cmp.Compare(a.Cluster, b.Cluster) })
}

func compareFindings(a, b report.Finding) int {
	return cmp.Or(
		cmp.Compare(a.Level, b.Level), // "error" sorts before "warning"
		cmp.Compare(a.Cluster, b.Cluster),
		cmp.Compare(a.Overlay, b.Overlay),
		a.Object.Compare(b.Object),
		cmp.Compare(a.Rule, b.Rule),
		cmp.Compare(a.Path.String(), b.Path.String()),
		cmp.Compare(a.Message, b.Message),
	)
}

func (f *finding) subject() config.Subject {
	return config.Subject{
		Rule: f.Rule, Kind: f.Object.Kind, Name: f.Object.Name, Container: f.Container,
		Cluster: f.Cluster, Overlay: f.Overlay, Namespace: cmp.Or(f.Object.Namespace, f.member.namespace),
	}
}
