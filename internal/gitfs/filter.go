package gitfs

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// RefuseFiltered takes the [Repo.Filters] of files that are to be written under a
// directory. A controller and the baseline read what Git stores, which would not be them.
func RefuseFiltered(filters map[string]string, dir string) error {
	if len(filters) == 0 {
		return nil
	}
	first := slices.Min(slices.Collect(maps.Keys(filters)))
	return fmt.Errorf("%s: Git would store this file through the filter %s, so a controller could not read it; "+
		"write the line `* -filter` into %s/.gitattributes", first, filters[first], dir)
}

// smudgeOnRead makes the tree give a filtered file as a checkout would have it.
// rev is its commit, or ":0" for the index.
func (t *Tree) smudgeOnRead(ctx context.Context, r *Repo, rev string) {
	filters := sync.OnceValues(func() (map[string]string, error) {
		var files []string
		for name, e := range t.entries {
			if e.mode.IsRegular() && e.batch.repo == r {
				files = append(files, name)
			}
		}
		return r.Filters(ctx, files)
	})
	t.smudged = func(name string) ([]byte, bool, error) {
		byFile, err := filters()
		if err != nil || byFile[name] == "" {
			return nil, false, err
		}
		// Line ends stay as Git stores them.
		content, err := r.run(ctx, "", "-c", "core.autocrlf=false", "-c", "core.eol=lf", "cat-file", "--filters", rev+":./"+name)
		switch {
		case err != nil:
			return nil, true, fmt.Errorf("%s: Git's filter %s cannot restore its content: %w", name, byFile[name], err)
		case len(content) > manifest.MaxFileSize:
			return nil, true, manifest.TooLarge(name)
		}
		return []byte(content), true, nil
	}
}
