package follow

import (
	"context"
	"path"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/facts"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/owner/flux"
)

// A Reach is how far the owners in one entry point lead.
type Reach struct {
	Dirs     map[string][]string // by cluster, the paths of the root that an owner deploys there
	Clusters map[string]bool     // those on which something lands
	Files    map[string]bool     // that those builds read
	Own      []string            // the files that the entry point itself is built from
	Needs    []inventory.Need
	Branch   string // that Flux's bootstrap source names, if it is in sight
}

// Explore follows the owners in an entry point of the first cluster, as if
// ensemble.yaml declared these clusters and these URLs of the repository.
// What fails to build is left for a run of the gate to report.
func Explore(ctx context.Context, p *project.Project, entry selection.Overlay, declared []config.Cluster, urls []string) (Reach, error) {
	reach := Reach{Dirs: map[string][]string{}, Clusters: map[string]bool{}, Files: map[string]bool{}}
	clusters := make([]load.Cluster, len(declared))
	for i, c := range declared {
		clusters[i].Chosen.Cluster = c
		clusters[i].Facts, _ = facts.Load(p.Today.Files, c) // there is no snapshot to read
	}
	built, err := p.Today.BuildRecipe(ctx, entry.Recipe())
	if err != nil {
		return reach, err
	}
	reach.Own = built.FilesRead()
	clusters[0].Units = []load.Unit{{Name: entry.Path, Source: entry.Path, Namespace: entry.Namespace, Content: built.Content}}
	clusters[0].Units[0].Chart = entry.Recipe().Chart != nil
	all, err := newWorlds(ctx, p, clusters)
	if err != nil {
		return reach, err
	}
	all.urls = urls
	w := all.at(ctx, p.Today, func(c load.Cluster) []load.Unit { return c.Units })
	found, err := walk(ctx, w)
	if found == nil {
		return reach, err
	}
	reach.Branch = flux.BootstrapBranch(sight{found.index, w, declared[0].Name, answers{}})
	for _, n := range found.owners {
		if n.result != nil {
			reach.add(n.result)
		}
	}
	return reach, nil
}

func (reach *Reach) add(r *result) {
	for _, how := range r.plan.Recipes {
		if chart := how.LocalChart(); chart != "" { // even if its dependencies may not be fetched
			reach.Files[path.Join(chart, "Chart.yaml")] = true
		}
		if how.IsLocalDirectory() && !slices.Contains(reach.Dirs[r.cluster], how.Path) {
			reach.Dirs[r.cluster] = append(reach.Dirs[r.cluster], how.Path)
		}
	}
	if r.content != nil {
		reach.Clusters[r.cluster] = true
		for _, file := range r.content.FilesRead() {
			reach.Files[file] = true
		}
	}
	for _, obstacle := range r.obstacles {
		if obstacle.Need != (inventory.Need{}) {
			reach.Needs = append(reach.Needs, obstacle.Need)
		}
	}
}
