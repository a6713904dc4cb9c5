package gate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/hosts"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// settleOutput compares the rendered tree with the build, and writes it if nothing stands in the way.
func (r *run) settleOutput(ctx context.Context) error {
	wants := r.wants()
	listing, err := r.listOutput(ctx, r.config.Output)
	if err != nil {
		return err
	}
	changes, err := r.plan(listing, wants)
	if err != nil {
		return err
	}
	if err := r.checkDeployable(ctx, wants); err != nil {
		return err
	}
	if err := r.checkRepeatable(ctx, changes); err != nil {
		return err
	}

	output := &report.Output{Dir: r.config.Output, Check: r.verb == checking, Staged: r.opts.Staged && r.verb == checking}
	r.report.Output = output
	for _, o := range r.orphans {
		if !r.opts.Prune {
			output.Orphans = append(output.Orphans, o.folder)
			continue
		}
		pruned, err := o.listing.Prune(o.folder)
		if err != nil {
			return err
		}
		changes = append(changes, pruned...)
	}
	slices.SortFunc(changes, func(a, b tree.Change) int { return cmp.Compare(a.Path, b.Path) })
	for _, change := range changes {
		output.Files = append(output.Files, report.FileChange{Path: change.Path, Action: actionOf(change)})
	}
	if output.Staged && len(changes) > 0 {
		return r.findUnstaged(ctx, changes)
	}
	if r.verb == checking || r.report.Blocked() || len(output.Orphans) > 0 {
		return nil
	}
	output.Written = true
	return tree.Apply(ctx, r.root.Dir, changes)
}

func actionOf(change tree.Change) report.Action {
	switch {
	case change.Content == nil:
		return report.Removed
	case change.Exists:
		return report.Changed
	default:
		return report.Added
	}
}

func (r *run) wants() (wants []tree.Want) {
	seen := map[string]bool{}
	for _, m := range r.namedMembers() {
		if !seen[m.folder] {
			seen[m.folder] = true
			wants = append(wants, tree.Want{Dir: m.folder, Files: m.content.files, Objects: m.content.objects})
		}
	}
	return wants
}

func (r *run) plan(listing *tree.Listing, wants []tree.Want) ([]tree.Change, error) {
	orphans := make([]string, len(r.orphans))
	for i, o := range r.orphans {
		orphans[i] = o.folder
	}
	changes := make([][]tree.Change, len(wants))
	err := each(len(wants), r.pool.Size(), func(i int) (err error) {
		changes[i], err = listing.Compare(wants[i], orphans)
		return err
	})
	return slices.Concat(changes...), err
}

// listOutput lists what a build is compared with. What is written is always
// compared with the disk, even if it was built from the index.
func (r *run) listOutput(ctx context.Context, dir string) (_ *tree.Listing, err error) {
	if r.listings[dir] != nil {
		return r.listings[dir], nil
	}
	store := r.files.Store
	if r.opts.Staged && r.verb == writing {
		if store, err = r.openDisk(ctx); err != nil {
			return nil, err
		}
	}
	listing, err := tree.List(store, dir)
	r.listings[dir] = listing
	return listing, err
}

func (r *run) openDisk(ctx context.Context) (source.Store, error) {
	store, release, err := source.Open(ctx, source.Spec{Root: r.root.Dir, Git: true})
	if err == nil {
		r.onClose(release)
	}
	return store, err
}

// findUnstaged tells apart the files that were rendered but not added.
func (r *run) findUnstaged(ctx context.Context, changes []tree.Change) error {
	disk, err := r.openDisk(ctx)
	if err != nil {
		return err
	}
	for _, change := range changes {
		content, _ := source.FS{Store: disk}.ReadFile(change.Path) // nil if it is gone, as a removal wants
		if slices.Equal(content, change.Content) {
			r.report.Output.Untracked = append(r.report.Output.Untracked, change.Path)
		}
	}
	return nil
}

// checkRepeatable builds an overlay again if Helm may be why its output is out of date.
func (r *run) checkRepeatable(ctx context.Context, changes []tree.Change) error {
	if !r.config.Helm || r.report.Blocked() {
		return nil
	}
	stale := map[string]bool{}
	for _, change := range changes {
		stale[path.Dir(change.Path)] = true
	}
	var suspects []*member
	for _, m := range r.namedMembers() {
		if stale[m.folder] && m.content.built.volatile {
			suspects = append(suspects, m)
			delete(stale, m.folder)
		}
	}
	return each(len(suspects), r.pool.Size(), func(i int) error {
		first, err := suspects[i].content.objects()
		if err != nil {
			return err
		}
		second, err := r.pool.Build(ctx, suspects[i].path, r.renderOptions())
		if err != nil {
			return err
		}
		return tree.CheckRepeatable(suspects[i].path, first, second.Objects)
	})
}

// checkHosts refuses output that a cluster's controller would not deploy as it was built.
func (r *run) checkHosts(ctx context.Context) error {
	top := r.files
	if r.root.gitPrefix() != "" {
		store, release, err := source.Open(ctx, source.Spec{Root: r.root.GitTop, Staged: r.opts.Staged})
		if err != nil {
			return err
		}
		defer release()
		top = source.FS{Store: store}
	}
	ignore := hosts.NewSourceIgnore(top, r.root.gitPrefix())
	for _, c := range r.clusters {
		cluster := hosts.Cluster{Controller: c.Controller, Objects: func() ([]manifest.Object, error) { return objectsOn(c) }}
		for _, m := range c.members {
			if !m.named {
				continue
			}
			folder := hosts.Folder{Overlay: m.path, Dir: m.folder, Files: m.content.files, Summary: m.content.built.Hosts}
			if err := hosts.Check(folder, cluster, ignore); err != nil {
				return err
			}
		}
	}
	return nil
}

// objectsOn gives the objects of a cluster's overlays, and then its context.
func objectsOn(c *cluster) (all []manifest.Object, err error) {
	var contents []*content
	for _, m := range c.members {
		contents = append(contents, m.content)
	}
	for _, one := range append(contents, c.context...) {
		objects, err := one.objects()
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

// checkDeployable refuses output that Git or a host would silently drop, since
// what is dropped is pruned from the cluster.
func (r *run) checkDeployable(ctx context.Context, wants []tree.Want) error {
	if err := r.checkHosts(ctx); err != nil {
		return err
	}
	files := map[string]bool{}
	for _, want := range wants {
		for _, file := range want.Files {
			files[source.Join(want.Dir, file.Name)] = true
		}
	}
	filters, err := r.filters(ctx, slices.Collect(maps.Keys(files)))
	if err := cmp.Or(err, gitfs.RefuseFiltered(filters, r.config.Output)); err != nil {
		return err
	}
	ignored, err := r.ignored(ctx, files)
	if len(ignored) > 0 {
		first := slices.Min(slices.Collect(maps.Keys(ignored)))
		return fmt.Errorf("%s: Git would ignore this file (%s), so it would never be deployed; change that pattern, "+
			"or add the lines `!/%[3]s/` and `!/%[3]s/**` after it", first, ignored[first], r.root.gitPrefix()+r.config.Output)
	}
	return err
}
