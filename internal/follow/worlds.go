package follow

import (
	"context"
	"io/fs"
	"slices"
	"sync"

	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// worlds makes the starting points of a run's walks.
type worlds struct {
	project  *project.Project
	clusters []load.Cluster
	// shown are the names that mean the deployed branch where ensemble.yaml gives none.
	shown   []string
	urls    []string // by which today's owners know this repository
	orphans []string // output folders that no overlay renders any more
	ignored []string // what today's files hold that is not in Git
	// asBefore keeps the clusters that only the baseline declares.
	asBefore bool
}

func newWorlds(ctx context.Context, p *project.Project, clusters []load.Cluster) (all worlds, err error) {
	all = worlds{project: p, clusters: clusters, urls: p.Today.Config.Repository, shown: []string{"main", "master"}}
	if all.ignored, err = p.Today.NotInGit(); err != nil || p.Repo == nil || p.Today.Config.Branch != "" {
		return all, err
	}
	name, err := gitfs.DefaultBranch(ctx, p.Repo)
	all.shown = append(all.shown, name)
	return all, err
}

// at returns the world of one revision, in which each cluster has the roots that rootsOf gives.
func (all worlds) at(ctx context.Context, revision *project.Revision, rootsOf func(load.Cluster) []load.Unit) world {
	today := all.project.Today.Config
	w := world{
		roots: map[string][]load.Unit{}, context: map[string][]*project.Content{},
		revision: revision, atOnce: all.project.Workers.Size(),
	}
	repository := owner.Repository{
		Files: revision.Files, Prefix: revision.Prefix, Folders: map[string]bool{},
		URLs:  slices.Concat(all.urls, revision.Config.Repository),
		Allow: revision.Allow,
	}
	// Today's files are judged as they will be committed.
	if revision == all.project.Today {
		repository.Orphans, repository.Ignored = all.orphans, all.ignored
		repository.Files = source.FS{Store: source.Without(revision.Files.Store, slices.Concat(all.orphans, all.ignored))}
	}
	repository.Open = func(how recipe.Recipe) (fs.FS, error) {
		if how.IsLocalDirectory() {
			return repository.Files, nil
		}
		return all.project.FilesOf(ctx, revision, how)
	}
	for _, c := range all.clusters {
		name, undeclared := keyOf(c), c.Chosen.Origin == selection.Removed
		if undeclared && revision == all.project.Today && !all.asBefore {
			continue
		}
		w.roots[name], w.context[name] = rootsOf(c), c.Context
		for _, root := range w.roots[name] {
			repository.Folders[root.Folder] = true
		}
		then, _ := revision.Config.Cluster(c.Chosen.Name)
		destinations := slices.Concat(c.Chosen.Destinations, then.Destinations)
		if len(c.Chosen.Destinations) == 0 {
			destinations = append(destinations, c.Chosen.Name)
		}
		w.clusters = append(w.clusters, owner.Cluster{Name: name, Undeclared: undeclared, Destinations: destinations, Facts: sync.OnceValues(func() (inventory.Cluster, inventory.Snapshot) {
			var in inventory.Input
			_ = c.Facts.AddTo(&in) // the verdict meets the error again
			return in.Cluster, in.Snapshot
		})})
	}
	w.repository = func(cluster string) owner.Repository {
		own := repository
		if own.Branches = all.shown; today.BranchOf(cluster) != "" {
			own.Branches = []string{today.BranchOf(cluster), revision.Config.BranchOf(cluster)}
		}
		return own
	}
	return w
}
