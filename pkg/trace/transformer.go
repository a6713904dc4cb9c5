package trace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/utils"
)

// firstCountMarker is the replica count that stands for the first site.
const firstCountMarker = 1_900_000_000

// namespace marks a kustomization's namespace by one more entry of labels, which Kustomize applies next.
func (s scope) namespace(k *yaml.Node) {
	if namespace := get(k, "namespace"); getText(k, "namespace") != "" && s.keys["namespace"] {
		push(k, "labels", stamp("namespace"+fieldSuffix, s.site(s.in, namespace, namespace).marker()))
	}
}

// replicas makes the count itself the marker, as the entry can write nothing else.
func (s scope) replicas(entry *yaml.Node) {
	if count := get(entry, "count"); count != nil && s.keys["replicas"] && !s.cautious {
		set(entry, "count", literal(strconv.Itoa(firstCountMarker+s.site(s.in, count, count).order)))
	}
}

// image makes the tag the marker. The name stays, for later entries to match.
func (s scope) image(entry *yaml.Node) {
	if !s.keys["image"] || s.cautious {
		return
	}
	for _, key := range []string{"newTag", "digest", "tagSuffix", "newName"} {
		if part := get(entry, key); getText(entry, key) != "" {
			set(entry, "newTag", text(s.site(s.in, part, part).marker()))
			unset(entry, "digest")
			return
		}
	}
}

// replacements puts before each replacement others that write its markers.
func (s scope) replacements(config *yaml.Node) {
	rewrite(config, "replacements", func(entry *yaml.Node) (marked []*yaml.Node) {
		in, listed := s.in, []*yaml.Node{entry}
		if name := getText(entry, "path"); name != "" {
			file, ok := readYAML(s.fsys, s.dir, name)
			if !ok {
				s.unseenStep(s.in, entry)
				return listed
			}
			in, listed = file, objectsIn(file.documents())
		}
		for _, replacement := range listed {
			for _, target := range items(replacement, "targets") {
				marked = append(marked, s.targetMarkers(in, target)...)
			}
			marked = append(marked, replacement)
		}
		return marked
	})
}

// targetMarkers returns one replacement for each field path of interest.
func (m *marker) targetMarkers(in *yamlText, target *yaml.Node) (replacements []*yaml.Node) {
	if m.cautious {
		return nil
	}
	fieldPaths := items(target, "fieldPaths")
	if len(fieldPaths) == 0 {
		implied := text(types.DefaultReplacementFieldPath)
		implied.Line, implied.Column = target.Line, target.Column
		fieldPaths = append(fieldPaths, implied)
	}
	for _, fieldPath := range fieldPaths {
		writer := m.site(in, fieldPath, nil)
		steps := utils.SmarterPathSplitter(fieldPath.Value, ".")
		path, suffix, key := fieldPath.Value, fieldSuffix, steps[len(steps)-1]
		// Past a wildcard, creating the marker could create list items too.
		create := getText(get(target, "options"), "create") == "true" || !slices.Contains(steps, "*")
		if index, err := strconv.Atoi(key); err == nil && len(steps) > 1 {
			path, _ = cutLast(path, ".")
			writer.index, suffix, key, create = index, itemInfix+strconv.Itoa(writer.order), steps[len(steps)-2], true
		}
		if !m.keys[key] {
			continue
		}
		open := strings.TrimSuffix(path, "]")
		replacements = append(replacements, mapping(entries{
			"sourceValue": text(writer.marker()),
			"targets": list(mapping(entries{
				"select":     cmp.Or(get(target, "select"), mapping(nil)),
				"reject":     list(items(target, "reject")...),
				"fieldPaths": list(text(open + suffix + path[len(open):])),
				"options":    mapping(entries{"create": literal(strconv.FormatBool(create))}),
			})),
		}))
	}
	return replacements
}
