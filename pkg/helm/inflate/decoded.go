package inflate

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

func editMetadata(object manifest.Object, edit func(map[string]any)) manifest.Object {
	fields := decode(object)
	if metadata, ok := fields["metadata"].(map[string]any); ok {
		edit(metadata)
		object.JSON, _ = json.Marshal(fields) // what was decoded encodes
	}
	return object
}

func decode(object manifest.Object) map[string]any {
	fields, _ := object.Decode() // what is no object has no fields
	return fields
}

// leaves yields the scalars in a decoded value, in the order of their paths.
func leaves(top any) iter.Seq2[manifest.Path, any] {
	return func(yield func(manifest.Path, any) bool) { visitLeaves(nil, top, yield) }
}

func visitLeaves(at manifest.Path, value any, yield func(manifest.Path, any) bool) bool {
	at = slices.Clip(at)
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if !visitLeaves(append(at, manifest.Key(key)), value[key], yield) {
				return false
			}
		}
	case []any:
		for i, item := range value {
			if !visitLeaves(append(at, manifest.Index(i)), item, yield) {
				return false
			}
		}
	default:
		return yield(at, value)
	}
	return true
}

// withOther returns the given values with a leaf of the effective ones changed. Helm replaces a list whole.
func withOther(given, effective any, key manifest.Path) any {
	if len(key) == 0 {
		return another(effective)
	}
	inner, _ := manifest.Lookup(effective, key[:1])
	if list, ok := effective.([]any); ok && key[0].InList {
		list = slices.Clone(list)
		list[key[0].Index] = withOther(inner, inner, key[1:])
		return list
	}
	fields := map[string]any{}
	own, _ := given.(map[string]any)
	maps.Copy(fields, own)
	fields[key[0].Key] = withOther(own[key[0].Key], inner, key[1:])
	return fields
}

func another(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case float64:
		return value + 1
	case int64:
		return value + 1
	}
	return spell(value) + "1"
}

func spell(scalar any) string {
	if text, ok := scalar.(string); ok {
		return text
	}
	text, _ := json.Marshal(scalar) // it was decoded
	return string(text)
}
