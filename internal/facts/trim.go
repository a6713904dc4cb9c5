package facts

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// Trim returns what the rules read of an object, and false if that is nothing.
// The object's JSON may lack its type, as an item of a server's list does.
func (k Kind) Trim(object manifest.Object) (manifest.Object, bool) {
	whole, _ := fieldsOf(object.JSON) // a manifest.Object holds valid JSON
	var paths [][]string
	for _, path := range strings.Fields("metadata.namespace " + k.fields) {
		paths = append(paths, strings.Split(path, "."))
	}
	kept := pick(whole, paths)
	metadata := map[string]any{"name": object.Name}
	maps.Copy(metadata, mapAt(kept, "metadata"))
	for key, patterns := range map[string][]string{"labels": k.labels, "annotations": k.annotations} {
		pairs := mapAt(mapAt(whole, "metadata"), key)
		maps.DeleteFunc(pairs, func(name string, _ any) bool { return !matches(patterns, name) })
		if len(pairs) > 0 {
			metadata[key] = pairs
		}
	}
	kept["apiVersion"], kept["kind"], kept["metadata"] = object.APIVersion, object.Kind, metadata
	if k.finish != nil && !k.finish(kept) {
		return manifest.Object{}, false
	}
	text, _ := json.Marshal(kept) // it was JSON before
	return manifest.Object{ID: object.ID, APIVersion: object.APIVersion, JSON: text}, true
}

// pick copies the fields that the paths lead to, without nulls or the maps that it leaves empty.
func pick(fields map[string]any, paths [][]string) map[string]any {
	kept, below := map[string]any{}, map[string][][]string{}
	for _, path := range paths {
		if len(path) > 1 {
			below[path[0]] = append(below[path[0]], path[1:])
		} else if value := fields[path[0]]; value != nil {
			kept[path[0]] = value
		}
	}
	for key, rest := range below {
		if inner := pick(mapAt(fields, key), rest); len(inner) > 0 {
			kept[key] = inner
		}
		for _, item := range listAt(fields, key) {
			inner, _ := item.(map[string]any)
			kept[key] = append(listAt(kept, key), pick(inner, rest))
		}
	}
	return kept
}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return name == pattern || open && strings.HasPrefix(name, prefix)
	})
}

func mapAt(fields map[string]any, key string) map[string]any {
	value, _ := fields[key].(map[string]any)
	return value
}

func listAt(fields map[string]any, key string) []any {
	value, _ := fields[key].([]any)
	return value
}

func textAt(fields map[string]any, key string) string {
	value, _ := fields[key].(string)
	return value
}
