package adopt

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/hosts"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/internal/worker"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// A survey is a layout, and what its overlays build.
type survey struct {
	*layout

	store   source.Store
	workers int
	render  func(dir string) (*worker.Built, error)
	close   func()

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

func newSurvey(ctx context.Context, root *os.Root, inGit bool, allow render.Options) (*survey, error) {
	ignored := func([]string) (map[string]string, error) { return map[string]string{}, nil }
	if inGit {
		repo := gitfs.Open(root.Name())
		tracked, err := repo.Tracked(ctx)
		if err != nil {
			return nil, err
		}
		ignored = func(files []string) (map[string]string, error) {
			return repo.Ignored(ctx, slices.DeleteFunc(slices.Clone(files), func(file string) bool { return tracked[file] }))
		}
	}
	l, err := scan(root.FS(), ignored)
	if err != nil {
		return nil, err
	}
	spec := source.Spec{Root: root.Name(), Git: inGit}
	store, release, err := source.Open(ctx, spec)
	if err != nil {
		return nil, err
	}
	pool := worker.NewPool(spec)
	return &survey{
		layout: l, store: store, workers: pool.Size(),
		render: func(dir string) (*worker.Built, error) { return pool.Build(ctx, dir, allow) },
		close:  func() { pool.Close(); release() },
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
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.failed[dir] = explain(dir, err)
		return false
	}
	b := build{pointers: hosts.Pointers(built.Objects)}
	for _, object := range built.Objects {
		b.ids = append(b.ids, object.ID)
	}
	s.built[dir] = b
	return true
}

// checkWritable refuses a build that render would refuse to write.
func (s *survey) checkWritable(built *worker.Built) error {
	rules, err := s.ignored(source.FilesRead(built.Facts))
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
	_, err = tree.Files(built.Objects)
	return err
}
