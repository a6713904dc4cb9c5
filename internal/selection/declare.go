package selection

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// A declaration is the clusters of ensemble.yaml, with their entries expanded.
type declaration struct {
	clusters clusters
	notes    []string
	conflict error // two entries give one overlay different settings
	unusable error // the first entry that names no usable overlay; the others are still expanded
}

func declare(s Sources) (d declaration) {
	for _, declared := range s.Config.Clusters {
		overlays, lines := map[string]Overlay{}, map[string]int{}
		for _, entry := range ranked(declared.Overlays) {
			dirs, notes, err := expand(s, entry)
			d.notes, d.unusable = append(d.notes, notes...), cmp.Or(d.unusable, err)
			for _, dir := range dirs {
				overlay := Overlay{Path: dir, Namespace: entry.Namespace, Folder: folderOf(s.Config, entry, dir)}
				if first, listed := overlays[dir]; !listed {
					overlays[dir], lines[dir] = overlay, entry.Line
				} else if rank(entry) == 0 && first != overlay {
					d.conflict = cmp.Or(d.conflict,
						config.Errorf(entry.Line, "%s is already listed on line %d with other settings; keep one entry", dir, lines[dir]))
				}
			}
		}
		for _, entry := range declared.Bootstrap {
			matches, err := entry.Expand(s.Files)
			if err != nil {
				d.unusable = cmp.Or[error](d.unusable, MissingError{err})
			}
			for _, match := range matches {
				if s.isChart(match) && declared.Controller != "flux" {
					overlays[match] = ChartOn(declared, match)
				} else if _, isOverlay := overlays[match]; !isOverlay {
					overlays[match] = Overlay{Path: match, Reader: readerOf(s, declared, match)}
				}
			}
		}
		sorted := slices.SortedFunc(maps.Values(overlays), func(a, b Overlay) int { return cmp.Compare(a.Path, b.Path) })
		d.clusters = append(d.clusters, Cluster{Cluster: declared, Current: sorted})
	}
	return d
}

// readerOf takes Flux's way by default, but not for a kustomization: that may be applied
// by hand, and hold what Flux would refuse or leave out. Its owner, if it has one, builds it again.
func readerOf(s Sources, c config.Cluster, dir string) recipe.Reader {
	if c.Controller == "argocd" || c.Controller == "" && s.isOverlay(dir) {
		return recipe.ArgoCD
	}
	return recipe.Flux
}

// DeclaredClusters returns the clusters of ensemble.yaml with the overlays that
// exist. It passes over entries that [Make] would refuse.
func DeclaredClusters(s Sources) []Cluster {
	return declare(s).clusters
}

// ranked puts paths with settings first, then globs with settings, so that one
// overlay of a glob's many can have its own.
func ranked(entries []config.Overlay) []config.Overlay {
	return slices.SortedStableFunc(slices.Values(entries), func(a, b config.Overlay) int { return cmp.Compare(rank(a), rank(b)) })
}

func rank(entry config.Overlay) int {
	switch {
	case entry.Namespace == "" && entry.Output == "":
		return 2
	case entry.IsGlob():
		return 1
	default:
		return 0
	}
}

func folderOf(c *config.Config, entry config.Overlay, dir string) string {
	return path.Join(c.Output, cmp.Or(entry.Output, dir))
}

func expand(s Sources, entry config.Overlay) (overlays, notes []string, err error) {
	matches, err := entry.Expand(s.Files)
	if err != nil {
		return nil, nil, MissingError{err}
	}
	for _, match := range matches {
		switch {
		case tree.Within(s.Config.Output, match):
			if s.isOverlay(match) {
				return nil, notes, config.Errorf(entry.Line, "%s lies in the output, %s; give `output:` a folder that holds no sources", match, s.Config.Output)
			}
		case s.isOverlay(match):
			overlays = append(overlays, match)
		case s.unreadable(match) != nil:
			err = cmp.Or(err, config.Errorf(entry.Line, "%q: %v", entry.Path, s.unreadable(match)))
		case !strings.Contains(entry.Path, "**") && holdsManifests(s.Files, match):
			notes = append(notes, fmt.Sprintf("%s: fits %q but has no kustomization.yaml, so it was not checked", match, entry.Path))
		}
	}
	if len(overlays) == 0 && err == nil {
		err = MissingError{config.Errorf(entry.Line,
			"%q matches no directory with a kustomization.yaml; correct the entry, or remove it and run `render --prune`", entry.Path)}
	}
	return overlays, notes, err
}

func holdsManifests(files fs.FS, dir string) bool {
	entries, _ := fs.ReadDir(files, dir) // what cannot be listed is not a directory of manifests
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return manifest.IsFileName(entry.Name()) })
}

// checkFolders refuses two overlays whose output would be deployed as one. It
// ignores letter case, as some disks do.
func checkFolders(all clusters) error {
	writers := map[string]Overlay{}
	for _, c := range all {
		for _, overlay := range c.Current {
			key := strings.ToLower(overlay.Folder)
			if key == "" {
				continue
			}
			if other, taken := writers[key]; taken && (other.Path != overlay.Path || other.Folder != overlay.Folder) {
				return fmt.Errorf("%s and %s would both be written to %s; give one its own `output:` in %s", other.Path, overlay.Path, overlay.Folder, config.File)
			}
			writers[key] = overlay
		}
	}
	for _, key := range slices.Sorted(maps.Keys(writers)) {
		for outer := path.Dir(key); outer != "."; outer = path.Dir(outer) {
			if around, taken := writers[outer]; taken {
				return tree.NestedError(around.Folder, writers[key].Folder)
			}
		}
	}
	return nil
}
