package project

import (
	"context"
	"slices"
	"sync"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/worker"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// A builder builds each recipe once for each state of its inputs.
type builder struct {
	workers  *worker.Pool
	shelf    shelf
	progress func(built, total int)

	// cacheMissed is closed at the first build that the cache lacks. The verdict
	// will probably miss too, so the work that it needs can start then.
	cacheMissed chan struct{}
	closeMissed sync.Once

	mu       sync.Mutex
	asked    map[buildID]func() (*Build, error)
	finished map[string][]finishedBuild // by the recipe's key
	done     int
	expected int
}

type buildID struct{ commit, recipe string }

type finishedBuild struct {
	*Build
	at *Revision
}

func newBuilder(workers *worker.Pool, kept shelf, progress func(built, total int)) *builder {
	return &builder{
		workers: workers, shelf: kept, progress: progress, cacheMissed: make(chan struct{}),
		asked: map[buildID]func() (*Build, error){}, finished: map[string][]finishedBuild{},
	}
}

func (b *builder) once(ctx context.Context, at *Revision, how recipe.Recipe) (*Build, error) {
	id := buildID{at.Commit, how.Key()}
	b.mu.Lock()
	if b.asked[id] == nil {
		b.asked[id] = sync.OnceValues(func() (*Build, error) { return b.reuseOrBuild(ctx, at, how) })
	}
	get := b.asked[id]
	b.mu.Unlock()
	return get()
}

func (b *builder) reuseOrBuild(ctx context.Context, at *Revision, how recipe.Recipe) (*Build, error) {
	b.mu.Lock()
	known := b.finished[how.Key()]
	b.mu.Unlock()
	holds := func(other finishedBuild) bool { return source.Hold(at.Files.Store, other.Reads) }
	// Another revision may have been allowed more than today's is.
	if i := slices.IndexFunc(known, holds); i >= 0 && at.Commit != "" {
		return b.finish(finishedBuild{Build: known[i].Build, at: at}), nil
	}
	if built, ok := b.shelf.get(at, how); ok {
		return b.finish(finishedBuild{Build: built, at: at}), nil
	}
	b.closeMissed.Do(func() { close(b.cacheMissed) })
	built, err := b.build(ctx, at, how)
	if err != nil {
		return nil, err
	}
	b.shelf.put(at, built)
	return b.finish(finishedBuild{Build: built, at: at}), nil
}

func (b *builder) build(ctx context.Context, at *Revision, how recipe.Recipe) (*Build, error) {
	result, err := b.workers.Build(ctx, at.Commit, how, at.allowed)
	if err != nil {
		return nil, at.ExplainMissing(err)
	}
	return newBuild(how, result)
}

func (b *builder) finish(built finishedBuild) *Build {
	b.mu.Lock()
	defer b.mu.Unlock()
	key := built.Recipe.Key()
	b.finished[key] = append(b.finished[key], built)
	if b.done++; b.progress != nil {
		b.progress(b.done, max(b.expected, len(b.asked)))
	}
	return built.Build
}

func (b *builder) all() (builds []finishedBuild) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, known := range b.finished {
		builds = append(builds, known...)
	}
	return builds
}
