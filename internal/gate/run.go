package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/ensemblectl/ensemblectl/internal/cache"
	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/internal/worker"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
)

// A run is the state of one command.
type run struct {
	opts Options
	verb verb

	root       Root
	repo       *gitfs.Repo // nil outside Git, and where Git is not needed
	files      source.FS
	config     *config.Config
	configured bool // there is an ensemble.yaml
	policies   []lint.Module
	engine     *lint.Engine
	pool       *worker.Pool
	cache      *cache.Cache
	cleanUps   []func()

	unnamed  bool // the run is about every declared overlay
	stdin    []byte
	declared []*cluster // all that ensemble.yaml declares
	clusters []*cluster // those that this run lints
	baseline *baseline  // nil if what is deployed is unknown
	branches []*branch
	absent   []string // submodules that are not checked out
	ghosts   []*cluster
	orphans  []orphan
	builds   builds
	listings map[string]*tree.Listing // by output root
	tracked  func() (map[string]bool, error)

	notesMu sync.Mutex
	report  report.Report
}

func newRun(opts Options, v verb) *run {
	return &run{
		opts: opts, verb: v, listings: map[string]*tree.Listing{},
		builds: builds{byPath: map[string]func() (*content, error){}, missed: make(chan struct{})},
	}
}

func (r *run) onClose(cleanUp func()) {
	r.cleanUps = append(r.cleanUps, cleanUp)
}

func (r *run) close() {
	for _, cleanUp := range slices.Backward(r.cleanUps) {
		cleanUp()
	}
}

func (r *run) note(format string, args ...any) {
	r.notesMu.Lock()
	defer r.notesMu.Unlock()
	r.report.Notes = append(r.report.Notes, fmt.Sprintf(format, args...))
}

// open finds the root and reads its configuration and policies.
func (r *run) open(ctx context.Context) (err error) {
	if r.root, err = FindRoot(r.opts); err != nil {
		return err
	}
	if r.root.GitTop == "" && (r.opts.Staged || r.opts.Base != "") {
		return errors.New("--staged and --base need a Git repository, and this directory is in none")
	}
	// What feeds the pipe may be waiting for the lock.
	if r.verb == linting && slices.Contains(r.opts.Paths, "-") {
		if r.stdin, err = readUntilDone(ctx, stdinName, r.opts.Stdin); err != nil {
			return err
		}
	}
	unlock, err := tree.Lock(ctx, r.root.Dir, r.verb == writing)
	if err != nil {
		return err
	}
	r.onClose(unlock)
	if r.root.GitTop != "" && (r.verb != printing || r.opts.Staged || r.opts.Base != "") {
		r.repo = gitfs.Open(r.root.Dir)
		r.onClose(r.repo.Close)
	}

	spec := source.Spec{Root: r.root.Dir, Git: r.repo != nil, Staged: r.opts.Staged, Edits: r.opts.Edits}
	store, release, err := source.Open(ctx, spec)
	if err != nil {
		return err
	}
	r.onClose(release)
	r.files = source.FS{Store: store}
	r.pool = worker.NewPool(spec)
	r.onClose(r.pool.Close)
	if !r.opts.NoCache {
		r.cache = cache.Open()
	}
	if err := r.readConfig(); err != nil {
		return err
	}
	if err := r.checkSubmodules(ctx); err != nil {
		return err
	}
	if r.policies, err = readPolicies(r.files, r.config.Policies); err != nil {
		return err
	}
	if r.engine, err = lint.New(r.policies); err != nil {
		return err
	}
	r.report = report.Report{Rules: check.Rules(r.checkers()...), Strict: r.opts.Strict, GitPrefix: r.root.gitPrefix()}
	var ids []string
	for _, rule := range r.report.Rules {
		ids = append(ids, rule.ID)
	}
	return r.config.CheckRules(ids)
}

func (r *run) readConfig() error {
	data, err := r.files.ReadFile(config.File)
	if errors.Is(err, fs.ErrNotExist) {
		if r.opts.Staged && exists(filepath.Join(r.root.Dir, config.File)) {
			return fmt.Errorf("%s: is not staged, so the commit would lack it; run `git add %s`", config.File, r.root.Shown(config.File))
		}
		r.config = config.Default()
		return nil
	} else if err != nil {
		return err
	}
	r.configured = true
	if r.config, err = config.Parse(data); err != nil {
		return err
	}
	return r.config.CheckReasons()
}

// check builds and lints, and fills in the report's findings and coverage.
func (r *run) check(ctx context.Context) error {
	if err := r.choose(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var background sync.WaitGroup
	r.onClose(func() { cancel(); background.Wait() })

	// Builds are the long pole, so they start before Git is asked anything.
	named := r.namedOverlays()
	r.builds.total = len(named)
	r.tracked = sync.OnceValues(func() (map[string]bool, error) { return r.repo.Tracked(ctx) })
	background.Go(func() { _ = r.buildAll(ctx, named) }) // each cluster meets the error again
	chosen := slices.Clone(r.clusters)                   // the baseline may add some
	background.Go(func() { r.prepareRules(ctx, chosen) })
	if err := r.readBaseline(ctx); err != nil {
		return err
	}
	// With no ensemble.yaml, a pass on what was removed would hide that nothing else is checked.
	onlyRemoves := (len(r.orphans) > 0 || r.anyRemoved()) && (r.configured || r.verb == writing && r.opts.Prune)
	if len(r.namedMembers()) == 0 && !onlyRemoves {
		return r.nothingToCheck()
	}

	err := each(len(r.clusters), runtime.GOMAXPROCS(0), func(i int) error {
		if err := r.load(ctx, r.clusters[i]); err != nil {
			return err
		}
		return r.judge(ctx, r.clusters[i])
	})
	if err != nil {
		return err
	}
	if err := r.checkSources(ctx); err != nil {
		return err
	}
	if err := r.assemble(ctx); err != nil {
		return err
	}
	if err := r.judgeAgainstOthers(ctx); err != nil {
		return err
	}
	r.remember()
	return nil
}
