package adopt

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// list gives each cluster the shortest entries that name exactly its overlays.
func (s *survey) list(clusters []Cluster) {
	outputs := outputFolders(clusters)
	for i := range clusters {
		c := &clusters[i]
		var plain []string
		for _, dir := range c.Members {
			entry := config.Overlay{Pattern: config.Pattern{Path: dir}, Output: outputs[dir]}
			if entry.Output == "" {
				plain = append(plain, dir)
			} else {
				c.Overlays = append(c.Overlays, entry)
			}
		}
		for _, pattern := range s.globs(plain) {
			c.Overlays = append(c.Overlays, config.Overlay{Pattern: config.Pattern{Path: pattern}})
		}
		slices.SortFunc(c.Overlays, func(a, b config.Overlay) int { return strings.Compare(a.Path, b.Path) })
	}
}

// renderable returns those of the deployed directories that could be declared as overlays.
func (s *survey) renderable(deployed []string) []string {
	dirs := slices.DeleteFunc(slices.Sorted(slices.Values(deployed)), func(dir string) bool {
		_, failed := s.built.failed[dir]
		return failed || s.built.ok[dir].partial || !s.isKustomization(dir)
	})
	return slices.Compact(dirs)
}

// outputFolders moves each overlay whose output would hold another's, or would
// be the same folder on a disk that ignores case.
func outputFolders(clusters []Cluster) map[string]string {
	overlays := map[string]bool{}
	parents := map[string]bool{}
	taken := map[string]bool{}
	for _, cluster := range clusters {
		for _, dir := range cluster.Members {
			overlays[dir] = true
			for at := strings.ToLower(dir); at != "."; at = path.Dir(at) {
				taken[at], parents[path.Dir(at)] = true, true
			}
		}
	}
	outputs, seen := map[string]string{}, map[string]bool{}
	for _, dir := range slices.Sorted(maps.Keys(overlays)) {
		folded := strings.ToLower(dir)
		if dir == "." || parents[folded] || seen[folded] {
			name := strings.TrimPrefix(dir+"-root", ".-")
			folder := name
			for n := 2; taken[strings.ToLower(folder)]; n++ {
				folder = fmt.Sprintf("%s-%d", name, n)
			}
			outputs[dir], taken[strings.ToLower(folder)] = folder, true
		}
		seen[folded] = true
	}
	return outputs
}

// globs replaces overlays with a glob wherever that matches them and no other.
// A glob keeps their last name or their parent, so that it will match a new app
// but not a new variant.
func (s *survey) globs(dirs []string) (patterns []string) {
	dirs = slices.Clone(dirs)
	for _, alike := range []func(segments []string) string{
		func(p []string) string { return fmt.Sprint(len(p), "/", p[0], "/", p[len(p)-1]) },
		func(p []string) string { return fmt.Sprint(len(p), "/", p[len(p)-1]) },
		func(p []string) string { return path.Join(p[:len(p)-1]...) },
	} {
		sets := map[string][]string{}
		for _, dir := range dirs {
			if strings.Contains(dir, "/") && !strings.ContainsAny(dir, `*?[]{}`) {
				key := alike(strings.Split(dir, "/"))
				sets[key] = append(sets[key], dir)
			}
		}
		for _, set := range sets {
			if pattern := commonGlob(set); len(set) > 1 && !strings.HasSuffix("/"+pattern, "/overlays/*") && s.matchesOnly(pattern, set) {
				patterns = append(patterns, pattern)
				dirs = slices.DeleteFunc(dirs, func(dir string) bool { return config.Matches(pattern, dir) })
			}
		}
	}
	return slices.Sorted(slices.Values(append(patterns, dirs...)))
}

// commonGlob puts a star wherever paths of one depth differ.
func commonGlob(dirs []string) string {
	pattern := strings.Split(dirs[0], "/")
	for _, dir := range dirs[1:] {
		for i, segment := range strings.Split(dir, "/") {
			if segment != pattern[i] {
				pattern[i] = "*"
			}
		}
	}
	return strings.Join(pattern, "/")
}

// matchesOnly asks the disk, since a glob also reaches what the scan skipped.
func (s *survey) matchesOnly(pattern string, dirs []string) bool {
	matches, err := doublestar.Glob(s.fsys, pattern)
	matches = slices.DeleteFunc(matches, func(match string) bool {
		_, ok := render.KustomizationIn(s.fsys, match)
		return !ok
	})
	slices.Sort(matches)
	return err == nil && slices.Equal(matches, dirs)
}

// chooseOutput returns the default output, unless a render could not use it.
func (s *survey) chooseOutput(clusters []Cluster) (string, error) {
	outputs := outputFolders(clusters)
	usual := config.Default().Output
	for _, root := range []string{usual, "ensemble-" + usual} {
		var folders, samples []string
		for _, cluster := range clusters {
			for _, dir := range cluster.Members {
				if outputs[dir] != "" {
					dir = outputs[dir]
				}
				folders, samples = append(folders, path.Join(root, dir)), append(samples, path.Join(root, dir, "object.yaml"))
			}
		}
		listing, err := tree.List(s.store, root)
		if err != nil || slices.ContainsFunc(listing.Folders(), func(held string) bool {
			return !listing.IsOutput(held) && slices.ContainsFunc(folders, func(folder string) bool { return tree.Within(folder, held) })
		}) {
			continue
		}
		if rules, err := s.ignored(samples); err != nil || len(rules) == 0 {
			return root, err
		}
	}
	return usual, nil // render will say what is in its way
}
