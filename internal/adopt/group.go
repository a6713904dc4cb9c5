package adopt

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A group is a cluster in the making.
type group struct {
	label

	members []string // overlays
	alone   bool     // made for one overlay, whose cluster the layout does not show

	controller   string
	branch       string
	bootstrap    []string
	destinations []string // empty if its name is the only one
	deployed     []string // the directories that its controller deploys
}

// onlyCluster is the name of a cluster where nothing names one.
const onlyCluster = "main"

// group sorts the overlays into clusters. Two mistakes give false findings: to
// put alternatives together, and to part an overlay from its grants.
func (s *survey) group(roots []string) []*group {
	named, loose := s.groupByName(roots)
	var groups []*group
	for _, g := range named {
		groups = append(groups, s.separate(g)...)
	}

	rivals := s.rivals(loose)
	for _, dirs := range s.families(loose) {
		for _, dir := range dirs {
			rivals[dir] = rivals[dir] || len(dirs) > 1
		}
	}
	var platform, plain []string
	for _, dir := range loose {
		switch {
		case rivals[dir] || isExample(dir) || isPlatform(dir) && path.Base(path.Dir(dir)) == "overlays" && len(groups) > 0:
			groups = append(groups, standAlone(dir))
		case isPlatform(dir):
			platform = append(platform, dir)
		default:
			plain = append(plain, dir)
		}
	}
	if len(plain)+len(platform) > 0 && !slices.ContainsFunc(groups, func(g *group) bool { return !g.isExample() }) {
		// Nothing comes in variants, so there is one cluster to deploy to.
		groups = append(groups, &group{label: label{cluster: onlyCluster}, members: plain})
	} else {
		for _, dir := range plain {
			groups = append(groups, standAlone(dir))
		}
	}
	return s.complete(groups, platform)
}

func standAlone(dir string) *group {
	return &group{label: label{cluster: nameAfter(dir), distro: labelByName(dir, nil).distro}, members: []string{dir}, alone: true}
}

func (g *group) isExample() bool { return g.alone && isExample(g.members[0]) }

// groupByName returns the clusters that paths name, and the overlays left over.
func (s *survey) groupByName(roots []string) (groups []*group, loose []string) {
	variants := s.sharedVariants(roots)
	named := map[string]*group{}
	at := func(l label) *group {
		if named[l.cluster] == nil {
			named[l.cluster] = &group{label: l}
		}
		return named[l.cluster]
	}
	for _, dir := range roots {
		if l := s.labelByPath(dir, variants); l.cluster == "" {
			loose = append(loose, dir)
		} else {
			g := at(l)
			g.members = append(g.members, dir)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if whole := onlyQualified(name, named); whole != nil {
			whole.members = append(whole.members, named[name].members...)
		} else {
			groups = append(groups, named[name])
		}
	}
	return groups, loose
}

// onlyQualified finds "prod-east" for "east", if no other environment has an east. Some paths just leave the environment out.
func onlyQualified(name string, named map[string]*group) (found *group) {
	for other, g := range named {
		if before, ok := strings.CutSuffix(other, "-"+name); ok && environment.MatchString(before) && !strings.Contains(before, "-") {
			if found != nil {
				return nil
			}
			found = g
		}
	}
	return found
}

// separate gives each alternative in a group a cluster of its own, with the
// group's other members beside it.
func (s *survey) separate(g *group) []*group {
	rivals := s.rivals(g.members)
	if len(rivals) == 0 {
		return []*group{g}
	}
	rest := slices.DeleteFunc(slices.Clone(g.members), func(dir string) bool { return rivals[dir] })
	var groups []*group
	for _, dir := range slices.Sorted(maps.Keys(rivals)) {
		variant := standAlone(dir)
		variant.distro, variant.members = g.distro, append(variant.members, rest...)
		groups = append(groups, variant)
	}
	return groups
}

// rivals returns the overlays that are an alternative to another of them: more
// than half of the smaller one's objects are in both. A few shared objects are
// no such sign, and are left for the rules to judge.
func (s *survey) rivals(dirs []string) map[string]bool {
	holders := map[manifest.ID][]string{}
	sizes := map[string]int{}
	shared := map[[2]string]int{}
	for _, dir := range dirs {
		for _, id := range s.built.ok[dir].ids {
			if id.Kind == "Namespace" { // every app in a namespace may declare it
				continue
			}
			sizes[dir]++
			for _, other := range holders[id] {
				shared[[2]string{other, dir}]++
			}
			holders[id] = append(holders[id], dir)
		}
	}
	rivals := map[string]bool{}
	for pair, count := range shared {
		if 2*count > min(sizes[pair[0]], sizes[pair[1]]) {
			rivals[pair[0]], rivals[pair[1]] = true, true
		}
	}
	return rivals
}

// complete adds the platform's overlays to every cluster that has no alternative to them.
func (s *survey) complete(groups []*group, platform []string) []*group {
	placed := map[string]bool{}
	for _, g := range groups {
		own := slices.Clip(g.members)
		for _, dir := range platform {
			if !g.isExample() && !s.rivals(append(own, dir))[dir] {
				g.members, placed[dir] = append(g.members, dir), true
			}
		}
		slices.Sort(g.members)
	}
	for _, dir := range platform {
		if !placed[dir] {
			groups = append(groups, standAlone(dir))
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return len(g.members) == 0 })
}
