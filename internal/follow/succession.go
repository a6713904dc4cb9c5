package follow

import (
	"cmp"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A succession says what today has in the place of a baseline's units and owners.
type succession struct {
	today    *tree
	byOwner  map[onCluster][]*unit // first the one that it builds
	byName   map[onCluster]*unit
	bySource map[onCluster]*unit
}

func newSuccession(today *tree) succession {
	s := succession{today, map[onCluster][]*unit{}, map[onCluster]*unit{}, map[onCluster]*unit{}}
	for _, u := range slices.Backward(today.units) {
		if s.byName[rootID(u.cluster, u.Name)] = u; u.asWritten {
			s.byOwner[u.owner.id] = append(s.byOwner[u.owner.id], u)
		} else if u.owner != nil {
			s.byOwner[u.owner.id] = slices.Insert(s.byOwner[u.owner.id], 0, u)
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
	namesake, owned := s.byName[rootID(was.cluster, was.Name)], s.byOwner[was.owner.id]
	if len(owned) > 0 && owned[0].cluster == was.cluster && !slices.Contains(owned, namesake) && (namesake == nil || !was.asWritten) {
		return owned[0]
	}
	return namesake
}

// isAbandoned reports whether an overlay is still there, but its owner has turned to other objects.
func (s succession) isAbandoned(was *unit) bool {
	if was.owner == nil || was.Followed || s.byName[rootID(was.cluster, was.Name)] == nil {
		return false
	}
	now, before := s.today.byID[was.owner.id], idsOf(&was.Unit)
	if now == nil || now.result.cluster != was.cluster || isHidden([]*node{was.owner}, s.today) {
		return false
	}
	return !slices.ContainsFunc(s.byOwner[now.id], func(u *unit) bool {
		objects, _ := u.Content.Objects() // the walk has decoded them
		return u.Name == was.Name || slices.ContainsFunc(objects, func(object manifest.Object) bool { return before[object.ID] })
	})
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
		} else if s.isAbandoned(u) {
			names[u] += " under " + u.owner.id.String() // so that its objects have left that owner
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
			owners[i].Moved = !hidden && !holds(s.of(n.holder), now) && !haveOneOwner(n.holder, now.holder)
			owners[i].Retargeted = now.result.cluster != n.result.cluster && !isHidden(chain[i:], s.today)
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

func haveOneOwner(a, b *unit) bool {
	return a.owner != nil && b.owner != nil && a.owner.id == b.owner.id
}

// isNamed reports whether a run is about the nearest unit that held one of some owners, and is still there.
func (s succession) isNamed(chain []*node, chosen selection.Selection) bool {
	for _, n := range chain {
		if holder := s.of(n.holder); holder != nil {
			return holder.isNamed(chosen)
		}
	}
	return false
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

// survivor returns the results, then and now, of the nearest of some owners that still exists.
func survivor(chain []*node, today *tree) (was, now *result) {
	for _, n := range chain {
		if now := today.byID[n.id]; now != nil {
			return n.result, now.result
		}
	}
	return nil, nil
}

// isHidden reports whether what some owners deployed may only have gone out of sight. A gap
// that was there before hides nothing that was seen, such as a chart beside a directory.
func isHidden(chain []*node, today *tree) bool {
	was, now := survivor(chain, today)
	if now != nil && now.blind && !was.blind {
		return true
	}
	return now != nil && slices.ContainsFunc(now.obstacles, func(o inventory.Obstacle) bool {
		isOld := o.Kind == inventory.Unseen && slices.ContainsFunc(was.obstacles, func(old inventory.Obstacle) bool {
			return old.Kind == o.Kind && old.Message == o.Message && old.Need == o.Need
		})
		return o.Kind.HidesObjects() && !isOld
	})
}

// mayBeTakenOver reports whether what is out of sight may now make what seems gone:
// some hidden values, or an unseen source that has changed.
func mayBeTakenOver(chain []*node, today *tree) bool {
	was, now := survivor(chain, today)
	return now != nil && (now.plan.Uncertain || slices.ContainsFunc(now.unbuilt, func(key string) bool { return !slices.Contains(was.unbuilt, key) }))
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
