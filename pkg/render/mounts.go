package render

import (
	"path/filepath"
	"strconv"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

// Kustomize sees the root at rootMount, and beside it a numbered mount for each
// thing that has no path there, such as a fetched base.
const (
	rootMount  = "/root"
	extraMount = "/.ensemblectl-mount-"
)

// mountedFiles are the checked copies, by the paths that Kustomize asks for.
type mountedFiles struct {
	content map[string][]byte
	dirs    map[string]string // to the path with its links followed
	mounts  []mount
}

// A mount stands for a reference that Kustomize cannot follow as written.
type mount struct {
	origin   func() *resource.Origin // what Kustomize would record for the reference
	inflated bool                    // holds a chart's output
}

// addMount returns the path of a new mount.
func (f *mountedFiles) addMount(m mount) string {
	f.mounts = append(f.mounts, m)
	return extraMount + strconv.Itoa(len(f.mounts)-1)
}

// mountFile serves content under a path of its own, and returns the reference
// that leads there from the layer.
func (f *mountedFiles) mountFile(from *layer, ref string, content []byte) string {
	name := f.addMount(mount{origin: func() *resource.Origin { return from.origin().Append(ref) }})
	f.content[name] = content
	return from.referenceTo(name)
}

// mountChartOutput serves a chart's objects as a component, and returns the
// reference that leads there from the layer. Kustomize takes a first component
// right after the generators. The objects get the annotation that its own
// generator gives them (api/internal/builtins/HelmChartInflationGenerator.go,
// markHelmGeneratedResources).
func (f *mountedFiles) mountChartOutput(l *layer, text []byte) string {
	const generator = "HelmChartInflationGenerator"
	dir := f.addMount(mount{inflated: true, origin: func() *resource.Origin {
		origin := l.origin()
		origin.Path, origin.ConfiguredIn = "", filepath.Join(origin.Path, l.name)
		origin.ConfiguredBy.TypeMeta = kyaml.TypeMeta{APIVersion: konfig.BuiltinPluginApiVersion, Kind: generator}
		return origin
	}})
	f.dirs[dir], f.dirs[dir+"/chart"] = dir, dir+"/chart"
	f.content[dir+"/kustomization.yaml"] = []byte("{kind: Component, resources: [chart]}")
	f.content[dir+"/chart/kustomization.yaml"] = []byte("{resources: [objects.yaml], transformers: [mark.yaml]}")
	f.content[dir+"/chart/objects.yaml"] = text
	f.content[dir+"/chart/mark.yaml"] = []byte(`{apiVersion: builtin, kind: AnnotationsTransformer, metadata: {name: mark},
  annotations: {` + konfig.HelmGeneratedAnnotation + `: "true"}, fieldSpecs: [{path: metadata/annotations, create: true}]}`)
	return l.referenceTo(dir)
}
