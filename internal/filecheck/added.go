package filecheck

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/baseline"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/tree"
)

// addedFiles lists the sources that this change adds, sorted. With no baseline in
// Git there are none, and before the first commit they all are. A file that Git
// ignores is never added, nor is one that --staged does not see.
func addedFiles(ctx context.Context, p *project.Project, deployed *baseline.Baseline) ([]string, error) {
	if p.Repo == nil || deployed == nil {
		return nil, nil
	}
	names, err := p.Repo.Committable(ctx, p.Staged)
	return slices.DeleteFunc(names, func(name string) bool {
		if _, err := deployed.Files.Store.Type(name); !errors.Is(err, fs.ErrNotExist) || tree.Within(p.Today.Config.Output, name) {
			return true
		}
		info, err := p.Today.Files.Stat(name)
		return err != nil || !info.Mode().IsRegular()
	}), err
}
