package gate

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/tree"
)

// A branch is one that some of the run's clusters deploy. The run's first also
// serves the clusters that are no longer declared.
type branch struct {
	gitfs.Bases
	name    string
	earlier map[string]*config.Config // by each name that it had there
}

// firstBranch is the file's own, unless none of the run's clusters deploys that.
func (r *run) firstBranch() string {
	if len(r.clusters) == 0 || slices.ContainsFunc(r.clusters, func(c *cluster) bool { return r.config.BranchOf(c.Name) == r.config.Branch }) {
		return r.config.Branch
	}
	return r.config.BranchOf(r.clusters[0].Name)
}

func (r *run) findBranch(ctx context.Context, name string) (_ *branch, err error) {
	b := &branch{name: name, earlier: map[string]*config.Config{}}
	r.branches = append(r.branches, b)
	branchesIn := func(content []byte) (names []string) {
		old, err := config.Parse(content)
		if err != nil {
			return nil
		}
		clusters := old.ClusterNames()
		for _, c := range r.clusters {
			clusters = append(clusters, c.Name)
		}
		for _, cluster := range clusters {
			if was := old.BranchOf(cluster); r.deploys(b, cluster) {
				names, b.earlier[was] = append(names, was), old
			}
		}
		return names
	}
	b.Bases, err = gitfs.FindBases(ctx, r.repo, gitfs.Query{Rev: r.opts.Base, Branch: name, Env: os.Environ(), File: config.File, BranchesIn: branchesIn})
	return b, err
}

func (r *run) deploys(b *branch, cluster string) bool {
	if _, declared := r.config.Cluster(cluster); declared {
		return r.config.BranchOf(cluster) == b.name
	}
	return b == r.branches[0]
}

// readOtherBranches gives each cluster that has a branch of its own what that branch deployed.
func (r *run) readOtherBranches(ctx context.Context) error {
	for _, c := range r.clusters {
		if slices.ContainsFunc(r.branches, func(b *branch) bool { return r.deploys(b, c.Name) }) {
			continue
		}
		b, err := r.findBranch(ctx, r.config.BranchOf(c.Name))
		if err != nil {
			return fmt.Errorf("cluster %s: %w", c.Name, err)
		}
		if b.Commit == r.branches[0].Commit {
			continue
		}
		other, err := r.against(ctx, b, b.Base)
		if err != nil {
			return err
		}
		for _, twin := range other.clusters {
			for _, m := range slices.Concat(twin.members, twin.previous) {
				m.baseline = other.baseline
			}
			own := findCluster(r.clusters, twin.Name)
			own.members, own.previous = twin.members, twin.previous
			r.note("the baseline of cluster %s is %s", own.Name, describe(b.Base))
		}
	}
	return nil
}

// against returns a copy of the run that has a branch's clusters, with what another commit deployed on them.
func (r *run) against(ctx context.Context, b *branch, base gitfs.Base) (_ *run, err error) {
	other := newRun(r.opts, r.verb)
	r.onClose(other.close)
	other.root, other.repo, other.files, other.config, other.configured = r.root, r.repo, r.files, r.config, r.configured
	other.policies, other.engine, other.pool, other.cache, other.unnamed = r.policies, r.engine, r.pool, r.cache, r.unnamed
	other.opts.Progress, other.report.Rules = nil, r.report.Rules
	for _, c := range r.declared {
		twin := c.withoutBaseline()
		if other.declared = append(other.declared, twin); slices.Contains(r.clusters, c) {
			other.include(twin)
		}
	}
	for _, c := range r.clusters {
		if c.standIn && len(c.members) > 0 {
			other.include(c.withoutBaseline())
		}
	}
	if other.baseline, err = other.readCommit(ctx, base); err != nil {
		return nil, err
	}
	listing, err := tree.List(other.baseline.store, other.baseline.config.Output)
	if err != nil {
		return nil, err
	}
	other.assign(listing.Folders())
	other.clusters = slices.DeleteFunc(other.clusters, func(c *cluster) bool { return !r.deploys(b, c.Name) })
	return other, nil
}

func (c *cluster) withoutBaseline() *cluster {
	twin := &cluster{Cluster: c.Cluster, standIn: c.standIn, context: c.context}
	for _, m := range c.members {
		copied := *m
		copied.baseline = nil
		twin.members = append(twin.members, &copied)
	}
	return twin
}

func describe(base gitfs.Base) string {
	if base.Ref == base.Commit {
		return fmt.Sprintf("%.10s", base.Commit)
	}
	return fmt.Sprintf("%s at %.10s", base.Ref, base.Commit)
}
