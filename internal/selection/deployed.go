package selection

import (
	"cmp"
	"maps"
	"path"
	"slices"
)

// A Baseline is the project as it is deployed.
type Baseline struct {
	Sources           // with no Files, only its output counts
	Folders []string  // of its rendered tree
	Kept    []Dropped // those that are to count as declared still
}

// A Deployed is one of the baseline's overlays. Its path is that of the
// overlay which has taken its place, if one has.
type Deployed struct {
	Overlay
	Source string // the directory to build in the baseline; empty if the baseline has its output
}

// WithBaseline gives each cluster what was deployed on it.
func WithBaseline(chosen Selection, today Sources, base Baseline) Selection {
	a := assigner{
		clusters: slices.Clone(chosen.Clusters), today: today, base: base,
		request: chosen.Request, lintRemoved: chosen.CoversTree(), namesDeployed: len(chosen.Deployed) > 0,
	}
	a.indexCurrent()
	placed := placeFolders(base.Config, base.Folders)
	placedToday := placeFolders(today.Config, base.Folders)
	unrendered := a.placeUnrendered(placed)
	successors := a.successorClusters(placed, unrendered)
	for _, folder := range base.Folders {
		was := Deployed{Overlay: Overlay{Path: belowOutput(base.Config, folder), Folder: folder}}
		now := a.currentByFolder[was.Path]
		if len(placed[folder]) == 0 && len(now) == 0 && today.isGone(was.Path) {
			a.assignUnclaimed(was, placedToday[folder])
		} else {
			a.assign(was, placed[folder], now, successors)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(unrendered)) {
		was := Deployed{Overlay: Overlay{Path: dir, Folder: path.Join(base.Config.Output, dir)}, Source: dir}
		placements := slices.DeleteFunc(slices.Clone(unrendered[dir]), func(p placement) bool { return a.drop(p, successors[p.cluster.Name]) })
		if len(placements) > 0 || len(unrendered[dir]) == 0 {
			a.assign(was, placements, a.successorsOfSource(dir, placements), successors)
		}
	}
	a.addRemovedSpokes(successors)
	chosen.Clusters, chosen.Dropped, chosen.AsBefore = a.clusters, a.dropped, len(base.Kept) > 0
	return chosen
}

// A position is one overlay on one cluster as they are today.
type position struct {
	cluster int
	overlay Overlay
}

// An assigner puts the baseline's overlays on today's clusters.
type assigner struct {
	clusters    clusters
	today       Sources
	base        Baseline
	request     Request
	lintRemoved bool
	// namesDeployed is set if the run names a path that an owner on any cluster may deploy.
	namesDeployed bool
	dropped       []Dropped

	// A controller sees only the path that it was given. So an overlay that was
	// rendered stays the same one as long as its folder does, and any other as
	// long as its directory does.
	currentByFolder map[string][]position // below the output root
	currentByPath   map[string][]position
}

func (a *assigner) indexCurrent() {
	a.currentByFolder, a.currentByPath = map[string][]position{}, map[string][]position{}
	for i, c := range a.clusters {
		for _, overlay := range c.Current {
			if below := belowOutput(a.today.Config, overlay.Folder); overlay.Folder != "" {
				a.currentByFolder[below] = append(a.currentByFolder[below], position{i, overlay})
			}
			a.currentByPath[overlay.Path] = append(a.currentByPath[overlay.Path], position{i, overlay})
		}
	}
}

// placeUnrendered finds, by directory, the baseline's overlays that have no output.
// One that was named with only a distro has no placement.
func (a *assigner) placeUnrendered(rendered map[string][]placement) map[string][]placement {
	unrendered := map[string][]placement{}
	if a.base.Files == nil {
		return unrendered
	}
	hasOutput := map[string]bool{}
	for _, folder := range a.base.Folders {
		hasOutput[belowOutput(a.base.Config, folder)] = true
	}
	for _, c := range DeclaredClusters(a.base.Sources) {
		for _, overlay := range c.Current {
			if len(rendered[overlay.Folder]) == 0 {
				unrendered[overlay.Path] = append(unrendered[overlay.Path], placement{c.Cluster, overlay})
			}
		}
	}
	for _, c := range a.clusters {
		for _, overlay := range c.Current {
			if c.Origin == ByDistro && unrendered[overlay.Path] == nil && !hasOutput[overlay.Path] && (a.base.isOverlay(overlay.Path) || a.base.isChart(overlay.Path)) {
				unrendered[overlay.Path] = nil
			}
		}
	}
	return unrendered
}

// successorsOfSource also accepts a renamed directory that keeps its folder through `output:`.
func (a *assigner) successorsOfSource(dir string, placements []placement) []position {
	if now := a.currentByPath[dir]; len(now) > 0 || len(placements) == 0 {
		return now
	}
	if folder := placements[0].overlay.Folder; folder != "" {
		return a.currentByFolder[belowOutput(a.base.Config, folder)]
	}
	return a.renamedBootstrap(dir, placements)
}

// renamedBootstrap finds what has taken the place of a bootstrap path that is gone or empty.
// Its controller is pointed at the new one, or else fails on the old one and prunes nothing.
func (a *assigner) renamedBootstrap(dir string, placements []placement) (now []position) {
	if hasManifestBelow(a.today.Files, dir) {
		return nil
	}
	only := func(own, others []Overlay) []Overlay {
		return slices.DeleteFunc(slices.Clone(own), func(o Overlay) bool {
			return o.Folder != "" || slices.ContainsFunc(others, func(other Overlay) bool { return other.Path == o.Path })
		})
	}
	for _, was := range DeclaredClusters(a.base.Sources) {
		i := a.clusters.find(Declared, was.Name)
		if i < 0 || !slices.ContainsFunc(placements, func(p placement) bool { return p.cluster.Name == was.Name }) {
			continue
		}
		if added := only(a.clusters[i].Current, was.Current); len(added) == 1 && len(only(was.Current, a.clusters[i].Current)) == 1 {
			now = append(now, position{i, added[0]})
		}
	}
	return now
}

// successorClusters gives what became of each of the baseline's clusters: the
// one of the same name, or else the new ones that have some of its overlays.
func (a *assigner) successorClusters(rendered, unrendered map[string][]placement) map[string][]int {
	successors := map[string][]int{}
	existed := func(c Cluster) bool {
		_, ok := a.base.Config.Cluster(c.Name)
		return ok
	}
	for i, c := range a.clusters {
		if c.Origin == Declared && existed(c) {
			successors[c.Name] = []int{i}
		}
	}
	inherit := func(placements []placement, now []position) {
		for _, p := range placements {
			if _, stays := a.today.Config.Cluster(p.cluster.Name); stays {
				continue
			}
			for _, at := range now {
				if c := a.clusters[at.cluster]; c.Origin == Declared && !existed(c) && !slices.Contains(successors[p.cluster.Name], at.cluster) {
					successors[p.cluster.Name] = append(successors[p.cluster.Name], at.cluster)
				}
			}
		}
	}
	for folder, placements := range rendered {
		inherit(placements, a.currentByFolder[belowOutput(a.base.Config, folder)])
	}
	for dir, placements := range unrendered {
		inherit(placements, a.successorsOfSource(dir, placements))
	}
	for _, places := range successors {
		slices.Sort(places) // declared clusters are in the order of their names
	}
	return successors
}

// assign puts one deployed overlay on the successors of the clusters that had it.
func (a *assigner) assign(was Deployed, placements []placement, now []position, successors map[string][]int) {
	needsCluster := len(placements) == 0
	for _, p := range placements {
		was.Overlay = p.overlay
		switch next := successors[p.cluster.Name]; {
		case len(next) == 1:
			a.add(next[0], was, now)
		case len(now) > 0:
			needsCluster = true
		case len(next) > 1:
			a.add(next[0], was, nil)
		default:
			a.add(a.removedCluster(Cluster{Cluster: p.cluster}), was, nil)
		}
	}
	// What had a cluster that was split up or never declared was deployed wherever it is now.
	for _, at := range now {
		if needsCluster || a.clusters[at.cluster].Origin == ByDistro {
			a.add(at.cluster, was, now)
		}
	}
}

// assignUnclaimed places output that the baseline did not declare, and whose source is gone.
func (a *assigner) assignUnclaimed(was Deployed, placedToday []placement) {
	for _, p := range placedToday {
		a.add(a.clusters.find(Declared, p.cluster.Name), Deployed{Overlay: p.overlay}, nil)
	}
	if len(placedToday) == 0 {
		// Only the removal rules can fire, and they hold on any distro.
		distro := cmp.Or(a.request.distroOf(a.today, path.Base(was.Path)), "kubernetes")
		a.add(a.removedCluster(clusterOfDistro(Removed, distro)), was, nil)
	}
}

// addRemovedSpokes keeps the clusters that only a hub deployed to. The change that drops one may delete its Applications too.
func (a *assigner) addRemovedSpokes(successors map[string][]int) {
	if a.base.Files == nil || len(a.base.Config.Repository)+len(a.base.Config.Remote) == 0 {
		return
	}
	for _, c := range a.base.Config.Clusters {
		if len(c.Overlays)+len(c.Bootstrap)+len(successors[c.Name]) == 0 {
			a.removedCluster(Cluster{Cluster: c})
		}
	}
}

// removedCluster returns the place of a cluster that holds only removed overlays.
// No --cluster can name it, so every run that is about the whole tree lints it.
func (a *assigner) removedCluster(like Cluster) int {
	like.Origin, like.Linted = Removed, a.lintRemoved
	return a.clusters.ensure(like)
}

func (a *assigner) add(cluster int, was Deployed, now []position) {
	c := &a.clusters[cluster]
	if c.Origin == ByDistro && was.Source != "" && a.base.isChart(was.Source) {
		was.Overlay = ChartOn(c.Cluster, was.Source)
	}
	if last := len(c.Previous) - 1; last >= 0 && c.Previous[last].Folder == was.Folder && c.Previous[last].Source == was.Source {
		return
	}
	onCluster := func(at position) bool { return at.cluster == cluster }
	if i := slices.IndexFunc(now, onCluster); i >= 0 {
		was.Path = now[i].overlay.Path
		if now[i].overlay.Named {
			was.Namespace = cmp.Or(a.request.Namespace, was.Namespace)
		}
	} else if slices.ContainsFunc(a.currentByPath[was.Path], onCluster) {
		was.Path = was.Folder // its overlay is written elsewhere now, so this folder is removed
	}
	c.Previous = append(c.Previous, was)
}
