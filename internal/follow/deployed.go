package follow

import (
	"context"
	"fmt"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/baseline"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// deployed is what the baselines' owners have put on the clusters.
type deployed struct {
	units   []*unit
	unknown []*node // owners that have not built for some commits
}

func walkBaselines(ctx context.Context, all worlds, today *tree) (found deployed, err error) {
	var done []*baseline.Baseline
	for _, c := range all.clusters {
		base := c.Baseline
		if base == nil || slices.Contains(done, base) {
			continue
		}
		done = append(done, base)
		then, err := walk(ctx, all.at(ctx, base.Revision, func(c load.Cluster) []load.Unit {
			if c.Baseline != base {
				return nil
			}
			return c.Previous
		}))
		if err != nil {
			return found, fmt.Errorf("in the baseline, %w", err)
		}
		// What is as broken today has no change to judge.
		broken := slices.DeleteFunc(slices.Clone(then.owners), func(n *node) bool {
			now := today.byID[n.id]
			return !isBroken(n) || now != nil && now.result.isIncomplete()
		})
		earlier, err := lookBack(ctx, all, base, broken)
		if err != nil {
			return found, err
		}
		found.units, found.unknown = slices.Concat(found.units, then.units, earlier.units), append(found.unknown, earlier.unknown...)
	}
	return found, nil
}

func isBroken(n *node) bool {
	return n.result.content == nil && slices.ContainsFunc(n.result.obstacles, func(o inventory.Obstacle) bool {
		return o.Kind == inventory.BuildFailed || o.Kind == inventory.MissingPath
	})
}

// lookBack finds the last good build of owners that do not build in a baseline, which is still live.
func lookBack(ctx context.Context, all worlds, base *baseline.Baseline, broken []*node) (found deployed, err error) {
	if len(broken) == 0 {
		return found, nil
	}
	for earlier, err := range base.Earlier(ctx) {
		if err != nil {
			return found, err
		}
		then, err := walk(ctx, all.at(ctx, earlier.Revision, func(c load.Cluster) []load.Unit { return load.Deployed(ctx, c, earlier) }))
		if err != nil {
			return found, fmt.Errorf("before the baseline, %w", err)
		}
		broken = slices.DeleteFunc(broken, func(n *node) bool {
			was := then.byID[n.id]
			if was == nil || isBroken(was) {
				return was == nil // then it never deployed anything
			}
			for _, u := range then.units {
				if chain, _ := u.owner.chain(); u.Followed && slices.Contains(chain, was) {
					found.units = append(found.units, u)
				}
			}
			return true
		})
		if len(broken) == 0 {
			break
		}
	}
	found.unknown = broken
	return found, nil
}

// withPrevious gives a cluster its deployed units, each under the name of its successor.
func withPrevious(c load.Cluster, today *tree, before deployed) load.Cluster {
	name, current := keyOf(c), load.ByName(c.Units)
	byOwner, taken := map[onCluster]string{}, map[string]bool{}
	for _, u := range today.units {
		if u.cluster == name && u.owner != nil {
			byOwner[u.owner.id] = u.Name
		}
	}
	own := slices.DeleteFunc(slices.Clone(before.units), func(u *unit) bool { return u.cluster != name })
	for _, u := range own {
		taken[u.Name] = true
	}
	c.Previous, c.Context = nil, slices.Clone(c.Context)
	for _, u := range own {
		was := u.Unit
		chain, _ := u.owner.chain()
		was.Owners = u.owners()
		for i, n := range chain {
			if now := today.byID[n.id]; now != nil {
				was.Owners[i].After = now.object.Object
			}
		}
		// A move between directories under one owner removes nothing.
		if u.owner != nil && current[was.Name] == nil && byOwner[u.owner.id] != "" && !taken[byOwner[u.owner.id]] {
			was.Name = byOwner[u.owner.id]
		}
		// What can no longer be built or seen is not removed: it stays on the cluster.
		if u.Followed && isHidden(chain, today) {
			stillBuilt := idsOf(current[was.Name])
			c.Context = append(c.Context, was.Content.Without(stillBuilt).InNamespace(was.Namespace))
			if was.Content = was.Content.Only(stillBuilt); len(stillBuilt) == 0 {
				continue
			}
		} else if doubtful := mayRemain(&was, current[was.Name]); u.owner != nil && len(doubtful) > 0 {
			c.Context, was.Content = append(c.Context, was.Content.Only(doubtful).InNamespace(was.Namespace)), was.Content.Without(doubtful)
			c.Notes = append(c.Notes, was.Name+": a name holds a variable whose value is not known, so no rule judged whether that object is replaced")
		}
		c.Previous = append(c.Previous, was)
	}
	for _, n := range before.unknown {
		if unit := byOwner[n.id]; unit != "" {
			c.NoBaseline = append(c.NoBaseline, unit)
		} else if n.result.cluster == name {
			c.NoBaseline = append(c.NoBaseline, n.id.ID.String())
		}
	}
	return c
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
