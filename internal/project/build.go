package project

import (
	"bytes"
	"encoding/gob"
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
	Notes   []string
	Hosts   hosts.Summary
	Targets []render.Target

	Copied      []manifest.Copy // values that were copied out of Secrets
	HoldsSecret bool            // it has a Secret, or such a copy
	Volatile    bool            // it fetched or inflated something, which no read describes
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
		Recipe:  how, Reads: result.Reads, Notes: result.Notes, Hosts: hosts.Summarize(result.Objects),
		Targets: result.Targets, Copied: result.Copied, Volatile: result.Volatile,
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

// A storedBuild is a build's entry in the cache.
type storedBuild struct {
	Reads   []source.Read
	Files   []tree.File
	Notes   []string
	Hosts   hosts.Summary
	Targets []render.Target
	Objects []byte // encoded apart, since most runs need only the files
}

func store(b *Build) (storedBuild, error) {
	objects, err := b.Content.Objects()
	var encoded bytes.Buffer
	if err == nil {
		err = gob.NewEncoder(&encoded).Encode(objects)
	}
	return storedBuild{Reads: b.Reads, Files: b.Content.Files, Notes: b.Notes, Hosts: b.Hosts, Targets: b.Targets, Objects: encoded.Bytes()}, err
}

func (s storedBuild) restore(how recipe.Recipe) *Build {
	b := &Build{Recipe: how, Reads: s.Reads, Notes: s.Notes, Hosts: s.Hosts, Targets: s.Targets}
	b.Content = Lazy(s.Files, func() (all Loaded, err error) {
		err = gob.NewDecoder(bytes.NewReader(s.Objects)).Decode(&all.Objects)
		return all, err
	})
	b.Content.Builds = []*Build{b}
	return b
}
