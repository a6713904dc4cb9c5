package adopt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/parallel"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A survey is a layout, and what its overlays build.
type survey struct {
	*layout

	store source.Store
	built builds
}

// builds is what became of some overlays.
type builds struct {
	ok     map[string]build
	failed map[string]Omission
	read   map[string]bool // the files of those that build
}

// A build is what grouping needs of an overlay's objects.
type build struct {
	ids        []manifest.ID
	controller string // that reads the owners among them
	partial    bool   // it can be checked but not rendered, as when a plugin was left out
}

func buildAll(ctx context.Context, p *project.Project, dirs []string) (builds, error) {
	results, failures := make([]*project.Build, len(dirs)), make([]error, len(dirs))
	if err := parallel.Each(len(dirs), p.Workers.Size(), func(i int) error {
		results[i], failures[i] = p.Today.Build(ctx, dirs[i])
		return ctx.Err()
	}); err != nil {
		return builds{}, err
	}
	all := builds{ok: map[string]build{}, failed: map[string]Omission{}, read: map[string]bool{}}
	for i := range dirs {
		if failures[i] == nil {
			for _, file := range results[i].FilesRead() {
				all.read[file] = true
			}
		}
	}
	ignored, err := p.Ignored(ctx, slices.Sorted(maps.Keys(all.read)))
	for i, dir := range dirs {
		if failures[i] != nil {
			all.failed[dir] = explain(dir, failures[i])
			continue
		}
		objects, decodeErr := results[i].Content.Objects()
		b := build{controller: controllerOf(objects), partial: len(results[i].Generators) > 0}
		if unwritable := checkWritable(results[i], ignored); unwritable != nil && b.controller == "" {
			all.failed[dir] = explain(dir, unwritable)
			continue
		} else if unwritable != nil {
			b.partial = true // an entry point is never written, so it may read a local mirror or key
		}
		for _, object := range objects {
			b.ids = append(b.ids, object.ID)
		}
		all.ok[dir], err = b, errors.Join(err, decodeErr)
	}
	return all, err
}

// working returns those of some overlays that build.
func (b builds) working(dirs []string) []string {
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		_, failed := b.failed[dir]
		return failed
	})
}

// checkWritable refuses a build that render would refuse to write.
func checkWritable(built *project.Build, ignored map[string]string) error {
	for _, file := range slices.Sorted(slices.Values(built.FilesRead())) {
		if ignored[file] != "" {
			return fmt.Errorf("reads %s, which Git ignores by %s, so its output is never written", file, ignored[file])
		}
	}
	return nil
}
