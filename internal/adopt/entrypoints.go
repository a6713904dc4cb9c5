package adopt

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/hosts"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// An entryPoint is a path that a controller may start from.
type entryPoint struct {
	path       string
	file       string // an owner whose build reads this file deploys the entry point
	controller string
	unbuilt    bool   // it needs `remote` or `helm`, so only its name says what it is
	chart      bool   // it is a Helm chart
	variant    string // what tells it from the other entry points that hold the same owners
}

func (e entryPoint) overlay(on config.Cluster) selection.Overlay {
	if on.Controller = e.controller; e.chart {
		return selection.ChartOn(on, e.path)
	}
	if e.controller == hosts.ArgoCD {
		return selection.Overlay{Path: e.path, Reader: recipe.ArgoCD}
	}
	return selection.Overlay{Path: e.path, Reader: recipe.Flux}
}

// controllerOf names the controller that reads some objects' owners. A HelmRelease
// is left out, since it is an app and says nothing of a cluster. So is a part of an owner, which is a patch.
func controllerOf(objects []manifest.Object) (controller string) {
	for _, object := range objects {
		switch kind := object.Group + "/" + object.Kind; {
		case kind == "kustomize.toolkit.fluxcd.io/Kustomization" && specifies(object, "sourceRef"):
			return hosts.Flux
		case kind == "argoproj.io/Application" && specifies(object, "destination"),
			kind == "argoproj.io/ApplicationSet" && specifies(object, "generators", "template"):
			controller = hosts.ArgoCD
		}
	}
	return controller
}

func specifies(object manifest.Object, keys ...string) bool {
	var fields struct{ Spec map[string]json.RawMessage }
	err := json.Unmarshal(object.JSON, &fields)
	return err == nil && !slices.ContainsFunc(keys, func(key string) bool { return fields.Spec[key] == nil })
}

// entryPoints lists the paths that hold owners, plain directories first.
func (s *survey) entryPoints(roots []string) (found []entryPoint) {
	l, built := s.layout, s.built
	variants := s.entryVariants(roots)
	add := func(e entryPoint) {
		for above := e.path; above != "." && e.controller == hosts.Flux && e.variant == ""; above = path.Dir(above) {
			if _, ok := l.clusterDirs[above]; ok && !l.isKustomization(above) && !l.buildsOnSibling(e.path) {
				e.path = above // `flux bootstrap` deploys the whole directory
			}
		}
		if !isExample(e.path) && !slices.ContainsFunc(found, func(other entryPoint) bool { return other.path == e.path }) {
			found = append(found, e)
		}
	}
	for _, dir := range l.dirs {
		if !l.isBuiltOtherwise(dir) {
			for _, e := range l.plainEntryPoints(dir, built) {
				add(e)
			}
		}
	}
	for _, dir := range roots {
		e := entryPoint{path: dir, file: l.kustomizations[dir].file, controller: built.ok[dir].controller, variant: variants[dir]}
		reason := built.failed[dir].Reason
		if e.unbuilt = (reason == needsRemote || reason == needsHelm) && hasSegment(dir, entryNames); e.unbuilt || e.controller != "" {
			add(e)
		}
	}
	return found
}

// entryVariants finds the kustomizations in one cluster's directory that hold the same
// owners, such as clusters/prod/blue and clusters/prod/green. Each is a cluster of its own.
func (s *survey) entryVariants(roots []string) map[string]string {
	siblings, variants := map[string][]string{}, map[string]string{}
	for _, dir := range roots {
		if _, ok := s.clusterDirs[path.Dir(dir)]; ok && s.built.ok[dir].controller != "" {
			siblings[path.Dir(dir)] = append(siblings[path.Dir(dir)], dir)
		}
	}
	for _, dirs := range siblings {
		for dir := range s.rivals(dirs) {
			variants[dir] = path.Base(dir)
		}
	}
	return variants
}

// buildsOnSibling reports whether Flux would meet some of a kustomization's objects twice, if it read the directory above.
func (l *layout) buildsOnSibling(dir string) bool {
	return slices.ContainsFunc(l.kustomizations[dir].bases, func(base string) bool { return path.Dir(base) == path.Dir(dir) })
}

// isBuiltOtherwise reports whether a directory's files are a chart's, or count only if a kustomization lists them.
func (l *layout) isBuiltOtherwise(dir string) bool {
	for above := dir; above != "."; above = path.Dir(above) {
		if l.isKustomization(above) || exists(l.fsys, path.Join(above, "Chart.yaml")) {
			return true
		}
	}
	return dir == "." && l.isKustomization(dir)
}

// plainEntryPoints gives a directory that holds owners, or those files alone if others in it are no manifests.
func (l *layout) plainEntryPoints(dir string, built builds) (files []entryPoint) {
	entries, _ := fs.ReadDir(l.fsys, dir) // the scan has reported what cannot be read
	var others []string
	for _, entry := range entries {
		name := source.Join(dir, entry.Name())
		if !manifest.IsFileName(name) || built.read[name] {
			continue
		}
		data := readSmall(l.fsys, name)
		var objects []manifest.Object
		if mayHoldOwner(data) {
			objects, _ = manifest.Read(name, data)
		}
		if controller := controllerOf(objects); controller != "" {
			files = append(files, entryPoint{path: name, file: name, controller: controller})
		} else {
			others = append(others, name)
		}
	}
	isNoManifest := func(name string) bool {
		data := readSmall(l.fsys, name)
		_, err := manifest.Read(name, data)
		return err != nil
	}
	if len(files) == 0 || dir == "." || slices.ContainsFunc(others, isNoManifest) {
		return files
	}
	return []entryPoint{{path: dir, file: files[0].file, controller: files[0].controller}}
}

// mayHoldOwner spares most files the parser. One in UTF-16 has zero bytes.
func mayHoldOwner(data []byte) bool {
	return bytes.Contains(data, []byte("kustomize.toolkit.fluxcd.io")) || bytes.Contains(data, []byte("argoproj.io")) || bytes.IndexByte(data, 0) >= 0
}

// label names the cluster of an entry point, if its path does.
func (l *layout) label(e entryPoint, variants map[string]bool) label {
	dir := e.path
	if e.path == e.file {
		dir = path.Dir(dir)
	}
	named := l.labelByPath(dir, variants)
	if path.Base(path.Dir(dir)) == "overlays" {
		named.cluster = cmp.Or(named.cluster, path.Base(dir))
	}
	if e.variant != "" {
		named.cluster += "-" + e.variant
	}
	return named
}
