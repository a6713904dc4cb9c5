package gate

import (
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/cache"
	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// A cluster is the unit of lint: overlays, their facts, and what was deployed.
type cluster struct {
	config.Cluster
	standIn bool // not in ensemble.yaml: made for --distro, or for output that has lost its cluster

	members  []*member
	previous []*member
	context  []*content

	verdict    check.Result
	verdictKey *cache.Key // set if the verdict is new and can be kept
}

// A member is one overlay on one cluster, or the plain files that were named.
type member struct {
	path      string
	namespace string
	folder    string // its output, relative to the root
	line      int    // of its entry in ensemble.yaml
	named     bool   // the run is about it; the others are its siblings
	content   *content
	baseline  *baseline // set if its cluster deploys a branch of its own

	plain bool
	read  loaded          // the plain files' objects
	seen  map[string]bool // their names, since two paths may hold one file
}

func findMember(members []*member, path string) *member {
	if i := slices.IndexFunc(members, func(m *member) bool { return m.path == path }); i >= 0 {
		return members[i]
	}
	return nil
}

func byPath(members []*member) map[string]*member {
	index := make(map[string]*member, len(members))
	for _, m := range members {
		index[m.path] = m
	}
	return index
}

func findCluster(clusters []*cluster, name string) *cluster {
	if i := slices.IndexFunc(clusters, func(c *cluster) bool { return c.Name == name }); i >= 0 {
		return clusters[i]
	}
	return nil
}

// include adds a cluster to the run.
func (r *run) include(c *cluster) {
	if !slices.Contains(r.clusters, c) {
		r.clusters = append(r.clusters, c)
	}
}

// standIn returns the run's cluster for what has only a distro.
func (r *run) standIn(distro string) *cluster {
	for _, c := range r.clusters {
		if c.standIn && c.Name == distro {
			return c
		}
	}
	c := &cluster{Cluster: config.Cluster{Cluster: inventory.Cluster{Name: distro, Distro: distro}}, standIn: true}
	r.include(c)
	return c
}

func (r *run) namedMembers() (named []*member) {
	for _, c := range r.clusters {
		for _, m := range c.members {
			if m.named {
				named = append(named, m)
			}
		}
	}
	return named
}

// namedOverlays lists each overlay that the run is about once, cluster by cluster.
func (r *run) namedOverlays() (paths []string) {
	seen := map[string]bool{}
	for _, m := range r.namedMembers() {
		if !m.plain && !seen[m.path] {
			seen[m.path] = true
			paths = append(paths, m.path)
		}
	}
	return paths
}

func (r *run) anyRemoved() bool {
	return slices.ContainsFunc(r.clusters, func(c *cluster) bool { return len(c.members) == 0 && len(c.previous) > 0 })
}
