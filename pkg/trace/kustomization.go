package trace

import (
	"path"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/pkg/kustomization"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// A scope is the text that configures a step, and the directory that the
// step's paths start from.
type scope struct {
	*marker
	in  *yamlText
	dir string
}

// kustomization marks the one in dir and all that it names, in the order in
// which Kustomize applies them. Its resource files go to markFile.
func (m *marker) kustomization(dir string, markFile func(*yamlText)) {
	file, ok := render.KustomizationIn(m.fsys, dir)
	if !ok {
		return
	}
	in, ok := readYAML(m.fsys, ".", file)
	if !ok {
		return
	}
	documents := in.documents()
	if len(documents) == 0 {
		return
	}
	k, s := documents[0], scope{m, in, dir}

	for _, field := range kustomization.Fields {
		if !s.field(k, field.Key, markFile) && get(k, field.Key) != nil {
			m.unseenStep(in, get(k, field.Key))
		}
	}
	m.edits[file] = []byte(encode(k))
}

// field marks what one field of a kustomization writes, and reports whether it knows the field.
func (s scope) field(k *yaml.Node, key string, markFile func(*yamlText)) bool {
	each := func(mark func(entry *yaml.Node)) {
		for _, entry := range items(k, key) {
			mark(entry)
		}
	}
	switch key {
	case "resources", "bases":
		rewrite(k, key, func(entry *yaml.Node) []*yaml.Node {
			if !s.follow(entry, markFile) {
				entry = s.wrap(entry, entries{"resources": list(entry)})
			}
			return []*yaml.Node{entry}
		})
	case "components":
		each(func(entry *yaml.Node) {
			if !s.follow(entry, markFile) {
				s.unseenStep(s.in, entry)
			}
		})
	case "generatorOptions":
		s.generatorOptions(get(k, key))
	case "configMapGenerator", "secretGenerator":
		each(s.generator)
	case "helmCharts":
		s.helmCharts(k)
	case "helmChartInflationGenerator":
		each(func(chart *yaml.Node) { s.unseenStep(s.in, chart) })
	case "generators", "transformers":
		s.plugins(items(k, key))
	case "patchesStrategicMerge":
		rewrite(k, key, s.legacyPatch)
	case "patches", "patchesJson6902":
		each(func(entry *yaml.Node) { s.patch(entry, "patch") })
	case "namespace":
		s.namespace(k)
	case "labels":
		each(func(entry *yaml.Node) { s.inside(s.in, get(entry, "pairs"), false) })
	case "commonLabels", "commonAnnotations":
		s.inside(s.in, get(k, key), false)
	case "replicas":
		each(s.replicas)
	case "images", "imageTags":
		each(s.image)
	case "replacements":
		s.replacements(k)
	case "vars":
		s.hasVars = s.hasVars || len(items(k, key)) > 0
	case "apiVersion", "kind", "metadata", "openapi", "configurations", "crds", "helmGlobals",
		"namePrefix", "nameSuffix", "validators", "sortOptions", "buildMetadata":
		// These write no value that a marker could follow.
	default:
		return false
	}
	return true
}

// follow marks the local file or directory that an entry names, if there is one.
func (s scope) follow(entry *yaml.Node, markFile func(*yamlText)) bool {
	target, mode, err := s.fsys.Resolve(path.Join(s.dir, entry.Value))
	if err != nil || s.visited[target] {
		return err == nil
	}
	s.visited[target] = true
	if mode.IsDir() {
		s.kustomization(target, markFile)
	} else if in, ok := readYAML(s.fsys, ".", target); ok {
		markFile(in)
	}
	return true
}

// wrap puts content that cannot be marked into a kustomization of its own,
// which marks each of its objects with the local entry. It returns the name
// under which to list that kustomization.
func (s scope) wrap(entry *yaml.Node, content entries) *yaml.Node {
	marker := s.site(s.in, entry, nil).marker()
	content["labels"] = list(stamp(selfKey, marker))
	s.edits[path.Join(s.dir, marker, "kustomization.yaml")] = []byte(encode(mapping(content)))
	return text(marker)
}

// stamp returns a labels entry that puts a marker into every object's metadata.
func stamp(key, marker string) *yaml.Node {
	return mapping(entries{
		"pairs":  mapping(entries{key: text(marker)}),
		"fields": list(mapping(entries{"path": text("metadata")})),
	})
}

// helmCharts wraps each chart, so that its objects name its entry.
func (s scope) helmCharts(k *yaml.Node) {
	charts := items(k, "helmCharts")
	if s.cautious || len(charts) == 0 {
		for _, chart := range charts {
			s.unseenStep(s.in, chart)
		}
		return
	}
	// A wrapper lies one directory down.
	raise := func(name *yaml.Node) []*yaml.Node {
		if _, _, err := s.fsys.Resolve(path.Join(s.dir, name.Value)); err == nil {
			name = text(path.Join("..", name.Value))
		}
		return []*yaml.Node{name}
	}
	globals := ensureMap(k, "helmGlobals")
	if getText(globals, "chartHome") == "" {
		set(globals, "chartHome", text("charts"))
	}
	set(globals, "chartHome", raise(get(globals, "chartHome"))[0])
	for _, chart := range charts {
		if getText(chart, "valuesFile") != "" {
			set(chart, "valuesFile", raise(get(chart, "valuesFile"))[0])
		}
		rewrite(chart, "additionalValuesFiles", raise)
		push(k, "resources", s.wrap(chart, entries{"helmGlobals": globals, "helmCharts": list(chart)}))
	}
	unset(k, "helmCharts")
	unset(k, "helmGlobals")
}

// plugins marks the configurations that generators or transformers lists:
// inline, in files, or built by a kustomization.
func (s scope) plugins(listed []*yaml.Node) {
	markAll := func(in *yamlText) string {
		documents := in.documents()
		for _, config := range objectsIn(documents) {
			scope{s.marker, in, s.dir}.plugin(config)
		}
		return encode(documents...)
	}
	for _, entry := range listed {
		if holdsObjects(s.in, entry) {
			*entry = *text(markAll(s.in.inline(expand(entry))))
		} else if !s.follow(entry, func(in *yamlText) { s.edits[in.file] = []byte(markAll(in)) }) {
			s.unseenStep(s.in, entry)
		}
	}
}

// holdsObjects tells inline YAML from a path, where an entry may be either.
func holdsObjects(in *yamlText, entry *yaml.Node) bool {
	return len(objectsIn(in.inline(entry).documents())) > 0
}

func (s scope) plugin(config *yaml.Node) {
	switch getText(config, "kind") {
	case "ConfigMapGenerator", "SecretGenerator":
		s.generator(config)
	case "PatchTransformer":
		s.patch(config, "patch")
	case "PatchJson6902Transformer":
		s.patch(config, "jsonOp")
	case "PatchStrategicMergeTransformer":
		rewrite(config, "paths", s.legacyPatch)
		if getText(config, "patches") != "" {
			set(config, "patches", s.legacyPatch(get(config, "patches"))[0])
		}
	case "LabelTransformer":
		s.inside(s.in, get(config, "labels"), false)
	case "AnnotationsTransformer":
		s.inside(s.in, get(config, "annotations"), false)
	case "ReplicaCountTransformer":
		s.replicas(get(config, "replica"))
	case "ImageTagTransformer":
		s.image(get(config, "imageTag"))
	case "ReplacementTransformer":
		s.replacements(config)
	default:
		s.unseenStep(s.in, config)
	}
}
