package trace

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// patch marks an entry that has a path or an inline text. The marked patch
// goes inline, since its file may serve other entries too.
func (s scope) patch(entry *yaml.Node, inlineKey string) {
	in, ok := readYAML(s.fsys, s.dir, getText(entry, "path"))
	if getText(entry, inlineKey) != "" {
		in, ok = s.in.inline(get(entry, inlineKey)), true
	}
	if !ok {
		s.unseenStep(s.in, entry)
	} else if marked := s.patchText(in, get(entry, "options")); marked != "" {
		unset(entry, "path")
		set(entry, inlineKey, text(marked))
	}
}

// legacyPatch marks an entry of patchesStrategicMerge: a path, or the patch itself.
func (s scope) legacyPatch(entry *yaml.Node) []*yaml.Node {
	in, ok := s.in.inline(entry), true
	if !holdsObjects(s.in, entry) {
		in, ok = readYAML(s.fsys, s.dir, entry.Value)
	}
	if !ok {
		s.unseenStep(s.in, entry)
	} else if marked := s.patchText(in, nil); marked != "" {
		entry = text(marked)
	}
	return []*yaml.Node{entry}
}

// patchText returns a patch of either kind with markers, or "" if it is empty.
func (m *marker) patchText(in *yamlText, options *yaml.Node) string {
	documents := in.documents()
	if len(documents) == 0 {
		return ""
	}
	if first := documents[0]; first.Kind == yaml.SequenceNode && len(first.Content) > 0 && get(first.Content[0], "op") != nil {
		var operations []*yaml.Node
		for _, operation := range first.Content {
			operations = append(operations, m.operation(in, operation)...)
		}
		return encode(list(operations...))
	}
	for _, patch := range objectsIn(documents) {
		m.mergePatch(in, patch, options)
	}
	return encode(documents...)
}

func (m *marker) mergePatch(in *yamlText, patch, options *yaml.Node) {
	if getText(patch, "$patch") == "replace" {
		m.item(in, patch, true)
	} else {
		m.inside(in, patch, true)
	}
	// The identity in a patch only says which object it is for.
	unset(patch, "apiVersion"+fieldSuffix)
	unset(get(patch, "metadata"), "namespace"+fieldSuffix)
	if getText(options, "allowNameChange") != "true" {
		unset(get(patch, "metadata"), "name"+fieldSuffix)
	}
	if getText(options, "allowKindChange") == "true" {
		m.changesKind = true
	} else {
		unset(patch, "kind"+fieldSuffix)
	}
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// operation returns the JSON patch operations that do what one does, and also
// leave its marker.
func (m *marker) operation(in *yamlText, operation *yaml.Node) []*yaml.Node {
	add := func(pointer, marker string) *yaml.Node {
		return mapping(entries{"op": text("add"), "path": text(pointer), "value": text(marker)})
	}
	unchanged := []*yaml.Node{operation}
	verb, pointer := getText(operation, "op"), getText(operation, "path")
	if verb == "test" {
		// It passed without markers, and could fail with them.
		return []*yaml.Node{add("/test"+fieldSuffix, "")}
	}
	if verb == "remove" || get(operation, "path") == nil {
		return unchanged
	}
	m.changesKind = m.changesKind || pointer == "/kind" || pointer == ""

	parent, last := cutLast(pointer, "/")
	_, parentKey := cutLast(parent, "/")
	_, err := strconv.Atoi(last)
	isKey := m.keys[unescapePointer.Replace(last)]
	isItem := !isKey && (last == "-" || err == nil) && m.keys[unescapePointer.Replace(parentKey)]

	var writer *site
	if i := indexOf(operation, "value"); i > 0 && (verb == "add" || verb == "replace") {
		value := operation.Content[i]
		writer = m.fieldSite(in, operation.Content[i-1], value)
		if isItem || pointer == "" {
			m.item(in, value, false)
		} else {
			m.inside(in, value, false)
		}
	} else {
		writer = m.site(in, get(operation, "path"), nil)
		// Later operations can shift an index, so a copied item is not traced.
		isItem = false
	}
	switch {
	case isKey:
		return append(unchanged, add(pointer+fieldSuffix, writer.marker()))
	case isItem && writer.value.Kind == yaml.ScalarNode:
		return append(unchanged, add(parent+itemInfix+strconv.Itoa(writer.order), writer.marker()))
	}
	return unchanged
}

func cutLast(s, separator string) (before, after string) {
	i := strings.LastIndex(s, separator)
	if i < 0 {
		return "", s
	}
	return s[:i], s[i+len(separator):]
}
