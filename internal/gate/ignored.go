package gate

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/internal/source"
)

// ignored returns, for each file that Git would leave out of a commit, the rule that says so.
func (r *run) ignored(ctx context.Context, files map[string]bool) (map[string]string, error) {
	if r.repo == nil || len(files) == 0 {
		return nil, nil
	}
	if !r.opts.Staged {
		tracked, err := r.tracked()
		if err != nil {
			return nil, err
		}
		maps.DeleteFunc(files, func(name string, _ bool) bool { return tracked[name] })
	} else {
		maps.DeleteFunc(files, func(name string, _ bool) bool {
			_, err := r.files.Store.Type(name)
			return err == nil
		})
	}
	return r.repo.Ignored(ctx, slices.Sorted(maps.Keys(files)))
}

// checkSources keeps secrets out of the tree, a diff and the cache: what was built
// from a file that Git ignores or encrypts, and what was copied out of a Secret.
func (r *run) checkSources(ctx context.Context) (err error) {
	publishes := r.verb != linting && r.verb != printing
	if !publishes && !r.opts.Committed && r.cache == nil {
		return nil
	}
	read := map[string]bool{}
	for _, built := range r.builds.finished {
		for _, name := range source.FilesRead(built.built.Facts) {
			read[name] = true
		}
	}
	var private secret.PrivateFiles
	if private.Filters, err = r.filters(ctx, slices.Collect(maps.Keys(read))); err != nil {
		return err
	}
	if !r.opts.Staged {
		if private.Ignored, err = r.ignored(ctx, read); err != nil {
			return err
		}
	}
	for _, built := range r.builds.finished {
		if b := built.built; private.Leak(b.overlay, source.FilesRead(b.Facts)) != nil {
			b.private = true
		}
	}
	if !publishes && !r.opts.Committed {
		return nil
	}
	for _, m := range r.namedMembers() {
		if b := m.content.built; b.private {
			objects, err := m.content.objects()
			if err := cmp.Or(err, private.Leak(m.path, source.FilesRead(b.Facts)), secret.Leak(objects, b.copied)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) filters(ctx context.Context, files []string) (map[string]string, error) {
	if r.repo == nil {
		return nil, nil
	}
	return r.repo.Filters(ctx, files)
}
