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
	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// carryOut builds what the result's plan names.
func (r *result) carryOut(ctx context.Context, w world) {
	var parts []*project.Content
	r.meet(r.plan.Err)
	r.beside = outputsRead(w.roots[r.cluster], r.plan)
	for _, how := range r.plan.Recipes {
		if root := rootOf(w.roots[r.cluster], how); root != nil {
			if r.root = cmp.Or(r.root, root.Name); len(how.Edits) == 0 && readsAlike(*root, how) {
				if r.root == root.Name {
					parts = append(parts, root.Content)
				} else {
					r.beside = append(r.beside, root.Name)
				}
				continue
			}
			if root.Folder != "" && how.Path == root.Folder && len(root.Content.Builds) > 0 {
				how.RenderedFrom = root.Content.Builds[0].Recipe.Path
			}
		}
		built, err := w.build(ctx, how)
		if errors.Is(err, render.ErrOutside) && how.Source.URL == "" && w.repository(r.cluster).Prefix != "" {
			err = &recipe.UnseenError{Reason: "it reads outside the root", Help: "move ensemble.yaml to the top of the repository"}
		}
		if r.meet(err); err == nil {
			parts = append(parts, built.Content)
		} else {
			r.unbuilt = append(r.unbuilt, how.Key())
		}
	}
	if len(r.plan.Objects) > 0 {
		parts = append(parts, project.Generated(r.plan.Objects, r.plan.Template))
	}
	if len(parts) > 0 && r.err == nil {
		r.content, r.err = project.Join(parts)
	}
	// Flux builds with plugins off (Build in fluxcd/pkg, kustomize/kustomize_generator.go).
	if r.content != nil && r.owner.Kind == "Kustomization" && !isRendered(w.roots[r.cluster], r.plan.Recipes[0]) {
		for _, left := range r.content.Generators() {
			r.meet(&manifest.Error{File: left.At.File, Line: left.At.Line, Cause: "Flux runs no plugin; list the files under resources, and let Flux decrypt them"})
		}
	}
	// All that an overlay writes is judged, whether or not it is applied.
	if r.content != nil && r.plan.Keep != nil && (r.root == "" || len(parts) > 1) {
		r.content, r.err = r.content.Keep(r.plan.Keep)
	}
	if i := slices.IndexFunc(w.roots[r.cluster], func(root load.Unit) bool { return root.Name == r.root }); i >= 0 && r.content != nil {
		r.content, r.err = withEntryPoint(r.content, w.roots[r.cluster][i].Content, r.owner.ID)
	}
	if r.content != nil && r.plan.Finish != nil {
		r.err = r.finish()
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

// withEntryPoint keeps an Application in the root that it deploys, although it leaves out its own file.
func withEntryPoint(deployed, root *project.Content, id manifest.ID) (*project.Content, error) {
	isOwner := func(object manifest.Object) bool { return object.Kind == id.Kind && object.Name == id.Name }
	all, _ := root.Objects() // the walk has decoded them
	own, err := deployed.Objects()
	at := slices.IndexFunc(all, isOwner)
	if err != nil || at < 0 || id.Group != argocd.Group || slices.ContainsFunc(own, isOwner) {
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
	case ok && obstacle.Kind == inventory.BuildFailed && r.plan.Uncertain:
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

func isRendered(roots []load.Unit, how recipe.Recipe) bool {
	root := rootOf(roots, how)
	return root != nil && root.Folder == how.Path
}

// readsAlike reports whether a root already holds what a recipe with no edits would build.
// A bootstrap directory was read in one controller's way, which need not be its owner's.
func readsAlike(root load.Unit, how recipe.Recipe) bool {
	if len(root.Content.Builds) == 1 && root.Content.Builds[0].Recipe.Key() == how.Key() {
		return true
	}
	// What was fetched may have been a chart, which Flux cannot inflate.
	mayHaveChart := how.Reader == recipe.Flux && slices.ContainsFunc(root.Content.Builds, func(b *project.Build) bool { return b.RanHelm })
	return root.Folder != "" && (how.Path == root.Folder || how.Files == nil && how.Artifact.IsZero() && !mayHaveChart)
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
