package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A baseline is the rendered tree that is deployed, and the ensemble.yaml that
// says on which clusters.
type baseline struct {
	store  source.Store
	config *config.Config
	spends bool // its waivers have excused their change
}

// spent reports whether a waiver has excused its one change.
func (b *baseline) spent(w config.Waiver) bool {
	return b != nil && b.spends && b.config.Holds(w)
}

// readBaseline gives each cluster what was deployed on it, and finds the orphans.
func (r *run) readBaseline(ctx context.Context) (err error) {
	onlyPlain := !r.unnamed && len(r.namedOverlays()) == 0
	switch {
	case r.verb == printing && r.opts.Base == "", onlyPlain:
		r.report.Baseline = report.Baseline{Kind: report.NoBaseline}
		return nil
	case r.repo == nil:
		r.report.Baseline = report.Baseline{Kind: report.DiskBaseline}
		r.baseline = &baseline{store: r.files.Store, config: r.config}
	default:
		first, err := r.findBranch(ctx, r.firstBranch())
		if err != nil {
			return err
		}
		r.report.Baseline = report.Baseline{Kind: report.GitBaseline, Ref: first.Ref, Commit: first.Commit}
		if r.baseline, err = r.readCommit(ctx, first.Base); err != nil {
			return err
		}
	}
	listing, err := tree.List(r.baseline.store, r.baseline.config.Output)
	if err != nil {
		return err
	}
	if err := r.findOrphans(ctx, r.assign(listing.Folders())); err != nil || r.repo == nil {
		return err
	}
	if err := r.readOtherBranches(ctx); err != nil {
		return err
	}
	return r.checkNotSparse(ctx)
}

// deployed returns the baseline's objects for one overlay. A file that equals
// one of the current ones is not read: it shares that object.
func (r *run) deployed(m, current *member) (*content, error) {
	store := cmp.Or(m.baseline, r.baseline).store
	files, err := tree.Manifests(store, m.folder)
	if err != nil {
		return nil, err
	}
	return lazily(files, func() (all loaded, err error) {
		unchanged, err := current.objectsByFile()
		if err != nil {
			return all, err
		}
		for _, file := range files {
			if object, ok := unchanged[file]; ok {
				all.objects = append(all.objects, object)
			} else if err := r.readDeployed(&all, store, source.Join(m.folder, file.Name), current.hasFile(file.Name)); err != nil {
				return all, err
			}
		}
		all.origins = nil
		return all, nil
	}), nil
}

func (r *run) readDeployed(into *loaded, store source.Store, name string, stillRendered bool) error {
	data, err := store.Content(name)
	if err != nil {
		return err
	}
	err = into.add(&document{name: name, content: data})
	if _, ours := tree.Body(data); err == nil || !ours {
		return nil // what no render wrote counts as far as it can be read
	}
	if stillRendered {
		// No controller can have applied it, and this run replaces it.
		r.note("%s is damaged in the baseline, so its object was not compared", name)
		return nil
	}
	return fmt.Errorf("in the baseline, %w\nWhat its removal would delete is unknown: restore it there, or name a sound commit with --base", err)
}

func (m *member) hasFile(name string) bool {
	return m != nil && slices.ContainsFunc(m.content.files, func(file tree.File) bool { return file.Name == name })
}

// objectsByFile is empty for an overlay that is gone, or whose files do not hold one object each.
func (m *member) objectsByFile() (map[tree.File]manifest.Object, error) {
	if m == nil {
		return nil, nil
	}
	all, err := m.content.load()
	if len(all.objects) != len(m.content.files) || slices.ContainsFunc(all.origins, func(o origin) bool { return o.nth > 0 }) {
		return nil, err
	}
	objects := make(map[tree.File]manifest.Object, len(all.objects))
	for i, object := range all.objects {
		objects[m.content.files[i]] = object
	}
	return objects, err
}
