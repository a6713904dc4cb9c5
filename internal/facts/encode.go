package facts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v2"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// The file often lies in a directory that a controller deploys. Argo CD skips a
// file with this marker (skipFileRenderingMarker in reposerver/repository).
// Flux fails on YAML that is no object, and its Kustomize drops a local-config one.
const header = `# What the cluster held, cut down to what the rules read. Refresh it with: ensemblectl snapshot
# +argocd:skip-file-rendering
`

// Encode gives the content of a snapshot's file, which depends on the order of nothing in s.
func (s *Snapshot) Encode(file string) ([]byte, error) {
	if len(s.Objects) > manifest.MaxObjects {
		return nil, fmt.Errorf("%s: would hold %d objects, and the limit is %d", file, len(s.Objects), manifest.MaxObjects)
	}
	names, objects := yaml.MapSlice{}, []yaml.MapSlice{}
	for _, kind := range slices.Sorted(maps.Keys(s.Names)) {
		names = append(names, yaml.MapItem{Key: kind, Value: sortedLists(s.Names[kind])})
	}
	for _, object := range sortedObjects(s.Objects) {
		fields, err := ordered(object)
		if err != nil {
			return nil, err
		}
		objects = append(objects, fields)
	}
	body, err := yaml.Marshal(yaml.MapSlice{
		{Key: "apiVersion", Value: "ensemblectl/v1"},
		{Key: "kind", Value: fileKind},
		{Key: "metadata", Value: yaml.MapSlice{
			{Key: "name", Value: file}, // Kustomize refuses two objects of one name
			{Key: "annotations", Value: map[string]string{"config.kubernetes.io/local-config": "true"}},
		}},
		{Key: "format", Value: format},
		{Key: "identity", Value: s.Identity},
		{Key: "version", Value: s.Version},
		{Key: "unknown", Value: sorted(s.Unknown)},
		{Key: "listed", Value: sorted(s.Listed)},
		{Key: "apis", Value: sortedLists(s.APIs)},
		{Key: "names", Value: names},
		{Key: "objects", Value: objects},
	})
	if err != nil {
		return nil, err
	}
	content := append([]byte(header), body...)
	if _, err := Parse(file, content); err != nil {
		return nil, fmt.Errorf("the new snapshot could not be read back: %w", err)
	}
	return content, nil
}

func sortedLists(lists map[string][]string) (out yaml.MapSlice) {
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		out = append(out, yaml.MapItem{Key: key, Value: sorted(lists[key])})
	}
	return out
}

// ordered gives an object with its keys in byte order. The order in which the
// YAML library sorts a Go map is not total for keys with digits, so it can vary.
func ordered(object manifest.Object) (yaml.MapSlice, error) {
	fields, err := fieldsOf(object.JSON)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", object.ID, err)
	}
	return orderedMap(fields), nil
}

func orderedMap(fields map[string]any) (out yaml.MapSlice) {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		out = append(out, yaml.MapItem{Key: key, Value: orderedValue(fields[key])})
	}
	return out
}

func orderedValue(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return orderedMap(value)
	case []any:
		for i, item := range value {
			value[i] = orderedValue(item)
		}
	}
	return value
}

// fieldsOf decodes an object, and keeps every digit of its numbers.
func fieldsOf(text []byte) (fields map[string]any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&fields)
	return fields, err
}
