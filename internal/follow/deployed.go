package follow

import (
	"context"
	"fmt"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/baseline"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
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
		// A controller applies nothing of a build that fails in part.
		applied := slices.DeleteFunc(then.units, func(u *unit) bool {
			chain, _ := u.owner.chain()
			return u.Followed && slices.ContainsFunc(chain, func(n *node) bool { return isBroken(n) && slices.Contains(broken, n) })
		})
		earlier, err := lookBack(ctx, all, base, broken)
		if err != nil {
			return found, err
		}
		found.units, found.unknown = slices.Concat(found.units, applied, earlier.units), append(found.unknown, earlier.unknown...)
	}
	return found, nil
}

// isBroken passes over an overlay, which has its own baseline, and a set that still gives some Applications.
func isBroken(n *node) bool {
	r := n.result
	return (r.content == nil || r.root == "" && len(r.plan.Objects) == 0) && slices.ContainsFunc(r.obstacles, func(o inventory.Obstacle) bool {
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
func withPrevious(c load.Cluster, chosen selection.Selection, today *tree, before deployed) load.Cluster {
	name, current, next := keyOf(c), load.ByName(c.Units), newSuccession(today)
	own := slices.DeleteFunc(slices.Clone(before.units), func(u *unit) bool { return u.cluster != name })
	names := next.names(own)
	c.Previous, c.Context = nil, slices.Clone(c.Context)
	for _, u := range own {
		chain, _ := u.owner.chain()
		was, hidden := withTodaysVariables(next.withEditor(u), current[names[u]])
		was.Name, was.Owners, was.Seen = names[u], next.owners(u), next.seenOwners(u.held)
		was.Uncertain = was.Uncertain || u.Followed && mayBeTakenOver(chain, today)
		// A run answers for what it takes from an owner, on whichever cluster that landed.
		if u.owner != nil && (current[was.Name] == nil || today.byID[u.owner.id] == nil) {
			was.Named = (c.Chosen.Linted || chosen.Request.Cluster == "") && next.isNamed(chain, chosen)
			c.Chosen.Linted = c.Chosen.Linted || was.Named
		}
		// What can no longer be built or seen is not removed: it stays on the cluster.
		if u.Followed && isHidden(chain, today) {
			stillBuilt := idsOf(current[was.Name])
			c.Context = append(c.Context, was.Content.Without(stillBuilt).InNamespace(was.Namespace))
			if was.Content = was.Content.Only(stillBuilt); len(stillBuilt) == 0 {
				continue
			}
		} else if doubtful := mayRemain(&was, current[was.Name], hidden); u.owner != nil && len(doubtful) > 0 {
			c.Context, was.Content = append(c.Context, was.Content.Only(doubtful).InNamespace(was.Namespace)), was.Content.Without(doubtful)
			c.Notes = append(c.Notes, was.Name+": a name holds a variable whose value is not known, so no rule judged whether that object is replaced")
		}
		c.Previous = append(c.Previous, was)
	}
	for _, n := range before.unknown {
		if now := next.byOwner[n.id]; len(now) > 0 && now[0].cluster == name {
			c.NoBaseline = append(c.NoBaseline, now[0].Name)
		} else if n.result.cluster == name {
			c.NoBaseline = append(c.NoBaseline, n.id.String())
		}
	}
	return c
}
