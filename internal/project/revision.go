package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// A Revision is the project's files at one time.
type Revision struct {
	Commit     string // empty for today's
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
}

// At opens the project at a commit. Today's ensemble.yaml serves if that commit
// has none, or none that can be read: refusing would block the change that repairs it.
func (p *Project) At(ctx context.Context, commit string) (*Revision, error) {
	listed, err := p.Repo.Commit(ctx, commit)
	if err != nil {
		return nil, err
	}
	p.onClose(listed.Close)
	r := &Revision{Commit: commit, Files: source.FS{Store: listed}, Config: p.Today.Config, Lacking: listed.Lacking(), builder: p.builder}
	data, err := r.Files.ReadFile(config.File)
	if err == nil {
		own, err := config.Parse(data)
		if r.Configured, r.BadConfig = err == nil, err != nil; r.Configured {
			r.Config = own
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("in the baseline, %w", err)
	}
	r.allowed = allowedBy(p.Today.Config, r.Config)
	return r, nil
}

// Empty returns the revision of a repository that has no commit.
func Empty() *Revision {
	return &Revision{Files: source.FS{Store: gitfs.EmptyTree()}, Config: config.Default()}
}

// allowedBy gives what any of the files lets a build do.
func allowedBy(files ...*config.Config) (allowed render.Options) {
	for _, file := range files {
		allowed.Helm = allowed.Helm || file.Helm
		allowed.Remote = append(allowed.Remote, file.Remote...)
	}
	slices.Sort(allowed.Remote)
	allowed.Remote = slices.Compact(allowed.Remote)
	return allowed
}

// Build returns an overlay's objects. Every caller gets the same ones.
func (r *Revision) Build(ctx context.Context, overlay string) (*Build, error) {
	return r.builder.once(ctx, r, overlay)
}

// BuildAgain builds an overlay whatever is known of it, to show whether it builds the same twice.
func (r *Revision) BuildAgain(ctx context.Context, overlay string) (*Build, error) {
	return r.builder.build(ctx, r, overlay)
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
