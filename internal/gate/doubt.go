package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// dataLoss is the rule that finds deleted data.
const dataLoss = "prune-data-loss"

// judgeAgainstOthers adds what is found against a former branch, and stops a
// pass that another commit, which might be the deployed one, would not give.
func (r *run) judgeAgainstOthers(ctx context.Context) error {
	for _, b := range r.branches {
		for _, former := range b.Former {
			if err := r.judgeAgainstFormer(ctx, b, former); err != nil {
				return err
			}
		}
	}
	for _, b := range r.branches {
		for _, doubt := range b.Doubts {
			if slices.ContainsFunc(r.report.Findings, func(f report.Finding) bool { return f.Level == check.Error }) {
				return nil // no answer could change the verdict
			}
			if err := r.settleDoubt(ctx, b, doubt); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) judgeAgainstFormer(ctx context.Context, b *branch, former gitfs.Former) error {
	other, err := r.against(ctx, b, former.Base)
	if err != nil {
		return err
	}
	old := b.earlier[former.Branch]
	other.clusters = slices.DeleteFunc(other.clusters, func(c *cluster) bool {
		_, existed := old.Cluster(c.Name)
		return existed && old.BranchOf(c.Name) != former.Branch
	})
	if err := other.loadAllPrevious(); err != nil {
		return err
	}
	found, err := r.changesFoundBy(ctx, other)
	if len(found) > 0 {
		r.report.Findings = append(r.report.Findings, found...)
		r.report.Secrets = append(r.report.Secrets, other.report.Secrets...)
		r.note("this change edits `branch`, so it was also judged against %s", describe(former.Base))
		r.sortReport()
	}
	return err
}

func (r *run) settleDoubt(ctx context.Context, b *branch, doubt gitfs.Doubt) error {
	other, err := r.against(ctx, b, doubt.Base)
	if err == nil {
		err = other.loadAllPrevious()
	}
	if err != nil {
		return err
	}
	counts := func(f report.Finding) bool { return f.Level == check.Error || r.opts.Strict }
	if doubt.Since != "" {
		since, err := other.readCommit(ctx, gitfs.Base{Commit: doubt.Since})
		if err != nil {
			return err
		}
		added, err := other.addedSince(since)
		if err != nil || len(added) == 0 {
			return err
		}
		counts = func(f report.Finding) bool {
			isAdded := func(object manifest.Object) bool {
				return object.ID.Kind == f.Object.Kind && object.ID.Name == f.Object.Name
			}
			waives := func(w config.Waiver) bool {
				return w.Rule == f.Rule && w.Kind == f.Object.Kind && w.Name == f.Object.Name
			}
			return f.Level == check.Error && f.Rule == dataLoss && slices.ContainsFunc(added, isAdded) && !slices.ContainsFunc(since.config.Waivers, waives)
		}
	}
	found, err := r.changesFoundBy(ctx, other)
	if i := slices.IndexFunc(found, counts); i >= 0 {
		return fmt.Errorf("cannot tell what is deployed: against %s this change passes, but against %s it fails %s on %s/%s; %s",
			describe(b.Base), describe(doubt.Base), found[i].Rule, found[i].Object.Kind, found[i].Object.Name, doubt.Advice)
	}
	return err
}

func (r *run) loadAllPrevious() error {
	return each(len(r.clusters), 1, func(i int) error { return r.loadPrevious(r.clusters[i]) })
}

// addedSince returns the baseline's objects that an older one lacks and the change touches.
func (r *run) addedSince(older *baseline) ([]manifest.Object, error) {
	var added loaded
	for _, c := range r.clusters {
		current := byPath(c.members)
		for _, m := range c.previous {
			untouched := map[tree.File]bool{}
			if now := current[m.path]; now != nil {
				for _, file := range now.content.files {
					untouched[file] = true
				}
			}
			for _, file := range m.content.files {
				name := source.Join(m.folder, file.Name)
				if _, err := older.store.Type(name); err == nil || untouched[file] {
					continue
				}
				if err := r.readDeployed(&added, r.baseline.store, name, current[m.path].hasFile(file.Name)); err != nil {
					return nil, err
				}
			}
		}
	}
	return added.objects, nil
}

// changesFoundBy runs the rules on a copy of the run, and returns its findings
// about the change that the report lacks.
func (r *run) changesFoundBy(ctx context.Context, other *run) ([]report.Finding, error) {
	for _, c := range other.clusters {
		if err := other.judge(ctx, c); err != nil {
			return nil, err
		}
		c.verdict.Findings = slices.DeleteFunc(slices.Clone(c.verdict.Findings), func(f check.Finding) bool { return !f.Change })
	}
	if err := other.assemble(ctx); err != nil {
		return nil, err
	}
	// A waiver that is needed only there is still in use.
	r.report.Findings = slices.DeleteFunc(r.report.Findings, func(f report.Finding) bool {
		return f.Rule == report.UnusedWaiver && slices.ContainsFunc(other.report.Waived, func(waived report.Finding) bool {
			return waived.Object.Kind == f.Object.Kind && waived.Object.Name == f.Object.Name
		})
	})
	return slices.DeleteFunc(other.report.Findings, func(f report.Finding) bool {
		return !f.Change || slices.ContainsFunc(r.report.Findings, func(known report.Finding) bool { return compareFindings(known, f) == 0 })
	}), nil
}
