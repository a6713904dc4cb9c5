package follow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// carryOut builds what the result's plan names.
func (r *result) carryOut(ctx context.Context, w world) {
	var parts []*project.Content
	for _, how := range r.plan.Recipes {
		if root := rootOf(w.roots[r.cluster], how); root != nil && len(r.plan.Recipes) == 1 {
			if r.root = root.Name; len(how.Edits) == 0 && readsAlike(*root, how) {
				parts = append(parts, root.Content)
				continue
			}
			if how.Path == root.Folder && len(root.Content.Builds) > 0 {
				how.RenderedFrom = root.Content.Builds[0].Recipe.Path
			}
		}
		built, err := w.build(ctx, how)
		if obstacle, ok := obstacleOf(err); ok {
			r.obstacles = append(slices.Clone(r.obstacles), obstacle)
		} else if err != nil {
			r.err = fmt.Errorf("%s: %w", r.owner.ID, err)
		} else {
			parts = append(parts, built.Content)
		}
	}
	if len(r.plan.Objects) > 0 {
		parts = append(parts, project.Given(r.plan.Objects))
	}
	if len(parts) > 0 && r.err == nil {
		r.content, r.err = project.Join(parts)
	}
	if r.content != nil && r.plan.Finish != nil {
		r.content, r.inObjects, r.err = finish(r.content, r.plan)
	}
}

// rootOf returns the overlay or bootstrap directory that a recipe's path is.
func rootOf(roots []load.Unit, how recipe.Recipe) *load.Unit {
	i := slices.IndexFunc(roots, func(root load.Unit) bool { return how.Path == root.Source || how.Path == root.Folder })
	if i < 0 || !how.IsLocalDirectory() {
		return nil
	}
	return &roots[i]
}

// readsAlike reports whether a root already holds what a recipe with no edits would build.
// A bootstrap directory was read in one controller's way, which need not be its owner's.
func readsAlike(root load.Unit, how recipe.Recipe) bool {
	return root.Folder != "" || len(root.Content.Builds) == 1 && root.Content.Builds[0].Recipe.Key() == how.Key()
}

// obstacleOf tells the errors that are about one owner from those that stop the run.
func obstacleOf(err error) (inventory.Obstacle, bool) {
	if refused, ok := errors.AsType[*fetch.NotAllowedError](err); ok {
		return owner.NotAllowed(refused), true
	}
	if _, ok := errors.AsType[*render.HelmNotAllowedError](err); ok {
		obstacle := owner.Unseen("add `helm: true` to ensemble.yaml", "its kustomization has helmCharts, which need the helm program")
		obstacle.Need.Helm = true
		return obstacle, true
	}
	if _, ok := errors.AsType[*render.PluginError](err); ok {
		return owner.Unseen("", "its kustomization has a plugin, and no plugin runs"), true
	}
	if unknown, ok := errors.AsType[*project.UnknownRevisionError](err); ok {
		return owner.Unseen("fetch it, or name it as `branch` if it is the deployed one", "%v", unknown), true
	}
	if unseen, ok := errors.AsType[*recipe.UnseenError](err); ok {
		return owner.Unseen(unseen.Help, "%s", unseen.Reason), true
	}
	if project.DoesNotBuild(err) {
		return inventory.Obstacle{Kind: inventory.BuildFailed, Message: err.Error()}, true
	}
	return inventory.Obstacle{}, false
}

func finish(content *project.Content, plan owner.Plan) (_ *project.Content, obstacles []inventory.Obstacle, _ error) {
	objects, err := content.Objects()
	if err != nil {
		return nil, nil, err
	}
	objects = slices.Clone(objects)
	for i, built := range objects {
		var met []inventory.Obstacle
		objects[i], met = plan.Finish(built)
		for _, obstacle := range met {
			obstacle.Index = i
			obstacles = append(obstacles, obstacle)
		}
	}
	finished, err := content.Replaced(objects)
	return finished, obstacles, err
}
