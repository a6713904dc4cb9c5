package adopt

import (
	"maps"
	"path"
	"slices"
)

// The directories that Kubebuilder and the Operator SDK put beside config/default.
var (
	operatorParts = []string{"certmanager", "crd", "manager", "network-policy", "prometheus", "rbac", "webhook"}
	bundleParts   = []string{"manifests", "scorecard"}
)

// roots returns the kustomizations that nothing else uses, and what the rest are.
func (l *layout) roots() (roots []string, others map[string]Reason) {
	used := map[string]Reason{}
	for dir, k := range l.kustomizations {
		// A bundle packages config/default, which is still what gets deployed.
		if l.besideDefault(dir, bundleParts) {
			continue
		}
		for _, target := range k.uses {
			switch {
			case target == dir, isExample(dir) && looksDeployed(target):
			case path.Dir(target) == path.Dir(dir) && looksDeployed(target):
				used[target] = sibling
			case used[target] == none:
				used[target] = base
			}
		}
	}
	others = map[string]Reason{}
	for _, dir := range slices.Sorted(maps.Keys(l.kustomizations)) {
		switch {
		case l.kustomizations[dir].component:
			others[dir] = component
		case used[dir] != none:
			others[dir] = used[dir]
		case l.besideDefault(dir, operatorParts), l.besideDefault(dir, bundleParts):
			others[dir] = operatorPart
		case l.isSparePart(dir, used):
			others[dir] = sparePart
		default:
			roots = append(roots, dir)
		}
	}
	return roots, others
}

// isSparePart reports whether a directory that nothing uses lies among some overlays' bases, or inside one of them.
func (l *layout) isSparePart(dir string, used map[string]Reason) bool {
	for above := path.Dir(dir); above != "."; above = path.Dir(above) {
		if path.Base(path.Dir(above)) == "overlays" {
			return l.isKustomization(above) && used[above] == none && !looksDeployed(path.Base(dir))
		}
		if slices.Contains(partLists, path.Base(above)) && exists(l.fsys, path.Join(path.Dir(above), "overlays")) {
			return !hasSegment(dir[len(above):], []string{"overlays"})
		}
	}
	return false
}

// besideDefault reports whether dir is one of these parts of a Kubebuilder tree.
func (l *layout) besideDefault(dir string, parts []string) bool {
	parent := path.Dir(dir)
	return slices.Contains(parts, path.Base(dir)) &&
		slices.Contains(l.kustomizations[path.Join(parent, "default")].bases, path.Join(parent, "manager"))
}

// looksDeployed reports whether a directory's name is that of an overlay, not of a base.
func looksDeployed(dir string) bool {
	return labelByName(dir, nil).cluster != "" || path.Base(dir) == "default" && !isExample(dir)
}

// isExample reports whether a directory is a sample or a test, and not a test environment.
func isExample(dir string) bool {
	return hasSegment(dir, examples) && labelByName(dir, nil).cluster == ""
}
