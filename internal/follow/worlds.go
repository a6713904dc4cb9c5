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
}

func newWorlds(ctx context.Context, p *project.Project, clusters []load.Cluster) (worlds, error) {
	all := worlds{project: p, clusters: clusters, urls: p.Today.Config.Repository, shown: []string{"main", "master"}}
	if p.Repo == nil || p.Today.Config.Branch != "" {
		return all, nil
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
		build: revision.BuildRecipe, atOnce: all.project.Workers.Size(),
	}
	repository := owner.Repository{
		Files: revision.Files, Prefix: all.project.Root.GitPrefix(), Folders: map[string]bool{},
		URLs:  slices.Concat(all.urls, revision.Config.Repository),
		Allow: revision.Allow,
	}
	// Today's output is judged as it will be written, and these folders will be gone.
	if revision == all.project.Today {
		repository.Files, repository.Orphans = source.FS{Store: source.Without(revision.Files.Store, all.orphans)}, all.orphans
	}
	repository.Open = func(how recipe.Recipe) (fs.FS, error) {
		if how.IsLocalDirectory() {
			return repository.Files, nil
		}
		return all.project.FilesOf(ctx, revision, how)
	}
	for _, c := range all.clusters {
		name, undeclared := keyOf(c), c.Chosen.Origin == selection.Removed
		if undeclared && revision == all.project.Today {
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
