package project

import (
	"context"
	"fmt"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/tree"
)

// checkSubmodules refuses to take a submodule that is not checked out for an empty directory.
func (p *Project) checkSubmodules(ctx context.Context) (err error) {
	if p.Repo == nil {
		return nil
	}
	p.AbsentSubmodules, err = gitfs.AbsentSubmodules(ctx, p.Repo, p.Staged)
	if i := slices.IndexFunc(p.AbsentSubmodules, p.Today.Config.Reads); i >= 0 {
		return p.absentError(p.AbsentSubmodules[i])
	}
	return err
}

func (p *Project) absentError(dir string) error {
	return fmt.Errorf("%s: this submodule is not checked out, but the rules need the whole cluster; "+
		"run `git submodule update --init --recursive` (in CI, check out submodules)", p.Root.Shown(dir))
}

// CheckRemoved refuses to take a directory that is not checked out for one that was removed.
func (p *Project) CheckRemoved(ctx context.Context, dirs []string) error {
	for _, submodule := range p.AbsentSubmodules {
		if slices.ContainsFunc(dirs, func(dir string) bool { return tree.Within(submodule, dir) }) {
			return p.absentError(submodule)
		}
	}
	if p.Repo == nil || p.Staged || len(dirs) == 0 {
		return nil
	}
	hidden, err := p.Repo.NotCheckedOut(ctx, dirs)
	if hidden != "" {
		return fmt.Errorf("%s: is outside this sparse checkout, but the rules need the whole cluster; check it out, or use --staged", hidden)
	}
	return err
}

// Ignored returns, for each of the files that Git would leave out of a commit, the rule that says so.
func (p *Project) Ignored(ctx context.Context, files []string) (map[string]string, error) {
	if p.Repo == nil || len(files) == 0 {
		return nil, nil
	}
	isTracked := func(name string) bool {
		_, err := p.Today.Files.Store.Type(name)
		return err == nil
	}
	if !p.Staged {
		tracked, err := p.tracked()
		if err != nil {
			return nil, err
		}
		isTracked = func(name string) bool { return tracked[name] }
	}
	untracked := slices.DeleteFunc(slices.Clone(files), isTracked)
	slices.Sort(untracked)
	return p.Repo.Ignored(ctx, slices.Compact(untracked))
}

// Filters returns the content filter, such as git-crypt, of each of the files that has one.
func (p *Project) Filters(ctx context.Context, files []string) (map[string]string, error) {
	if p.Repo == nil {
		return nil, nil
	}
	return p.Repo.Filters(ctx, files)
}
