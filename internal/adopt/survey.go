package adopt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ensemblectl/ensemblectl/internal/hosts"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A survey is a layout, and what its overlays build.
type survey struct {
	*layout

	store   source.Store
	workers int
	render  func(dir string) (*project.Build, error)

	mu     sync.Mutex
	built  map[string]build
	failed map[string]Omission
	err    error // why the survey itself failed
}

// A build is what grouping needs of an overlay's objects.
type build struct {
	ids      []manifest.ID
	pointers []hosts.Pointer
}

func newSurvey(ctx context.Context, p *project.Project, files fs.FS) (*survey, error) {
	l, err := scan(files, func(names []string) (map[string]string, error) { return p.Ignored(ctx, names) })
	if err != nil {
		return nil, err
	}
	return &survey{
		layout: l, store: p.Today.Files.Store, workers: p.Workers.Size(),
		render: func(dir string) (*project.Build, error) { return p.Today.Build(ctx, dir) },
		built:  map[string]build{}, failed: map[string]Omission{},
	}, nil
}

// buildAll returns the overlays that build.
func (s *survey) buildAll(ctx context.Context, dirs []string) []string {
	var running errgroup.Group
	running.SetLimit(s.workers)
	for _, dir := range dirs {
		running.Go(func() error { s.build(dir); return ctx.Err() })
	}
	if running.Wait() != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return !s.build(dir) })
}

// build builds an overlay once, and reports whether it could be rendered.
func (s *survey) build(dir string) bool {
	s.mu.Lock()
	_, done := s.built[dir]
	_, failed := s.failed[dir]
	s.mu.Unlock()
	if done || failed {
		return done
	}
	built, err := s.render(dir)
	if err == nil {
		err = s.checkWritable(built)
	}
	var objects []manifest.Object
	if err == nil {
		objects, err = built.Content.Objects()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.failed[dir] = explain(dir, err)
		return false
	}
	b := build{pointers: hosts.Pointers(objects)}
	for _, object := range objects {
		b.ids = append(b.ids, object.ID)
	}
	s.built[dir] = b
	return true
}

// checkWritable refuses a build that render would refuse to write.
func (s *survey) checkWritable(built *project.Build) error {
	rules, err := s.ignored(built.FilesRead())
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.err = errors.Join(s.err, err)
		return err
	}
	if len(rules) > 0 {
		file := slices.Min(slices.Collect(maps.Keys(rules)))
		return fmt.Errorf("reads %s, which Git ignores by %s, so its output is never written", file, rules[file])
	}
	return nil
}
