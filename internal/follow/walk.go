package follow

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/parallel"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// The limits on a tree of owners.
const (
	maxDepth  = 20
	maxOwners = 5000
	maxPasses = 4 * maxDepth
)

// A world is all that a walk starts from, at one revision.
type world struct {
	clusters   []owner.Cluster
	roots      map[string][]load.Unit // by cluster: its overlays and bootstrap
	context    map[string][]*project.Content
	repository func(cluster string) owner.Repository
	revision   *project.Revision
	atOnce     int
}

// A result is what became of one owner.
type result struct {
	owner owner.Object
	given answers
	plan  owner.Plan

	cluster   string // where its objects land
	root      string // the overlay or bootstrap directory that they are, if they are one
	content   *project.Content
	beside    []string             // further overlays that it deploys, which stay units of their own
	unbuilt   []string             // the keys of its recipes that gave nothing
	blind     bool                 // not even its own part builds, without what is not allowed
	obstacles []inventory.Obstacle // about the owner
	refusals  []inventory.Obstacle // of builds that are in sight, and so are judged all the same
	inObjects []inventory.Obstacle // about its objects, each with its Index
	err       error                // counts only if the result is final
}

func (r *result) isIncomplete() bool {
	return slices.ContainsFunc(r.obstacles, func(o inventory.Obstacle) bool { return o.Kind.HidesObjects() })
}

// walk follows owners until nothing changes. One owner may deploy the source or
// the variables of another, and a parent may patch itself, so no single order serves.
func walk(ctx context.Context, w world) (*tree, error) {
	results := map[onCluster]*result{}
	for range maxPasses {
		grown, err := grow(w, results)
		if err != nil {
			return nil, err
		}
		stale := slices.DeleteFunc(slices.Clone(grown.owners), func(n *node) bool {
			known := results[n.id]
			return known != nil && slices.Equal(known.owner.JSON, n.object.JSON) && known.owner.Unsettled == n.object.Unsettled &&
				known.owner.Uncertain == n.object.Uncertain && known.owner.LandsIn == n.object.LandsIn && known.given.holdIn(grown.index)
		})
		if len(stale) == 0 {
			return grown, grown.firstError()
		}
		fresh := make([]*result, len(stale))
		_ = parallel.Each(len(stale), w.atOnce, func(i int) error {
			fresh[i] = read(w, grown.index, stale[i])
			return nil
		})
		// Charts are slow and need the cluster's CRDs and ConfigMaps, so they wait for all else.
		chartsWait := slices.ContainsFunc(fresh, func(r *result) bool { return !hasChart(r.plan) })
		waits := func(r *result) bool { return chartsWait && hasChart(r.plan) }
		_ = parallel.Each(len(fresh), 2*w.atOnce, func(i int) error {
			if !waits(fresh[i]) {
				fresh[i].carryOut(ctx, w)
			}
			return nil
		})
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		for i, r := range fresh {
			if !waits(r) {
				results[stale[i].id] = r
			}
		}
	}
	return nil, errors.New("the controllers' objects keep changing one another, so what they deploy never settles; look for an owner that patches its own parent")
}

func read(w world, seen *index, n *node) *result {
	r := &result{owner: n.object, given: answers{}}
	r.plan = readers[groupKind{n.id.Group, n.id.Kind}](n.object, sight{seen, w, n.id.cluster, r.given})
	r.cluster, r.obstacles = cmp.Or(r.plan.Cluster, n.id.cluster), r.plan.Obstacles
	return r
}

func hasChart(plan owner.Plan) bool {
	return slices.ContainsFunc(plan.Recipes, func(r recipe.Recipe) bool { return r.Chart != nil })
}
