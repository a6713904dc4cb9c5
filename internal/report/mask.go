package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A tree is a decoded object. Its numbers are of type *yaml.Node, and it is empty if there is no object.
type tree = map[string]any

// maskedSides decodes both sides of a change with every Secret value hidden. A
// value that the other side lacks is marked old or new, so that it still differs.
func maskedSides(change Change, secrets secret.Values) (before, after tree, err error) {
	old := &masker{secrets: secrets, seen: map[[2]string]bool{}, mark: "(hidden, old)"}
	current := &masker{secrets: secrets, seen: map[[2]string]bool{}, mark: "(hidden, new)"}
	old.other, current.other = current.seen, old.seen
	if current.object, err = decodeSide(change.After); err != nil {
		return nil, nil, err
	}
	if old.object, err = decodeSide(change.Before); err != nil {
		return nil, nil, err
	}
	current.mask(current.object, "") // only to learn what it hides
	return old.maskMap(old.object, ""), current.maskMap(current.object, ""), nil
}

func decodeSide(object manifest.Object) (map[string]any, error) {
	if object.JSON == nil {
		return map[string]any{}, nil
	}
	return secret.Mask(object, func(v secret.Value) any { return v })
}

// A masker hides the values in one side of a change.
type masker struct {
	object      map[string]any
	secrets     secret.Values
	seen, other map[[2]string]bool // the field and value of what each side hides
	mark        string
}

func printYAML(object tree) (string, error) {
	if len(object) == 0 {
		return "", nil
	}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(object); err != nil {
		return "", err
	}
	err := encoder.Close()
	return out.String(), err
}

func (m *masker) hide(field, value string) string {
	key := [2]string{field, value}
	m.seen[key] = true
	if m.other[key] {
		return hidden
	}
	return m.mark
}

// mask returns a copy of value for printing; field is its path without list indexes.
func (m *masker) mask(value any, field string) any {
	switch value := value.(type) {
	case secret.Value:
		return m.hide(field, value.Text) // base64 that is only wrapped anew is no change
	case map[string]any:
		return m.maskMap(value, field)
	case []any:
		return convert(value, func(item any) any { return m.mask(item, field) })
	case string:
		return m.maskText(value, field)
	case json.Number:
		if masked := m.maskText(value.String(), field); len(value) >= secret.MinEmbedded && masked != value.String() {
			return masked
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Value: value.String()} // every digit, unquoted
	}
	return value
}

func (m *masker) maskText(text, field string) string {
	// Every report names objects, so to hide a value here would only give it away.
	if slices.Contains([]string{"/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"}, field) {
		return text
	}
	return m.secrets.Replace(text, func(value string) string { return m.hide(field, value) })
}

func (m *masker) maskMap(fields map[string]any, field string) map[string]any {
	out := make(map[string]any, len(fields))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		value, inner := fields[key], field+"/"+key
		// It holds a whole earlier object, with values that no Secret may hold now.
		if text, ok := value.(string); ok && key == secret.LastApplied {
			out[key] = m.hide(inner, text)
		} else {
			out[m.maskKey(key, field, out)] = m.mask(value, inner)
		}
	}
	return out
}

// maskKey hides a key that is a secret value, as in a map from tokens to users. A key of
// letters alone is the name of a field, and to hide that would only give the value away.
func (m *masker) maskKey(key, field string, taken map[string]any) string {
	if len(key) < secret.MinEmbedded || !m.secrets.Has(key) || strings.TrimFunc(key, unicode.IsLetter) == "" {
		return key
	}
	label := m.hide(field, key)
	for n := len(taken); ; n++ {
		if _, ok := taken[label]; !ok {
			return label
		}
		label = fmt.Sprint(m.hide(field, key), " ", n)
	}
}
