// Package project is the one way to open a repository and build from it.
//
// A [Project] is a root with its lock, workers and cache. A [Revision] is its
// files and its ensemble.yaml at one time: today, or at a commit.
package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"github.com/ensemblectl/ensemblectl/internal/cache"
	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/parallel"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/internal/worker"
)

// Options say how to open a project. The zero value reads the work tree.
type Options struct {
	Staged   bool              // today's files are those of Git's index
	Edits    map[string][]byte // root-relative files laid over today's
	Defaults *config.Config    // serves if there is no ensemble.yaml; nil for [config.Default]

	Write    bool // no other run may use the root meanwhile
	NoGit    bool // never run Git, which the machine may lack
	NoCache  bool
	Exact    bool // the builds' bytes are output, so charts, which may read the clock, run afresh
	ReadOnly bool // store nothing in the cache
	Progress func(built, total int)
}

// A Project is an open repository. It is safe for concurrent use.
type Project struct {
	Root    Root
	Repo    *gitfs.Repo // nil outside Git, and with NoGit
	Today   *Revision
	Staged  bool
	Workers *worker.Pool
	Cache   *cache.Cache // nil with NoCache
	// AbsentSubmodules are not checked out. ensemble.yaml names nothing in them.
	AbsentSubmodules []string

	builder *builder
	tracked func() (map[string]bool, error)

	mu       sync.Mutex
	cleanUps []func()
	pins     sync.Map // by revision, what opens it once
	sources  sync.Map // by revision and source, what opens it once
}

// Open locks a root, and reads its ensemble.yaml. The caller must close the project.
func Open(ctx context.Context, root Root, opts Options) (_ *Project, err error) {
	p := &Project{Root: root, Staged: opts.Staged}
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	unlock, err := tree.Lock(ctx, root.Dir, opts.Write)
	if err != nil {
		return nil, err
	}
	p.onClose(unlock)
	if root.GitTop != "" && !opts.NoGit {
		p.Repo = gitfs.Open(root.Dir)
		p.onClose(p.Repo.Close)
		p.tracked = sync.OnceValues(func() (map[string]bool, error) { return p.Repo.Tracked(ctx) })
	}

	spec := source.Spec{Root: root.Dir, Git: p.Repo != nil, Staged: opts.Staged, Edits: opts.Edits}
	files, err := p.open(ctx, spec)
	if err != nil {
		return nil, err
	}
	p.Workers = worker.NewPool(spec)
	p.onClose(p.Workers.Close)
	if !opts.NoCache {
		p.Cache = cache.Open(opts.ReadOnly || len(opts.Edits) > 0)
		p.onClose(p.Cache.Trim)
	}
	kept := shelf{cache: p.Cache, root: root.Dir}
	if !opts.Exact {
		kept.helm = identifyHelm()
	}
	p.builder = newBuilder(p.Workers, kept, opts.Progress)
	p.Today = &Revision{Files: files, builder: p.builder, pinned: p.pinned, staged: opts.Staged}
	p.place(ctx, p.Today)
	if p.Repo != nil && !opts.Staged {
		p.Today.ignored = sync.OnceValues(func() ([]string, error) { return p.Repo.AllIgnored(ctx) })
	}
	if p.Today.Config, p.Today.Configured, err = p.readConfig(opts.Defaults); err != nil {
		return nil, err
	}
	p.Today.allowed = p.allowedBy(p.Today.Config)
	return p, p.checkSubmodules(ctx)
}

// Close ends the project's processes, and releases its lock.
func (p *Project) Close() {
	for _, cleanUp := range slices.Backward(p.cleanUps) {
		cleanUp()
	}
}

func (p *Project) onClose(cleanUp func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cleanUps = append(p.cleanUps, cleanUp)
}

// Go runs work beside the caller's. Close cancels it, and waits for it.
func (p *Project) Go(ctx context.Context, work func(context.Context)) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	p.onClose(func() { cancel(); running.Wait() })
}

func (p *Project) open(ctx context.Context, spec source.Spec) (source.FS, error) {
	store, release, err := source.Open(ctx, spec)
	if err == nil {
		p.onClose(release)
	}
	return source.FS{Store: store}, err
}

// Sources are today's files, as a selection reads them.
func (p *Project) Sources() selection.Sources {
	return selection.Sources{Files: p.Today.Files, Dir: p.Root.Dir, Config: p.Today.Config, Configured: p.Today.Configured, Shown: p.Root.Shown}
}

// WorkTree opens the files on disk afresh, with their text as Git would store it.
func (p *Project) WorkTree(ctx context.Context) (source.FS, error) {
	return p.open(ctx, source.Spec{Root: p.Root.Dir, Git: p.Repo != nil})
}

// AsSaved opens the files on disk with the line ends that they were saved with.
func (p *Project) AsSaved(ctx context.Context) (source.FS, error) {
	return p.open(ctx, source.Spec{Root: p.Root.Dir})
}

// FromGitTop opens today's files from the top of the repository, as a controller sees them.
func (p *Project) FromGitTop(ctx context.Context) (source.FS, error) {
	if p.Root.GitPrefix() == "" {
		return p.Today.Files, nil
	}
	return p.open(ctx, source.Spec{Root: p.Root.GitTop, Staged: p.Staged})
}

func (p *Project) readConfig(defaults *config.Config) (_ *config.Config, exists bool, _ error) {
	data, err := p.Today.Files.ReadFile(config.File)
	switch {
	case errors.Is(err, fs.ErrNotExist) && p.Staged && onDisk(filepath.Join(p.Root.Dir, config.File)):
		return nil, false, fmt.Errorf("%s: is not staged, so the commit would lack it; run `git add %s`", config.File, p.Root.Shown(config.File))
	case errors.Is(err, fs.ErrNotExist):
		return cmp.Or(defaults, config.Default()), false, nil
	case err != nil:
		return nil, false, err
	}
	settings, err := config.Parse(data)
	if err != nil {
		return nil, false, err
	}
	return settings, true, settings.CheckReasons()
}

// StartBuilds builds some of today's overlays in the background. Whoever then
// asks for one gets that build, or its error.
func (p *Project) StartBuilds(ctx context.Context, overlays []selection.Overlay) {
	p.builder.expected = len(overlays)
	p.Go(ctx, func(ctx context.Context) {
		// More than the pool runs, so that a worker never waits for its next job.
		_ = parallel.Each(len(overlays), 2*p.Workers.Size(), func(i int) error {
			_, err := p.Today.BuildRecipe(ctx, overlays[i].Recipe())
			return err
		})
	})
}

// Builds lists what has been built from today's files so far.
func (p *Project) Builds() (builds []*Build) {
	for _, built := range p.builder.all() {
		if built.at == p.Today && built.Recipe.IsLocalDirectory() {
			builds = append(builds, built.Build)
		}
	}
	return builds
}

// CacheMissed is closed once an overlay has to be built.
func (p *Project) CacheMissed() <-chan struct{} {
	return p.builder.cacheMissed
}
