package project

import (
	"context"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/artifact"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// BuildRecipe is [Revision.Build] for any unit.
func (r *Revision) BuildRecipe(ctx context.Context, how recipe.Recipe) (_ *Build, err error) {
	if how.Revision != "" {
		if r, err = r.pinned(ctx, how.Revision); err != nil {
			return nil, err
		}
	}
	if how.Artifact, err = r.artifactOf(how); err != nil {
		return nil, err
	}
	if how.Ignored, err = r.ignoredFor(how); err != nil {
		return nil, err
	}
	return r.builder.once(ctx, r, how)
}

// HidesFrom reports whether a recipe's artifact lacks something that a build of these files read.
func (r *Revision) HidesFrom(how recipe.Recipe, built *Build) bool {
	spec, err := r.artifactOf(how)
	if err != nil {
		return true // the recipe's own build meets the error again
	}
	made, err := artifact.Open(r.Files, spec)
	return err != nil || !source.Hold(made.Files.Store, built.Reads) && source.Hold(r.Files.Store, built.Reads)
}

// artifactOf completes an artifact of this repository, which starts at its top and not at the root.
func (r *Revision) artifactOf(how recipe.Recipe) (spec artifact.Spec, err error) {
	spec = how.Artifact
	if r.Prefix != "" && how.Source.URL == "" && (how.Reader == recipe.Flux || len(spec.Copies) > 0) {
		spec.Prefix = r.Prefix
		spec.Outside, err = r.sourceIgnores()
	}
	return spec, err
}

// NotInGit lists the files of a work tree that Git ignores. A directory stands for all below it.
func (r *Revision) NotInGit() ([]string, error) {
	if r.ignored == nil {
		return nil, nil
	}
	return r.ignored()
}

// ignoredFor lists what Git ignores among the files that a controller would find by itself.
func (r *Revision) ignoredFor(how recipe.Recipe) ([]string, error) {
	if how.Reader == recipe.Kustomize || !how.IsLocalDirectory() || how.RenderedFrom != "" {
		return nil, nil
	}
	all, err := r.NotInGit()
	// Only a bootstrap path can be ignored as a whole, and that may be applied by hand.
	if slices.ContainsFunc(all, func(name string) bool { return tree.Within(name, how.Path) }) {
		return nil, err
	}
	if file, listed := render.KustomizationIn(r.Files, how.Path); listed && how.Files == nil && !slices.Contains(all, file) {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return len(how.Artifact.Copies) == 0 && !tree.Within(how.Path, name) }), err
}
