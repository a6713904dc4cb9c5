package baseline

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/selection"
)

// A branch is one that some of a run's clusters deploy.
type branch struct {
	gitfs.Bases
	name    string
	first   bool // it also serves the clusters that are not declared
	today   *config.Config
	earlier map[string]*config.Config // by each name that the branch had there
}

// firstBranch is the file's own, unless none of the linted clusters deploys that.
func firstBranch(today *config.Config, linted []selection.Cluster) string {
	if len(linted) == 0 || slices.ContainsFunc(linted, func(c selection.Cluster) bool { return today.BranchOf(c.Name) == today.Branch }) {
		return today.Branch
	}
	return today.BranchOf(linted[0].Name)
}

func findBranch(ctx context.Context, p *project.Project, linted []selection.Cluster, rev, name string, first bool) (_ branch, err error) {
	b := branch{name: name, first: first, today: p.Today.Config, earlier: map[string]*config.Config{}}
	branchesIn := func(content []byte) (names []string) {
		old, err := config.Parse(content)
		if err != nil {
			return nil
		}
		clusters := old.ClusterNames()
		for _, c := range linted {
			clusters = append(clusters, c.Name)
		}
		for _, cluster := range clusters {
			if was := old.BranchOf(cluster); b.deploys(cluster) {
				names, b.earlier[was] = append(names, was), old
			}
		}
		return names
	}
	b.Bases, err = gitfs.FindBases(ctx, p.Repo, gitfs.Query{Rev: rev, Branch: name, Env: os.Environ(), File: config.File, BranchesIn: branchesIn})
	return b, err
}

func (b branch) deploys(cluster string) bool {
	if _, declared := b.today.Cluster(cluster); declared {
		return b.today.BranchOf(cluster) == b.name
	}
	return b.first
}

// An Alternative is a further commit that some clusters are judged against.
type Alternative struct {
	gitfs.Doubt
	Reported gitfs.Base // the base that those clusters were judged against first
	// Dropped holds the bootstrap paths that count as declared still. With any, the commit is the base itself.
	Dropped []selection.Dropped

	appliesTo func(cluster string) bool
}

// former lists the bases that `branch` gave before the change edited it.
func (b branch) former() (all []Alternative) {
	for _, former := range b.Former {
		old := b.earlier[former.Branch]
		all = append(all, Alternative{Doubt: gitfs.Doubt{Base: former.Base}, Reported: b.Base, appliesTo: func(cluster string) bool {
			_, existed := old.Cluster(cluster)
			return b.deploys(cluster) && (!existed || old.BranchOf(cluster) == former.Branch)
		}})
	}
	return all
}

// asBefore keeps the bootstrap paths that the change drops, so that it cannot hide what it does to their files.
func (b branch) asBefore(dropped []selection.Dropped) []Alternative {
	dropped = slices.DeleteFunc(slices.Clone(dropped), func(d selection.Dropped) bool { return !b.deploys(d.Cluster) })
	if len(dropped) == 0 {
		return nil
	}
	return []Alternative{{Doubt: gitfs.Doubt{Base: b.Base}, Reported: b.Base, Dropped: dropped, appliesTo: b.deploys}}
}

func (b branch) doubts() (all []Alternative) {
	for _, doubt := range b.Doubts {
		all = append(all, Alternative{Doubt: doubt, Reported: b.Base, appliesTo: b.deploys})
	}
	return all
}

// Describe names a base in a message.
func Describe(base gitfs.Base) string {
	if base.Ref == base.Commit {
		return fmt.Sprintf("%.10s", base.Commit)
	}
	return fmt.Sprintf("%s at %.10s", base.Ref, base.Commit)
}
