package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/parallel"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
)

// settleOutput compares the rendered tree with the build, and writes it if nothing stands in the way.
func settleOutput(ctx context.Context, p *project.Project, judged judgement, store source.Store, checkOnly bool) (_ *report.Output, err error) {
	plan, named, root := judged.plan, writtenUnits(judged.clusters), p.Today.Config.Output
	listing := plan.Outputs[root]
	if listing == nil {
		if listing, err = tree.List(store, root); err != nil {
			return nil, err
		}
	}
	changes, err := compareFolders(listing, named, plan.Orphans, p.Workers.Size())
	if err != nil {
		return nil, err
	}
	if err := checkDeployable(ctx, p, judged, changes); err != nil {
		return nil, err
	}

	output := &report.Output{Dir: root, Check: checkOnly, Staged: p.Staged && checkOnly}
	for _, orphan := range plan.Orphans {
		if !plan.Request.Prune {
			output.Orphans = append(output.Orphans, orphan.Folder)
			continue
		}
		pruned, err := plan.Outputs[orphan.Root].Prune(orphan.Folder)
		if err != nil {
			return nil, err
		}
		changes = append(changes, pruned...)
	}
	slices.SortFunc(changes, func(a, b tree.Change) int { return cmp.Compare(a.Path, b.Path) })
	for _, change := range changes {
		output.Files = append(output.Files, report.FileChange{Path: change.Path, Action: actionOf(change)})
	}
	switch {
	case output.Staged && len(changes) > 0:
		output.Untracked, err = findUnstaged(ctx, p, changes)
	case !checkOnly && !judged.report.Blocked() && len(output.Orphans) == 0:
		output.Written, err = true, tree.Apply(ctx, p.Root.Dir, changes)
	}
	return output, err
}

func compareFolders(listing *tree.Listing, units []load.Unit, orphans []selection.Orphan, atOnce int) ([]tree.Change, error) {
	leaving := make([]string, len(orphans))
	for i, orphan := range orphans {
		leaving[i] = orphan.Folder
	}
	changes := make([][]tree.Change, len(units))
	err := parallel.Each(len(units), atOnce, func(i int) (err error) {
		content := units[i].Output.Content
		changes[i], err = listing.Compare(tree.Want{Dir: units[i].Folder, Files: content.Files, Objects: content.Objects}, leaving)
		return err
	})
	return slices.Concat(changes...), err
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

// findUnstaged tells apart the files that were rendered but not added.
func findUnstaged(ctx context.Context, p *project.Project, changes []tree.Change) (files []string, err error) {
	disk, err := p.WorkTree(ctx)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		content, _ := disk.ReadFile(change.Path) // nil if it is gone, as a removal wants
		if slices.Equal(content, change.Content) {
			files = append(files, change.Path)
		}
	}
	return files, nil
}
