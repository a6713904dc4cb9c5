package fix

import (
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/filecheck"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/source"
)

// findUsers maps each kustomization to the directories whose build reads it,
// its own included. An overlay that ensemble.yaml does not declare may still be
// deployed, so this looks at every kustomization under the root.
func findUsers(files source.FS, output string, overlays []string) map[string][]string {
	users := map[string][]string{}
	// The walk follows no link, and an overlay may be named through one.
	named := map[string]bool{}
	for _, overlay := range overlays {
		file := filecheck.KustomizationOf(files, overlay)
		resolved, _, _ := files.Resolve(overlay)
		users[file], named[resolved] = append(users[file], overlay), true
	}
	all := filecheck.Kustomizations(files, output)
	for _, k := range all {
		if !named[k.Dir] {
			users[k.File] = append(users[k.File], k.Dir)
		}
	}
	for file, listers := range filecheck.Users(files, all) {
		for _, k := range listers {
			users[file] = append(users[file], k.Dir)
		}
	}
	return users
}

// A reader is a unit whose build reads some file.
type reader struct {
	cluster string
	unit    *load.Unit
}

// findReaders maps each file to its readers. Only they show what an owner builds on.
func findReaders(clusters []load.Cluster) map[string][]reader {
	readers := map[string][]reader{}
	for _, c := range clusters {
		for i, unit := range c.Units {
			for _, file := range slices.Compact(slices.Sorted(slices.Values(unit.Content.FilesRead()))) {
				readers[file] = append(readers[file], reader{c.Chosen.Name, &c.Units[i]})
			}
		}
	}
	return readers
}
