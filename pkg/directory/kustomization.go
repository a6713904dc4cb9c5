package directory

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// A kustomization is one that a controller is about to edit.
type kustomization struct {
	file    string // with no link in its name
	written []byte // the user's text; nil if there is no such file
	fields  map[string]json.RawMessage
}

func readKustomization(files source.FS, name string) (k kustomization, err error) {
	data, err := files.ReadFile(name)
	if err == nil {
		k.file, _, err = files.Resolve(name)
	}
	if err != nil {
		return k, &manifest.Error{File: name, Cause: err.Error()}
	}
	k.written = append([]byte{}, data...)
	documents, err := manifest.Documents(name, data)
	if k.fields = map[string]json.RawMessage{}; err != nil || len(documents) == 0 {
		return k, err
	}
	if data, err = manifest.ToJSON(documents[0]); err != nil || json.Unmarshal(data, &k.fields) != nil {
		return k, &manifest.Error{File: name, Line: documents[0].Line, Cause: "is not a kustomization; write a map of its fields"}
	}
	return k, nil
}

// with returns the kustomization's JSON after some edits.
func (k kustomization) with(edits []recipe.Edit) ([]byte, error) {
	fields := map[string]json.RawMessage{}
	maps.Copy(fields, k.fields)
	for _, edit := range edits {
		value, err := apply(edit, fields[edit.Key])
		if err != nil {
			return nil, &manifest.Error{File: k.file, Cause: edit.Key + " is not a list, so " + edit.Field.String() + " cannot be added to it"}
		}
		fields[edit.Key] = value
	}
	return json.MarshalIndent(fields, "", "  ")
}

func apply(edit recipe.Edit, old json.RawMessage) (json.RawMessage, error) {
	switch {
	case old == nil || edit.Mode == recipe.Replace:
		return json.RawMessage(edit.Value), nil
	case edit.Mode == recipe.Append:
		return combine(old, edit.Value, func(items []json.RawMessage, item json.RawMessage) []json.RawMessage { return append(items, item) })
	default:
		return combine(old, edit.Value, mergeByName)
	}
}

func combine[T any](old json.RawMessage, more string, add func([]T, T) []T) (json.RawMessage, error) {
	var items, added []T
	if err := json.Unmarshal(old, &items); err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(more), &added); err != nil {
		return nil, err
	}
	for _, item := range added {
		items = add(items, item)
	}
	return json.Marshal(items)
}

func mergeByName(items []map[string]json.RawMessage, item map[string]json.RawMessage) []map[string]json.RawMessage {
	i := slices.IndexFunc(items, func(other map[string]json.RawMessage) bool {
		return other != nil && string(other["name"]) == string(item["name"])
	})
	if i < 0 {
		return append(items, item)
	}
	maps.Copy(items[i], item)
	return items
}
