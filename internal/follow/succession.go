package follow

import (
	"cmp"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A succession says what today has in the place of a baseline's units and owners.
type succession struct {
	today    *tree
	byOwner  map[onCluster]*unit
	byName   map[onCluster]*unit
	bySource map[onCluster]*unit
}

func newSuccession(today *tree) succession {
	s := succession{today, map[onCluster]*unit{}, map[onCluster]*unit{}, map[onCluster]*unit{}}
	for _, u := range slices.Backward(today.units) {
		if s.byName[rootID(u.cluster, u.Name)] = u; u.owner != nil {
			s.byOwner[u.owner.id] = u
		}
		if u.Followed && u.Source != "" {
			s.bySource[rootID(u.cluster, u.Source)] = u
		}
	}
	return s
}

// of returns the unit that carries on a deployed one, or nil. An owner keeps its objects
// wherever their files move, and so does a directory that is now followed, not declared.
func (s succession) of(was *unit) *unit {
	if was.owner == nil {
		return cmp.Or(s.byName[rootID(was.cluster, was.Name)], s.bySource[rootID(was.cluster, was.Source)])
	}
	if now := s.byOwner[was.owner.id]; now != nil && now.cluster == was.cluster {
		return now
	}
	return s.byName[rootID(was.cluster, was.Name)]
}

// names gives some deployed units of one cluster the names of their successors, as far as those are free.
func (s succession) names(deployed []*unit) map[*unit]string {
	names, taken := map[*unit]string{}, map[string]bool{}
	for _, u := range deployed {
		names[u], taken[u.Name] = u.Name, true
	}
	for _, u := range deployed {
		if now := s.of(u); now != nil && !taken[now.Name] {
			names[u], taken[now.Name] = now.Name, true
		}
	}
	return names
}

// owners describes the chain above a deployed unit, with what became of each owner.
func (s succession) owners(was *unit) []inventory.Owner {
	chain, _ := was.owner.chain()
	owners := was.owners()
	for i, n := range chain {
		// A parent that cannot be followed may well deploy it still.
		hidden := isHidden(chain[i+1:], s.today)
		switch now := s.today.byID[n.id]; {
		case now != nil:
			owners[i].After = now.object.Object
			owners[i].Moved = !hidden && !holds(s.of(n.holder), now)
			owners[i].Retargeted = now.result.cluster != n.result.cluster && !now.result.isIncomplete()
		case hidden:
			owners[i].After = n.object.Object
		}
	}
	return owners
}

// holds allows for an owner that two units define.
func holds(u *unit, n *node) bool {
	return u != nil && (u == n.holder || idsOf(&u.Unit)[n.object.ID])
}

// withEditor says where a deployed unit's removals were made: at the nearest
// owner that is still there, or in the unit just below it.
func (s succession) withEditor(u *unit) load.Unit {
	was := u.Unit
	was.Holder, was.DroppedFrom = nil, &u.Unit
	chain, _ := u.owner.chain()
	for _, n := range chain {
		if now := s.today.byID[n.id]; now != nil {
			was.Holder, was.OwnerIndex = &now.holder.Unit, now.index
			break
		}
		was.DroppedFrom = &n.holder.Unit
	}
	return was
}

// seenOwners lists the keys of a deployed unit's owners that were followed in full, and still are if they exist.
func (s succession) seenOwners(held []*node) (keys []string) {
	for _, n := range held {
		if now := s.today.byID[n.id]; !n.result.isIncomplete() && (now == nil || !now.result.isIncomplete()) {
			keys = append(keys, inventory.Key(n.id.ID, cmp.Or(n.id.Namespace, "?"+n.holder.Name)))
		}
	}
	return keys
}

// isHidden reports whether the nearest of some owners that still exists could not be followed in full.
func isHidden(chain []*node, today *tree) bool {
	for _, n := range chain {
		if now := today.byID[n.id]; now != nil {
			return now.result.isIncomplete()
		}
	}
	return false
}

func idsOf(u *load.Unit) map[manifest.ID]bool {
	ids := map[manifest.ID]bool{}
	if u != nil {
		objects, _ := u.Content.Objects() // the walk has decoded them
		for _, object := range objects {
			ids[object.ID] = true
		}
	}
	return ids
}
