// Package baseline finds what is deployed: the same project, opened at another commit.
package baseline

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/internal/tree"
)

// A Baseline is the project as it is deployed.
type Baseline struct {
	*project.Revision
	Folders []string // of its rendered tree

	history *history // nil if only its rendered tree counts
	base    string   // its commit, whichever directory the project was in
}

// Spent reports whether a waiver is deployed, and so has excused its one change.
func (b *Baseline) Spent(w config.Waiver) bool {
	return b != nil && b.history != nil && b.Configured && b.Config.Holds(w)
}

func (b *Baseline) forSelection() selection.Baseline {
	base := selection.Baseline{Sources: selection.Sources{Config: b.Config}, Folders: b.Folders}
	if b.history != nil {
		base.Files = b.Files
	}
	return base
}

// ofTree returns a baseline that is only a revision's rendered tree.
func ofTree(revision *project.Revision) (*Baseline, error) {
	listing, err := tree.List(revision.Files.Store, revision.Config.Output)
	if err != nil {
		return nil, err
	}
	return &Baseline{Revision: revision, Folders: listing.Folders()}, nil
}

// A history opens each commit of a project once.
type history struct {
	project *project.Project

	mu     sync.Mutex
	opened map[string]*Baseline
}

func (h *history) open(ctx context.Context, commit string) (*Baseline, error) {
	if commit == "" {
		return ofTree(project.Empty())
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if known := h.opened[commit]; known != nil {
		return known, nil
	}
	revision, err := openRevision(ctx, h.project, commit)
	if err != nil {
		return nil, err
	}
	b, err := ofTree(revision)
	if err != nil {
		return nil, err
	}
	b.history, b.base, h.opened[commit] = h, commit, b
	return b, nil
}

// openRevision also finds the project if the change moves its root.
func openRevision(ctx context.Context, p *project.Project, commit string) (*project.Revision, error) {
	revision, err := p.At(ctx, commit)
	if err != nil {
		return nil, err
	}
	if _, err := fs.Lstat(revision.Files, config.File); err != nil && p.Today.Configured {
		moved, err := p.Repo.MovedFrom(ctx, commit, config.File, p.Staged)
		if err == nil && moved != "" {
			revision, err = p.At(ctx, moved)
		}
		if err != nil {
			return nil, err
		}
	}
	needed := func(dir string) bool { return revision.Config.Reads(dir) || tree.Within(dir, revision.Config.Output) }
	if i := slices.IndexFunc(revision.Lacking, needed); i >= 0 {
		return nil, lackingError(revision.Lacking[i])
	}
	return revision, nil
}

func lackingError(submodule string) error {
	return fmt.Errorf("%s: the submodule lacks the baseline's commit; check it out, and fetch that commit there", submodule)
}

// checkOutputIsTracked refuses output that lies in a repository which no commit here records.
func checkOutputIsTracked(ctx context.Context, p *project.Project) error {
	top, _ := gitfs.Top(filepath.Join(p.Root.Dir, p.Today.Config.Output))
	nested, inside := p.Root.Relative(top)
	if !inside || nested == "." {
		return nil
	}
	index, err := p.Repo.Index(ctx)
	if err != nil {
		return err
	}
	defer index.Close()
	if _, err := index.Type(nested); err != nil {
		return fmt.Errorf("%s: is a Git repository of its own, so no commit here says what is deployed; make it a submodule", nested)
	}
	return nil
}
