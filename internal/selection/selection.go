// Package selection works out which clusters and overlays a run is about, and
// what each of those clusters had deployed. It builds nothing, runs no program,
// and changes no value that it is given.
package selection

import (
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// An Overlay is one overlay or bootstrap path on one cluster.
type Overlay struct {
	Path      string
	Namespace string // where objects that name none land
	Folder    string // its output, relative to the root; empty for a bootstrap path, which is never written
	Reader    recipe.Reader
	Chart     Chart // set if the path is a Helm chart
	Named     bool  // the run is about it; the others are its siblings
	Dropped   bool  // only the baseline lists it under bootstrap
}

// Recipe says how the overlay is built.
func (o Overlay) Recipe() recipe.Recipe {
	if o.Chart != (Chart{}) {
		return recipe.Recipe{Path: o.Path, Chart: o.release()}
	}
	return recipe.Recipe{Path: o.Path, Reader: o.Reader}
}

// A Cluster is the unit of lint.
type Cluster struct {
	config.Cluster
	Origin   Origin
	Linted   bool
	Current  []Overlay
	Previous []Deployed
}

// An Origin says how a cluster came to be known.
type Origin int

// The origins of a cluster.
const (
	Declared Origin = iota // ensemble.yaml lists it
	ByDistro               // it holds what was named with only a distro
	Removed                // it holds only what the baseline deployed and no cluster has taken over
)

// A Selection is every known cluster, with those that the run lints marked.
type Selection struct {
	Request    Request
	Clusters   []Cluster
	Everything bool    // no path narrows the run
	Plain      []Plain // in the order in which they were named
	Deployed   []Path  // named paths that are no declared overlay, and that an owner may deploy
	Orphans    []Orphan
	Dropped    []Dropped
	AsBefore   bool // some of Dropped count as declared still
	Notes      []string
}

// A Plain is a file, a directory of files or standard input, on its cluster.
type Plain struct {
	Path
	Cluster int // its place in Clusters, or NoCluster
}

// NoCluster is the cluster of plain files that were named with neither a cluster nor a distro.
const NoCluster = -1

// Linted returns the clusters that the run lints.
func (s Selection) Linted() []Cluster {
	return slices.DeleteFunc(slices.Clone(s.Clusters), func(c Cluster) bool { return !c.Linted })
}

// Named lists each overlay that the run is about once, cluster by cluster.
func (s Selection) Named() (named []Overlay) {
	seen := map[string]bool{}
	for _, c := range s.Clusters {
		for _, overlay := range c.Current {
			if overlay.Named && !seen[overlay.Path] {
				seen[overlay.Path] = true
				named = append(named, overlay)
			}
		}
	}
	return named
}

// CoversTree reports whether the run also answers for overlays that are gone.
func (s Selection) CoversTree() bool {
	return s.Everything || s.Request.Prune
}

// Gone returns the deployed overlays that a cluster no longer has.
func (c Cluster) Gone() []Deployed {
	current := make(map[string]bool, len(c.Current))
	for _, overlay := range c.Current {
		current[overlay.Path] = true
	}
	return slices.DeleteFunc(slices.Clone(c.Previous), func(was Deployed) bool { return current[was.Path] })
}

func (c Cluster) has(path string) bool {
	return slices.ContainsFunc(c.Current, func(overlay Overlay) bool { return overlay.Path == path })
}

// clusters is a list that one step is still filling in.
type clusters []Cluster

// find returns a cluster's place, or -1. Clusters of different origins may share a name.
func (all clusters) find(origin Origin, name string) int {
	return slices.IndexFunc(all, func(c Cluster) bool { return c.Origin == origin && c.Name == name })
}

// ensure returns the place of a cluster, which it adds if it is new.
func (all *clusters) ensure(c Cluster) int {
	if i := all.find(c.Origin, c.Name); i >= 0 {
		return i
	}
	*all = append(*all, c)
	return len(*all) - 1
}
