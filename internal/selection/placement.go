package selection

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/config"
)

// A placement says that an ensemble.yaml puts an output folder on a cluster.
type placement struct {
	cluster config.Cluster
	overlay Overlay
}

// placeFolders matches output folders with the entries of a configuration. It
// needs no sources, so it also works for overlays that are gone.
func placeFolders(c *config.Config, folders []string) map[string][]placement {
	placed, present, chosen := map[string][]placement{}, map[string]bool{}, map[string]bool{}
	for _, folder := range folders {
		present[folder] = true
	}
	for _, cluster := range c.Clusters {
		for _, entry := range cluster.Overlays {
			if entry.Output != "" {
				chosen[folderOf(c, entry, "")] = true
			}
		}
	}
	for _, cluster := range c.Clusters {
		for _, entry := range ranked(cluster.Overlays) {
			place := func(folder, overlay string) {
				onCluster := func(p placement) bool { return p.cluster.Name == cluster.Name }
				if present[folder] && !slices.ContainsFunc(placed[folder], onCluster) {
					placed[folder] = append(placed[folder], placement{cluster, Overlay{Path: overlay, Namespace: entry.Namespace, Folder: folder}})
				}
			}
			if literal := folderOf(c, entry, entry.Path); entry.Output != "" || !entry.IsGlob() || present[literal] {
				place(literal, entry.Path)
				continue
			}
			for _, folder := range folders {
				if overlay := belowOutput(c, folder); !chosen[folder] && config.Matches(entry.Path, overlay) {
					place(folder, overlay)
				}
			}
		}
	}
	return placed
}

// belowOutput returns a folder's path below the output root, which is also the
// overlay that is written to it by default.
func belowOutput(c *config.Config, folder string) string {
	return cmp.Or(strings.TrimPrefix(strings.TrimPrefix(folder, c.Output), "/"), ".")
}
