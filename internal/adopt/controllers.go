package adopt

import (
	"cmp"
	"context"
	"maps"
	"net"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/follow"
	"github.com/ensemblectl/ensemblectl/internal/hosts"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// An explorer follows entry points, and learns on the way which clusters and URLs their owners name.
type explorer struct {
	project *project.Project
	survey  *survey
	distro  string   // charts are rendered for it
	likely  []string // the clusters that the layout names, for a generator that asks for all of them
	origin  string   // the clone's own URL, or its path
}

// A trail is an entry point, and what following it showed.
type trail struct {
	entryPoint
	follow.Reach

	cluster label
	spokes  []config.Cluster // the other clusters that it deploys to
	urls    []string         // of this repository
}

func (t trail) deploys(e entryPoint) bool {
	return t.path != e.path && (t.Files[e.file] || t.names(e.path) || slices.Contains(t.Own, e.file))
}

func (t trail) names(dir string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(t.Dirs)), func(dirs []string) bool { return slices.Contains(dirs, dir) })
}

// trails follows the entry points that no other one deploys.
func (x explorer) trails(ctx context.Context, entries []entryPoint, variants map[string]bool) (found []trail, err error) {
	for _, e := range entries {
		if slices.ContainsFunc(found, func(t trail) bool { return t.path == e.path || t.deploys(e) }) {
			continue
		}
		t, err := x.explore(ctx, e, variants)
		if whole := t.ownDirectory(); whole != "" && err == nil {
			e.path = whole
			// An entry point must build whole, while its owner's unit may be partly unseen.
			if wider, widerErr := x.explore(ctx, e, variants); !render.IsRefusal(widerErr) {
				t, err = wider, widerErr
			}
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil && !project.DoesNotBuild(err) && !isRefusal(err) {
			return nil, err
		}
		if x.isCopy(t) {
			continue
		}
		found = append(slices.DeleteFunc(found, func(other trail) bool { return t.deploys(other.entryPoint) }), t)
	}
	found = slices.DeleteFunc(slices.Clone(found), func(t trail) bool { return x.isStray(t, found) })
	// Flux starts where it deploys itself, so what is merely named "bootstrap" only installs it.
	starts := slices.DeleteFunc(slices.Clone(found), func(t trail) bool { return t.controller != hosts.Flux || !t.Files[t.file] })
	found = slices.DeleteFunc(found, func(t trail) bool {
		return t.unbuilt && slices.ContainsFunc(starts, func(start trail) bool { return start.cluster == t.cluster })
	})
	// What an unbuilt entry point's cluster also holds is likely to lie below it.
	unbuilt := slices.DeleteFunc(slices.Clone(found), func(t trail) bool { return !t.unbuilt })
	return slices.DeleteFunc(found, func(t trail) bool {
		return !t.unbuilt && slices.ContainsFunc(unbuilt, func(top trail) bool { return top.cluster == t.cluster })
	}), nil
}

// isStray reports whether a trail starts at owners that are merely unused, since others are where the controllers start.
func (x explorer) isStray(t trail, all []trail) bool {
	leadsHere := func(t trail) bool { return len(t.Files) > 0 }
	switch {
	case t.unbuilt || t.Files[t.file]:
		return false
	case t.chart: // its values may be mere samples
		return !leadsHere(t) && slices.ContainsFunc(all, leadsHere)
	case t.controller == hosts.Flux:
		clusterDirs := x.survey.clusterDirs
		isCluster := func(t trail) bool {
			return clusterDirs[t.path].cluster != "" || clusterDirs[path.Dir(t.path)].cluster != ""
		}
		return !isCluster(t) && slices.ContainsFunc(all, func(other trail) bool {
			return other.controller == hosts.Flux && isCluster(other) && leadsHere(other)
		})
	}
	return false
}

// ownDirectory returns the directory above an entry point through which it deploys itself.
func (t trail) ownDirectory() string {
	for _, dir := range t.Dirs[t.cluster.cluster] {
		if dir != t.path && tree.Within(dir, t.path) && t.Files[t.file] {
			return dir
		}
	}
	return ""
}

// isCopy reports whether an entry point only inherits its owners from a base: they deploy a variant of it, and not itself.
func (x explorer) isCopy(t trail) bool {
	deployed := t.Dirs[t.cluster.cluster]
	return !slices.Contains(deployed, t.path) && slices.ContainsFunc(deployed, func(dir string) bool {
		return path.Dir(dir) == path.Dir(t.path) && x.survey.rivals([]string{t.path, dir})[dir]
	})
}

// explore follows one entry point until it shows no further cluster or URL.
func (x explorer) explore(ctx context.Context, e entryPoint, variants map[string]bool) (t trail, err error) {
	t = trail{entryPoint: e, cluster: x.survey.label(e, variants)}
	t.cluster.cluster = cmp.Or(t.cluster.cluster, onlyCluster)
	if e.controller != hosts.Flux && isNetworkURL(x.origin) {
		t.urls = []string{x.origin} // Flux knows its bootstrap source by name
	}
	if e.unbuilt {
		return t, nil
	}
	clusters := []config.Cluster{x.cluster(t.cluster.cluster)}
	for _, name := range x.likely {
		if name != t.cluster.cluster && e.controller == hosts.ArgoCD {
			clusters = append(clusters, x.cluster(name))
		}
	}
	named := map[string]bool{}
	for learnt := true; learnt; {
		if t.Reach, err = follow.Explore(ctx, x.project, e.overlay(clusters[0]), clusters, t.urls); err != nil {
			return t, err
		}
		own := slices.DeleteFunc(ownURLs(x.survey.fsys, x.origin, t.Needs), func(u string) bool { return slices.Contains(t.urls, u) })
		t.urls, learnt = append(t.urls, own...), len(own) > 0
		for _, need := range t.Needs {
			if need.Destination != "" && !named[need.Destination] {
				named[need.Destination], learnt = true, true
				clusters = x.withDestination(clusters, need.Destination)
			}
		}
	}
	t.spokes = slices.DeleteFunc(clusters, func(c config.Cluster) bool {
		isNamed := slices.ContainsFunc(c.Destinations, func(d string) bool { return named[d] })
		return !isNamed && (c.Name == t.cluster.cluster || !t.Clusters[c.Name] && t.Dirs[c.Name] == nil)
	})
	return t, nil
}

func (x explorer) cluster(name string) config.Cluster {
	return config.Cluster{Cluster: inventory.Cluster{Name: name, Distro: x.distro}, Destinations: []string{name}}
}

func (x explorer) withDestination(clusters []config.Cluster, destination string) []config.Cluster {
	name := nameOfDestination(destination)
	i := slices.IndexFunc(clusters, func(c config.Cluster) bool { return c.Name == name })
	// Two servers may differ only in what the name leaves out.
	if i >= 0 && slices.ContainsFunc(clusters[i].Destinations, isNetworkURL) {
		name, i = strings.NewReplacer("https://", "", ":", "-", "/", "-").Replace(destination), -1
	}
	if i < 0 {
		i, clusters = len(clusters), append(clusters, x.cluster(name))
	}
	if destination != name {
		clusters[i].Destinations = append(clusters[i].Destinations, destination)
	}
	return clusters
}

// nameOfDestination makes "prod" of https://api.prod.example.com:6443.
func nameOfDestination(destination string) string {
	server, err := url.Parse(destination)
	if err != nil || server.Host == "" {
		return destination
	}
	if net.ParseIP(server.Hostname()) != nil {
		return server.Hostname()
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(server.Hostname(), "api."), ".")
	return name
}

// groupsOf gives the clusters that some trails name, joined to those of the layout.
func groupsOf(trails []trail, groups []*group) []*group {
	at := func(l label, controller string) *group {
		i := slices.IndexFunc(groups, func(g *group) bool { return g.cluster == l.cluster && !g.alone })
		if i < 0 {
			i, groups = len(groups), append(groups, &group{label: l})
		}
		if g := groups[i]; len(g.bootstrap) == 0 {
			g.controller = controller
		} else if controller == hosts.Flux {
			g.controller = "" // a plain directory is then read as Flux would
		}
		return groups[i]
	}
	for _, t := range trails {
		g := at(t.cluster, t.controller)
		g.branch = cmp.Or(g.branch, t.Branch)
		g.bootstrap, g.deployed = append(g.bootstrap, t.path), append(g.deployed, t.Dirs[t.cluster.cluster]...)
		for _, spoke := range t.spokes {
			g := at(label{cluster: spoke.Name}, hosts.ArgoCD)
			g.deployed = append(g.deployed, t.Dirs[spoke.Name]...)
			if len(spoke.Destinations) > 1 {
				g.destinations = slices.Compact(slices.Sorted(slices.Values(append(g.destinations, spoke.Destinations...))))
			}
		}
	}
	return groups
}
