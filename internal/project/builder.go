package project

import (
	"context"
	"slices"
	"strconv"
	"sync"

	"github.com/ensemblectl/ensemblectl/internal/cache"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/worker"
)

// A builder builds each overlay once for each state of its inputs.
type builder struct {
	workers  *worker.Pool
	cache    *cache.Cache
	root     string
	progress func(built, total int)

	// cacheMissed is closed at the first build that the cache lacks. The verdict
	// will probably miss too, so the work that it needs can start then.
	cacheMissed chan struct{}
	closeMissed sync.Once

	mu       sync.Mutex
	asked    map[buildID]func() (*Build, error)
	finished map[string][]finishedBuild // by overlay
	done     int
	expected int
}

type buildID struct{ commit, overlay string }

type finishedBuild struct {
	*Build
	at    *Revision
	fresh bool // not from the cache
}

func newBuilder(workers *worker.Pool, kept *cache.Cache, root string, progress func(built, total int)) *builder {
	return &builder{
		workers: workers, cache: kept, root: root, progress: progress, cacheMissed: make(chan struct{}),
		asked: map[buildID]func() (*Build, error){}, finished: map[string][]finishedBuild{},
	}
}

func (b *builder) once(ctx context.Context, at *Revision, overlay string) (*Build, error) {
	id := buildID{at.Commit, overlay}
	b.mu.Lock()
	if b.asked[id] == nil {
		b.asked[id] = sync.OnceValues(func() (*Build, error) { return b.reuseOrBuild(ctx, at, overlay) })
	}
	get := b.asked[id]
	b.mu.Unlock()
	return get()
}

func (b *builder) reuseOrBuild(ctx context.Context, at *Revision, overlay string) (*Build, error) {
	b.mu.Lock()
	known := b.finished[overlay]
	b.mu.Unlock()
	holds := func(other finishedBuild) bool { return source.Hold(at.Files.Store, other.Reads) }
	// Another revision may have been allowed more than today's is.
	if i := slices.IndexFunc(known, holds); i >= 0 && at.Commit != "" {
		return b.finish(finishedBuild{Build: known[i].Build, at: at}), nil
	}
	for _, isBaseline := range []bool{at.Commit != "", at.Commit == ""} {
		if stored, ok := cache.Get[storedBuild](b.cache, b.key(at, overlay, isBaseline)); ok && source.Hold(at.Files.Store, stored.Reads) {
			return b.finish(finishedBuild{Build: stored.restore(overlay), at: at}), nil
		}
	}
	b.closeMissed.Do(func() { close(b.cacheMissed) })
	built, err := b.build(ctx, at, overlay)
	if err != nil {
		return nil, err
	}
	return b.finish(finishedBuild{Build: built, at: at, fresh: true}), nil
}

func (b *builder) build(ctx context.Context, at *Revision, overlay string) (*Build, error) {
	result, err := b.workers.Build(ctx, at.Commit, overlay, at.allowed)
	if err != nil {
		return nil, at.ExplainMissing(err)
	}
	return newBuild(overlay, result)
}

func (b *builder) finish(built finishedBuild) *Build {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.finished[built.Overlay] = append(b.finished[built.Overlay], built)
	if b.done++; b.progress != nil {
		b.progress(b.done, max(b.expected, len(b.asked)))
	}
	return built.Build
}

// key gives an overlay two entries, so that its baseline does not evict today's build.
func (b *builder) key(at *Revision, overlay string, isBaseline bool) cache.Key {
	key := cache.NewKey("build", b.root, overlay, strconv.FormatBool(isBaseline), strconv.FormatBool(at.allowed.Helm))
	key.Add(at.allowed.Remote...)
	return key
}

func (b *builder) all() (builds []finishedBuild) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, known := range b.finished {
		builds = append(builds, known...)
	}
	return builds
}
