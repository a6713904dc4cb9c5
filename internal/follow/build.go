package follow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/project"
	files "github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// carryOut builds what the result's plan names.
func (r *result) carryOut(ctx context.Context, w world) {
	var parts []*project.Content
	roots := w.roots[r.cluster]
	r.meet(r.plan.Err)
	r.beside = outputsRead(roots, r.plan)
	for i, how := range r.plan.Recipes {
		root := rootOf(roots, how)
		content, err := w.contentOf(ctx, how, root)
		if root != nil {
			r.root = cmp.Or(r.root, root.Name)
		}
		if r.meet(err); err != nil {
			r.unbuilt = append(r.unbuilt, how.Key())
			if root == nil && len(r.plan.Recipes) == 1 && how.IsLocalDirectory() && render.IsRefusal(err) {
				parts = r.ownPart(ctx, w, how)
			}
			continue
		}
		if !isOutput(root, how) { // which is plain files, however it was built
			r.vet(i, content)
		}
		if root != nil && root.Name != r.root && content == root.Content {
			r.beside = append(r.beside, root.Name)
		} else {
			parts = append(parts, content)
		}
	}
	if len(r.plan.Objects) > 0 {
		parts = append(parts, project.Generated(r.plan.Objects, r.plan.Template))
	}
	if len(parts) == 0 || r.err != nil {
		return
	}
	r.content, r.err = project.Join(parts)
	// All that an overlay writes is judged, whether or not it is applied.
	if r.err == nil && r.plan.Keep != nil && (r.root == "" || len(parts) > 1) {
		r.content, r.err = r.content.Keep(r.plan.Keep)
	}
	if i := slices.IndexFunc(roots, func(root load.Unit) bool { return root.Name == r.root }); i >= 0 && r.err == nil && r.plan.Persists {
		r.content, r.err = withEntryPoint(r.content, roots[i].Content, r.owner.ID)
	}
	if r.err == nil && r.plan.Finish != nil {
		r.err = r.finish()
	}
}

// ownPart builds what a kustomization has besides the charts and remote resources that are
// not allowed. A claim is often kept there, and its removal must not pass in silence.
func (r *result) ownPart(ctx context.Context, w world, how recipe.Recipe) []*project.Content {
	how.Partial = true
	content, err := w.contentOf(ctx, how, nil)
	if obstacle, ok := obstacleOf(err); ok {
		if r.blind = true; obstacle.Kind == inventory.BuildFailed { // it may need what was left out
			r.obstacles = append(slices.Clone(r.obstacles), owner.Unseen("", "its other objects do not build alone: %s", obstacle.Message))
		}
		return nil
	} else if err != nil {
		r.meet(err)
		return nil
	}
	if objects, _ := content.Objects(); len(objects) == 0 {
		return nil
	}
	r.plan.Uncertain = true
	return []*project.Content{content}
}

// contentOf builds a recipe, unless the root that it names, if any, holds its objects already.
func (w world) contentOf(ctx context.Context, how recipe.Recipe, root *load.Unit) (*project.Content, error) {
	if root != nil && len(how.Edits) == 0 && w.readsAlike(*root, how) {
		return root.Content, nil
	}
	if isOutput(root, how) && len(root.Content.Builds) > 0 {
		how.RenderedFrom = root.Content.Builds[0].Recipe.Path
	}
	built, err := w.revision.BuildRecipe(ctx, how)
	if errors.Is(err, render.ErrOutside) && how.Source.URL == "" && w.revision.Prefix != "" {
		return nil, &recipe.UnseenError{Reason: "it reads outside the root", Help: "move ensemble.yaml to the top of the repository"}
	} else if err != nil {
		return nil, err
	}
	return built.Content, nil
}

func (r *result) vet(recipe int, content *project.Content) {
	for _, built := range content.Builds {
		if r.plan.Vet != nil {
			r.refusals = slices.Concat(r.refusals, r.plan.Vet(recipe, owner.Built{Demands: built.Demands, Generators: built.Generators}))
		}
	}
}

// outputsRead names the overlays whose output lies below a plan's paths, and is deployed from there.
func outputsRead(roots []load.Unit, plan owner.Plan) (names []string) {
	for _, reads := range plan.Outputs {
		for _, root := range roots {
			if root.Folder != "" && slices.ContainsFunc(root.Content.Files, func(file files.File) bool { return reads(root.Folder, file.Name) }) {
				names = append(names, root.Name)
			}
		}
	}
	return names
}

// withEntryPoint keeps an owner in the root that it deploys, although it leaves out its own file.
func withEntryPoint(deployed, root *project.Content, id manifest.ID) (*project.Content, error) {
	isOwner := func(object manifest.Object) bool { return object.Kind == id.Kind && object.Name == id.Name }
	all, _ := root.Objects() // the walk has decoded them
	own, err := deployed.Objects()
	at := slices.IndexFunc(all, isOwner)
	if err != nil || at < 0 || slices.ContainsFunc(own, isOwner) {
		return deployed, err
	}
	entryPoint, err := root.Keep(func([]manifest.Object) []int { return []int{at} })
	if err != nil {
		return nil, err
	}
	return project.Join([]*project.Content{deployed, entryPoint})
}

// meet records an error, if there is one, as an obstacle or as what stops the run.
func (r *result) meet(err error) {
	obstacle, ok := obstacleOf(err)
	switch {
	case ok && obstacle.Kind == inventory.BuildFailed && (r.plan.Uncertain || r.plan.Unsettled):
		r.obstacles = append(slices.Clone(r.obstacles), owner.Unseen("", "it does not build from what is in sight: %s", obstacle.Message))
	case ok:
		r.obstacles = append(slices.Clone(r.obstacles), obstacle)
	case err != nil:
		r.err = fmt.Errorf("%s: %w", r.owner.ID, err)
	}
}

// rootOf returns the overlay or bootstrap directory that a recipe's path is.
func rootOf(roots []load.Unit, how recipe.Recipe) *load.Unit {
	i := slices.IndexFunc(roots, func(root load.Unit) bool {
		if root.Chart {
			return how.LocalChart() == root.Source
		}
		return how.IsLocalDirectory() && (how.Path == root.Source || how.Path == root.Folder)
	})
	if i < 0 {
		return nil
	}
	return &roots[i]
}

func isOutput(root *load.Unit, how recipe.Recipe) bool {
	return root != nil && root.Folder != "" && root.Folder == how.Path
}

// readsAlike reports whether a root already holds what a recipe with no edits would build.
func (w world) readsAlike(root load.Unit, how recipe.Recipe) bool {
	if root.Folder == "" { // a bootstrap directory was read in one controller's way, which need not be its owner's
		return !root.Chart && how.Files == nil && how.Artifact.IsDefault() && len(root.Content.Builds) == 1 && root.Content.Builds[0].Recipe.Reader == how.Reader
	}
	differs := func(b *project.Build) bool {
		return how.Reader == recipe.Flux && (b.RanHelm || w.revision.HidesFrom(how, b))
	}
	return how.Path == root.Folder || how.Files == nil && how.Artifact.IsDefault() && !slices.ContainsFunc(root.Content.Builds, differs)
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
		return owner.Unseen("", "its kustomization does not build without a plugin, and no plugin runs"), true
	}
	if unknown, ok := errors.AsType[*project.UnknownRevisionError](err); ok {
		return owner.Unseen("fetch it, or name it as `branch` if it is the deployed one", "%v", unknown), true
	}
	if unseen, ok := errors.AsType[*recipe.UnseenError](err); ok {
		return owner.Unseen(unseen.Help, "%s", unseen.Reason), true
	}
	if fault, _ := errors.AsType[*manifest.Error](err); project.DoesNotBuild(err) {
		return inventory.Obstacle{Kind: inventory.BuildFailed, Path: fault.Field, Message: err.Error()}, true
	}
	return inventory.Obstacle{}, false
}

// finish does to each object what the controller does last. Of its failures, the controller meets only the first.
func (r *result) finish() error {
	objects, err := r.content.Objects()
	if err != nil {
		return err
	}
	objects = slices.Clone(objects)
	var failures []inventory.Obstacle
	for i, built := range objects {
		var met []inventory.Obstacle
		objects[i], met = r.plan.Finish(built)
		for _, obstacle := range met {
			if obstacle.Kind.HidesObjects() {
				failures, obstacle = append(failures, obstacle), inventory.Obstacle{Kind: inventory.UnknownVariable}
			}
			obstacle.Index = i
			r.inObjects = append(r.inObjects, obstacle)
		}
	}
	r.obstacles = slices.Concat(r.obstacles, failures[:min(len(failures), 1)])
	r.content, err = r.content.Replaced(objects)
	return err
}
