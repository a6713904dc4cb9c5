package selection

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
)

// An Orphan is an output folder that no overlay renders any more.
type Orphan struct {
	Root   string // the output root that it lies in
	Folder string
}

// An Output is a rendered tree as it stands today.
type Output struct {
	Config   *config.Config // the one that names its root
	Folders  []string
	IsOutput func(folder string) bool // a render wrote it
}

// WithOrphans finds the orphans, and lints the clusters that pruning them would
// change. When today's sources are Git's index, workTree shows what is not staged.
func WithOrphans(chosen Selection, today Sources, base Baseline, outputs []Output, workTree fs.FS) (Selection, error) {
	wanted, declared := map[string]bool{}, map[string]bool{}
	for _, c := range chosen.Clusters {
		for _, overlay := range c.Current {
			wanted[overlay.Folder], declared[overlay.Path] = true, true
		}
	}
	chosen.Clusters, chosen.Notes = slices.Clone(chosen.Clusters), slices.Clone(chosen.Notes)
	for _, output := range outputs {
		folders := slices.DeleteFunc(slices.Clone(output.Folders), func(folder string) bool { return wanted[folder] })
		placed := placeFolders(base.Config, slices.DeleteFunc(slices.Clone(base.Folders), func(folder string) bool { return wanted[folder] }))
		placedToday := placeFolders(today.Config, folders)
		for _, folder := range folders {
			overlay := belowOutput(output.Config, folder)
			neverDeclared := len(placed[folder]) == 0 && !declared[overlay]
			switch {
			// Output that was rendered with --distro belongs to its source for as long as that lasts.
			case neverDeclared && !today.isGone(overlay), !output.IsOutput(folder):
				chosen.Notes = append(chosen.Notes, folder+": no declared overlay renders these manifests, so they were not checked")
			case neverDeclared && workTree != nil && (Sources{Files: workTree}).isOverlay(overlay):
				return Selection{}, fmt.Errorf("%s: is staged without its source; run `git add %s`", folder, today.Shown(overlay))
			default:
				chosen = withOrphan(chosen, Orphan{output.Config.Output, folder}, slices.Concat(placed[folder], placedToday[folder]))
			}
		}
	}
	return chosen, nil
}

func withOrphan(chosen Selection, orphan Orphan, placements []placement) Selection {
	var deployers []int
	selected := false
	for i, c := range chosen.Clusters {
		deployedIt := slices.ContainsFunc(c.Previous, func(was Deployed) bool { return was.Folder == orphan.Folder })
		listsIt := slices.ContainsFunc(placements, func(p placement) bool { return p.cluster.Name == c.Name })
		if c.Origin == Declared && (deployedIt || listsIt) {
			deployers, selected = append(deployers, i), selected || chosen.Request.selects(c)
		}
	}
	known := slices.ContainsFunc(chosen.Orphans, func(other Orphan) bool { return other.Folder == orphan.Folder })
	if known || len(deployers) > 0 && !selected {
		return chosen
	}
	chosen.Orphans = append(chosen.Orphans, orphan)
	for _, i := range deployers {
		chosen.Clusters[i].Linted = true
	}
	return chosen
}
