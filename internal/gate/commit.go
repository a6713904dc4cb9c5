package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
)

// readCommit lists a base commit's ensemble.yaml and its output.
func (r *run) readCommit(ctx context.Context, base gitfs.Base) (*baseline, error) {
	if base.Commit == "" {
		return &baseline{store: gitfs.EmptyTree(), config: config.Default()}, nil
	}
	// One listing serves unless the change moves something.
	output, err := r.trackedAs(ctx, r.config.Output)
	if err != nil {
		return nil, err
	}
	root := base.Commit
	b, err := r.readRoot(ctx, root, config.File, output)
	if err != nil {
		return nil, err
	}
	switch mode, err := b.store.Type(config.File); {
	case mode == fs.ModeSymlink:
		return r.readRoot(ctx, root)
	case err != nil && r.configured:
		if root, err = r.repo.MovedFrom(ctx, base.Commit, config.File, r.opts.Staged); root == "" {
			return b, err
		}
		return r.readRoot(ctx, root)
	case b.config.Output != r.config.Output:
		return r.readRoot(ctx, root, config.File, b.config.Output)
	default:
		return b, nil
	}
}

// readRoot lists some paths of a commit, or all of it.
func (r *run) readRoot(ctx context.Context, root string, paths ...string) (*baseline, error) {
	listed, err := r.repo.Commit(ctx, root, paths...)
	if err != nil {
		return nil, err
	}
	r.onClose(listed.Close)
	b := &baseline{store: listed, spends: true}
	data, err := source.FS{Store: listed}.ReadFile(config.File)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("in the baseline, %w", err)
	}
	if b.config, err = config.Parse(data); err != nil {
		// Refusing would block the very change that repairs it.
		r.note("the baseline's %s cannot be read, so this one stands in for it", config.File)
		b.config, b.spends = r.config, false
	}
	return b, nil
}

// trackedAs returns the path under which commits hold a directory: its own, or
// that of the submodule that it lies in.
func (r *run) trackedAs(ctx context.Context, dir string) (string, error) {
	top, _ := gitfs.Top(filepath.Join(r.root.Dir, dir))
	nested, inside := r.root.relative(top)
	if !inside || nested == "." {
		return dir, nil
	}
	index, err := r.repo.Index(ctx)
	if err != nil {
		return "", err
	}
	defer index.Close()
	if _, err := index.Type(nested); err != nil {
		return "", fmt.Errorf("%s: is a Git repository of its own, so no commit here says what is deployed; make it a submodule", nested)
	}
	return nested, nil
}

// checkSubmodules refuses to take a submodule that is not checked out for an empty directory.
func (r *run) checkSubmodules(ctx context.Context) (err error) {
	if r.repo == nil || r.verb == printing { // a sibling cannot stop a print
		return nil
	}
	r.absent, err = gitfs.AbsentSubmodules(ctx, r.repo, r.opts.Staged)
	for _, dir := range r.absent {
		if r.config.Reads(dir) {
			return r.absentError(dir)
		}
	}
	return err
}

func (r *run) absentError(dir string) error {
	return fmt.Errorf("%s: this submodule is not checked out, but the rules need the whole cluster; "+
		"run `git submodule update --init --recursive` (in CI, check out submodules)", r.root.Shown(dir))
}

// checkNotSparse refuses to take an overlay that is not checked out for one that was removed.
func (r *run) checkNotSparse(ctx context.Context) error {
	var removed []string
	for _, c := range r.clusters {
		current := byPath(c.members)
		for _, m := range c.previous {
			if current[m.path] == nil {
				removed = append(removed, m.path)
			}
		}
	}
	for _, dir := range r.absent {
		if slices.ContainsFunc(removed, func(overlay string) bool { return tree.Within(dir, overlay) }) {
			return r.absentError(dir)
		}
	}
	if r.opts.Staged || len(removed) == 0 {
		return nil
	}
	hidden, err := r.repo.NotCheckedOut(ctx, removed)
	if hidden != "" {
		return fmt.Errorf("%s: is outside this sparse checkout, but the rules need the whole cluster; check it out, or use --staged", hidden)
	}
	return err
}
