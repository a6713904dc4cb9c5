package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// A Revision is the project's files at one time.
type Revision struct {
	Commit     string // empty for today's
	Prefix     string // the root's path in the repository: empty, or ending in a slash
	Files      source.FS
	Config     *config.Config
	Configured bool // Config is its own ensemble.yaml
	// BadConfig is set if it has an ensemble.yaml that cannot be read.
	BadConfig bool
	// Lacking lists the submodules whose recorded commit this clone does not have.
	Lacking []string

	builder *builder
	allowed render.Options
	staged  bool
	ignored func() ([]string, error) // nil unless it is a working tree
	// sourceIgnores reads the .sourceignore files outside the root, by their paths from the top.
	sourceIgnores func() (map[string]string, error)
	pinned        func(ctx context.Context, revision string) (*Revision, error)
}

// At opens the project at a commit. Today's ensemble.yaml serves if that commit
// has none, or none that can be read: refusing would block the change that repairs it.
func (p *Project) At(ctx context.Context, commit string) (*Revision, error) {
	listed, err := p.Repo.Commit(ctx, commit)
	if err != nil {
		return nil, err
	}
	p.onClose(listed.Close)
	r := &Revision{Commit: commit, Files: source.FS{Store: listed}, Config: p.Today.Config, Lacking: listed.Lacking(), builder: p.builder, pinned: p.pinned}
	p.place(ctx, r)
	data, err := r.Files.ReadFile(config.File)
	if err == nil {
		own, err := config.Parse(data)
		if r.Configured, r.BadConfig = err == nil, err != nil; r.Configured {
			r.Config = own
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("in the baseline, %w", err)
	}
	r.allowed = p.allowedBy(p.Today.Config, r.Config)
	return r, nil
}

// place says where a revision's root lies in the repository. A root that has moved lay elsewhere.
func (p *Project) place(ctx context.Context, r *Revision) {
	commit, prefix, moved := strings.Cut(r.Commit, ":")
	if r.Prefix = prefix; !moved {
		r.Prefix = p.Root.GitPrefix()
	}
	r.sourceIgnores = sync.OnceValues(func() (map[string]string, error) {
		if p.Repo == nil {
			return nil, nil
		}
		return gitfs.FilesOutside(ctx, p.Repo, r.Prefix, sourceignore.IgnoreFile, commit, r.staged)
	})
}

// An UnknownRevisionError says that an owner is pinned to a revision which this clone lacks.
type UnknownRevisionError struct {
	Revision string
}

func (e *UnknownRevisionError) Error() string {
	return "the revision " + e.Revision + " of this repository is not in this clone"
}

// pinned opens the project at a branch, tag or commit that an owner names.
func (p *Project) pinned(ctx context.Context, revision string) (*Revision, error) {
	open, _ := p.pins.LoadOrStore(revision, sync.OnceValues(func() (_ *Revision, err error) {
		var commit string
		if p.Repo != nil {
			commit, err = p.Repo.Published(ctx, revision)
		}
		if commit == "" {
			return nil, cmp.Or[error](err, &UnknownRevisionError{revision})
		}
		return p.At(ctx, commit)
	}))
	return open.(func() (*Revision, error))()
}

// FilesOf returns the files that a recipe's path is in, as a build at a revision will find them.
func (p *Project) FilesOf(ctx context.Context, r *Revision, how recipe.Recipe) (_ fs.FS, err error) {
	if how.Revision != "" {
		if r, err = p.pinned(ctx, how.Revision); err != nil {
			return nil, err
		}
	}
	if how.Source.URL == "" {
		return r.Files, nil
	}
	type key struct {
		at   *Revision
		from fetch.Source
	}
	open, _ := p.sources.LoadOrStore(key{r, how.Source}, sync.OnceValues(func() (fs.FS, error) {
		opts := r.allowed
		opts.Store.Run, opts.Store.MaxAge, opts.Spare = p.Workers.FetchedDir(), fetch.Recent, p.Today.Files
		client := opts.NewClient(r.Files)
		p.onClose(client.Close)
		files, err := client.Open(ctx, how.Source)
		if err != nil {
			return nil, &manifest.Error{File: how.Path, Cause: err.Error(), Err: err}
		}
		return source.Confine(files), nil
	}))
	return open.(func() (fs.FS, error))()
}

// Empty returns the revision of a repository that has no commit.
func Empty() *Revision {
	return &Revision{Files: source.FS{Store: gitfs.EmptyTree()}, Config: config.Default()}
}

// allowedBy gives what any of the files lets a build do. The first file's mirror of a prefix counts.
func (p *Project) allowedBy(files ...*config.Config) (allowed render.Options) {
	allowed.Mirrors, allowed.Store = map[string]string{}, fetch.Store{Kept: p.Cache.Fetched(), ReadOnly: !p.Cache.Writable()}
	for _, file := range slices.Backward(files) {
		maps.Copy(allowed.Mirrors, file.Mirrors)
		allowed.Helm = allowed.Helm || file.Helm
		allowed.Remote = append(allowed.Remote, file.Remote...)
	}
	slices.Sort(allowed.Remote)
	allowed.Remote = slices.Compact(allowed.Remote)
	return allowed
}

// Allowing returns a view of the project in which today's files may also fetch and run what another ensemble.yaml allows.
func (p *Project) Allowing(other *config.Config) *Project {
	today := *p.Today
	if today.allowed = p.allowedBy(today.Config, other); reflect.DeepEqual(today.allowed, p.Today.allowed) {
		return p
	}
	today.builder = newBuilder(p.Workers, p.builder.shelf, nil) // the first one remembers what it refused
	view := &Project{
		Root: p.Root, Repo: p.Repo, Today: &today, Staged: p.Staged, Workers: p.Workers, Cache: p.Cache,
		AbsentSubmodules: p.AbsentSubmodules, builder: today.builder, tracked: p.tracked,
	}
	today.pinned = view.pinned
	p.onClose(view.Close)
	return view
}

// Allow says whether a build may read a URL, from there or from a mirror.
func (r *Revision) Allow(url string) error {
	_, err := r.allowed.NewClient(r.Files).Route(url)
	return err
}

// Build returns an overlay's objects. Every caller gets the same ones.
func (r *Revision) Build(ctx context.Context, overlay string) (*Build, error) {
	return r.BuildRecipe(ctx, recipe.Overlay(overlay))
}

// BuildAgain builds an overlay whatever is known of it, to show whether it builds the same twice.
func (r *Revision) BuildAgain(ctx context.Context, overlay string) (*Build, error) {
	return r.builder.build(ctx, r, recipe.Overlay(overlay))
}

// IsOverlay reports whether a directory has a kustomization.
func (r *Revision) IsOverlay(dir string) bool {
	_, ok := render.KustomizationIn(r.Files, dir)
	return ok
}

// ExplainMissing adds the likeliest cause to an error about a file that is not there.
func (r *Revision) ExplainMissing(err error) error {
	if !r.staged {
		return err
	}
	return fmt.Errorf("%w\nOnly staged files are read: if one is new or was corrected, `git add` it", err)
}
