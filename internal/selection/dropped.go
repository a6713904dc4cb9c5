package selection

import (
	"io/fs"
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Dropped is a bootstrap path that a cluster no longer lists, although its files are
// still there. No controller reads ensemble.yaml, so that alone removes nothing.
type Dropped struct {
	Overlay
	Cluster string // as it is called today, if it is still declared
}

// drop notes a deployed path if it is a dropped one. next are the successors of its cluster.
func (a *assigner) drop(p placement, next []int) bool {
	dir := p.overlay.Path
	isListed := slices.ContainsFunc(a.currentByPath[dir], func(at position) bool { return len(next) != 1 || at.cluster == next[0] })
	if p.overlay.Folder != "" || isListed || !hasManifestBelow(a.today.Files, dir) {
		return false
	}
	dropped := Dropped{p.overlay, p.cluster.Name}
	if len(next) > 0 {
		dropped.Cluster = a.clusters[next[0]].Name
	}
	a.dropped = append(a.dropped, dropped)
	if !slices.Contains(a.base.Kept, dropped) {
		return true
	}
	if len(next) == 0 {
		next = []int{a.removedCluster(Cluster{Cluster: p.cluster})}
	}
	// It comes last, so that an owner which a declared path defines too is taken from there.
	c, today := &a.clusters[next[0]], p.overlay
	c.Linted = c.Linted || c.Origin == Removed && a.namesDeployed
	today.Named, today.Dropped = c.Linted, true
	c.Current, c.Previous = append(slices.Clip(c.Current), today), append(c.Previous, Deployed{Overlay: p.overlay, Source: dir})
	return true
}

func hasManifestBelow(files fs.FS, top string) (found bool) {
	_ = fs.WalkDir(files, top, func(name string, entry fs.DirEntry, err error) error {
		if found = err == nil && !entry.IsDir() && (name == top || manifest.IsFileName(name)); found {
			return fs.SkipAll
		}
		return nil // what cannot be listed holds none
	})
	return found
}
