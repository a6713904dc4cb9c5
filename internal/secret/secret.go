// Package secret is the one definition of a Secret and of its values.
//
// [Mask] takes the values out of an object, for policies and diffs. [Values]
// finds copies of them in other text. [Leak] and [PrivateFiles] say whether a
// build may be published.
//
// What is wrong with a Secret is for the rule plaintext-secret to say.
package secret

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Place is the part of a Secret that holds a value.
type Place string

// The places.
const (
	InData       Place = "data"       // data or stringData
	InStrayField Place = "field"      // a field that no Secret has, as a slip of indentation makes
	InAnnotation Place = "annotation" // such as kubectl's copy of the whole Secret
	InKey        Place = "key"        // a key, as a line of an env file that is not KEY=VALUE makes
)

// A Value is something in a Secret that must not be shown.
type Value struct {
	Secret  manifest.Path // of its Secret within the object; empty if that is the object
	Path    manifest.Path // from the top of the object
	Place   Place
	State   State
	Encoded bool   // its field takes base64
	Written any    // as the manifest has it
	Text    string // decoded
}

// ownFields are the fields of a Secret that hold no value. The last four belong
// in metadata, and stand here in objects that describe a Secret to be made.
var ownFields = strings.Fields("apiVersion kind metadata type immutable sops name namespace labels annotations")

var metadataFields = strings.Fields(`name generateName namespace labels annotations finalizers ownerReferences managedFields
	uid resourceVersion generation selfLink clusterName creationTimestamp deletionTimestamp deletionGracePeriodSeconds type immutable`)

// is reports whether a map is a Secret, and not a mere reference to one.
func is(fields map[string]any) bool {
	if fields["kind"] != "Secret" {
		return false
	}
	for key := range fields {
		if takesBase64(key) || slices.Contains([]string{"stringdata", "string_data", "string-data"}, strings.ToLower(key)) {
			return true
		}
	}
	apiVersion, _ := fields["apiVersion"].(string)
	return fields["metadata"] != nil && manifest.GroupOf(apiVersion) == ""
}

func takesBase64(field string) bool {
	return strings.EqualFold(field, "data") || strings.EqualFold(field, "binaryData")
}

// MayBeIn is a quick test that is true of every object that is or holds a Secret.
func MayBeIn(object manifest.Object) bool {
	return bytes.Contains(object.JSON, []byte(`"kind":"Secret"`))
}

// In reports whether an object is a Secret or holds one, as a Template may.
func In(object manifest.Object) bool {
	if !MayBeIn(object) {
		return false
	}
	fields, err := object.Decode()
	return err != nil || new(masker).walk(fields, nil)
}

// Mask decodes an object. Each value of each Secret in it is replaced by what
// hide returns, or left out if that is nil.
func Mask(object manifest.Object, hide func(Value) any) (map[string]any, error) {
	fields, err := object.Decode()
	if err == nil {
		(&masker{hide: hide}).walk(fields, nil)
	}
	return fields, err
}

// A masker replaces values in place. Without hide, it only looks for Secrets.
type masker struct {
	hide func(Value) any
}

// walk reports whether it met a Secret.
func (m *masker) walk(value any, path manifest.Path) (met bool) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			met = m.walk(item, append(path, manifest.Index(i))) || met
		}
	case map[string]any:
		isSecret := is(value)
		if !isSecret {
			for _, key := range slices.Sorted(maps.Keys(value)) {
				met = m.walk(value[key], append(path, manifest.Key(key))) || met
			}
		}
		if met = met || isSecret; met && m.hide != nil {
			path = slices.Clone(path)
			if isSecret {
				m.maskSecret(value, path)
			}
			m.maskAnnotations(value, path, isSecret)
		}
	}
	return met
}

func (m *masker) maskSecret(fields map[string]any, path manifest.Path) {
	// A Kyverno rule that generates a Secret has the Secret's own fields under data.
	if inner := mapAt(fields, "data"); fields["metadata"] == nil && (mapAt(inner, "data") != nil || mapAt(inner, "stringData") != nil) {
		fields, path = inner, path.Below("data")
	}
	about := settingOf(fields, len(path) > 0)
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(ownFields, field) {
			m.maskField(fields, field, Value{Secret: path, Path: path, Place: placeOf(field)}, about)
		}
	}
	metadata, _ := fields["metadata"].(map[string]any)
	for _, field := range slices.Sorted(maps.Keys(metadata)) {
		if !slices.Contains(metadataFields, field) {
			m.maskField(metadata, field, Value{Secret: path, Path: path.Below("metadata"), Place: InStrayField}, about)
		}
	}
}

func placeOf(field string) Place {
	if field == "data" || field == "stringData" {
		return InData
	}
	return InStrayField
}

// maskField keeps only the keys of a field. The value gives the parent's path.
func (m *masker) maskField(parent map[string]any, field string, v Value, about setting) {
	v.Encoded = takesBase64(field)
	values, isMap := parent[field].(map[string]any)
	if !isMap {
		m.maskValue(parent, field, v, about)
		return
	}
	v.Path = v.Path.Below(field)
	misread := misreadKeys(values, v.Encoded)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if !misread[key] {
			m.maskValue(values, key, v, about)
		}
	}
	for i, key := range slices.Sorted(maps.Keys(misread)) {
		hidden, name := v, fmt.Sprintf("(hidden key %d)", i+1)
		hidden.Path, hidden.Place, hidden.State = v.Path.Below(name), InKey, Readable
		hidden.Written, hidden.Text = []any{key, values[key]}, key+"="+textOf(values[key], v.Encoded)
		delete(values, key)
		m.set(values, name, hidden)
	}
}

func (m *masker) maskValue(parent map[string]any, key string, v Value, about setting) {
	if v.Written = parent[key]; v.Written != nil {
		v.Path, v.Text = v.Path.Below(key), textOf(v.Written, v.Encoded)
		v.State = about.classify(key, v.Written, v.Text)
		m.set(parent, key, v)
	}
}

func (m *masker) set(parent map[string]any, key string, v Value) {
	if parent[key] = m.hide(v); parent[key] == nil {
		delete(parent, key)
	}
}

func mapAt(fields map[string]any, keys ...string) map[string]any {
	for _, key := range keys {
		fields, _ = fields[key].(map[string]any)
	}
	return fields
}
