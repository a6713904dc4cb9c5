package project

import (
	"errors"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/hosts"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/internal/worker"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// A Build is what became of one recipe. It is valid wherever its reads hold,
// and is never changed once made.
type Build struct {
	Content *Content
	Recipe  recipe.Recipe
	Reads   []source.Read
	Traits
}

// Traits are what is known of a build without decoding its objects.
type Traits struct {
	Notes   []string
	Hosts   hosts.Summary
	Targets []render.Target
	Chart   render.Chart
	Demands render.Demands
	// Generators are the plugins that were left out. With any, the build must not be written.
	Generators []manifest.Generator

	Copied      []manifest.Copy // values that were copied out of Secrets
	HoldsSecret bool            // it has a Secret, or such a copy
	Volatile    bool            // it fetched something that may move, which no read describes
	RanHelm     bool
}

// FilesRead lists the sources that a build read.
func (b *Build) FilesRead() []string {
	return source.FilesRead(b.Reads)
}

func newBuild(how recipe.Recipe, result *worker.Built) (*Build, error) {
	files, err := tree.Files(result.Objects)
	if err != nil {
		return nil, &manifest.Error{File: how.Name(), Cause: err.Error()}
	}
	b := &Build{
		Content: Ready(files, Loaded{Objects: result.Objects}),
		Recipe:  how, Reads: result.Reads,
	}
	b.Traits = Traits{
		Notes: result.Notes, Hosts: hosts.Summarize(result.Objects),
		Targets: result.Targets, Chart: result.Chart, Demands: result.Demands, Generators: result.Generators, Copied: result.Copied, Volatile: result.Volatile, RanHelm: result.RanHelm,
		HoldsSecret: len(result.Copied) > 0 || slices.ContainsFunc(result.Objects, secret.In),
	}
	b.Content.Builds = []*Build{b}
	return b, nil
}

// DoesNotBuild reports whether a build's error lies in the sources. Any other,
// such as a failed fetch or a dead worker, says nothing about them.
func DoesNotBuild(err error) bool {
	_, inSources := errors.AsType[*manifest.Error](err)
	_, notFetched := errors.AsType[*fetch.Error](err)
	_, noProgram := errors.AsType[*fetch.MissingProgramError](err)
	return inSources && !notFetched && !noProgram
}
