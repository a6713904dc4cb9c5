package adopt

import (
	"encoding/json"
	"io/fs"
	"path"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/hosts"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// decode fills what it can. A field of the wrong type stays zero, which
// everywhere in this package means that nothing is known.
func decode[T any](text []byte, into *T) {
	_ = json.Unmarshal(text, into)
}

// follow notes every overlay that a cluster's pointers lead to, and theirs in turn.
func (s *survey) follow(g *group) {
	var queue []hosts.Pointer
	for _, dir := range g.dirs {
		if !s.isKustomization(dir) {
			_, found := s.plainDirectory(dir)
			queue = append(queue, found...)
		}
	}
	for _, dir := range g.members {
		queue = append(queue, s.built[dir].pointers...)
	}
	g.claimed = map[string]string{}
	seen, controllers := map[string]bool{}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if seen[p.Dir] || p.Cluster != "" && p.Cluster != g.cluster {
			continue
		}
		seen[p.Dir], controllers[p.Controller] = true, true
		overlays, found := s.plainDirectory(p.Dir)
		queue = append(queue, found...)
		for _, dir := range overlays {
			// Argo CD builds a kustomization only at the top of its path.
			if (dir == p.Dir || p.Controller == hosts.Flux) && s.build(dir) {
				g.claimed[dir] = p.Namespace
				queue = append(queue, s.built[dir].pointers...)
			}
		}
	}
	g.controller = ""
	for controller := range controllers {
		if len(controllers) == 1 && len(g.claimed) > 0 {
			g.controller = controller
		}
	}
}

// plainDirectory reads a directory as Flux does: it returns the topmost
// kustomizations in it, and the pointers in the files outside those.
func (s *survey) plainDirectory(top string) (overlays []string, pointers []hosts.Pointer) {
	if _, searched := slices.BinarySearch(s.dirs, top); !searched {
		return nil, nil
	}
	_ = fs.WalkDir(s.fsys, top, func(name string, _ fs.DirEntry, _ error) error {
		if s.isKustomization(name) {
			overlays = append(overlays, name)
			return fs.SkipDir
		}
		if extension := path.Ext(name); extension == ".yaml" || extension == ".yml" {
			// These files only give hints, so one that cannot be read gives none.
			data, _ := readSmall(s.fsys, name)
			objects, _ := manifest.Read(name, data)
			pointers = append(pointers, hosts.Pointers(objects)...)
		}
		return nil
	})
	return overlays, pointers
}
