package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

const (
	// MinEmbedded is the length from which a value is sought inside other text.
	// A shorter one turns up there by chance, so it counts only as a field's whole value.
	MinEmbedded = 6
	// A line of a longer value, such as a key in PEM, is sought on its own from this length.
	minLine = 16
)

// Values finds copies of secret values, whether as written, decoded or in base64.
type Values struct {
	all      map[string]bool
	byPrefix map[string][]string // by their first MinEmbedded bytes, longest first
}

// NewValues gathers the readable values of the Secrets in some objects, and further texts.
func NewValues(objects []manifest.Object, texts []string) Values {
	s := Values{all: map[string]bool{}, byPrefix: map[string][]string{}}
	for _, object := range objects {
		for _, v := range readableIn(object) {
			s.addAll(v.Written, v.Encoded)
		}
	}
	for _, text := range texts {
		s.addAll(text, false)
	}
	for value := range s.all {
		if len(value) >= MinEmbedded {
			s.byPrefix[value[:MinEmbedded]] = append(s.byPrefix[value[:MinEmbedded]], value)
		}
	}
	for _, values := range s.byPrefix {
		slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	}
	return s
}

func readableIn(object manifest.Object) (values []Value) {
	if MayBeIn(object) {
		// An object that does not decode is never printed either.
		_, _ = Mask(object, func(v Value) any {
			if v.State == Readable || v.State == Template {
				values = append(values, v)
			}
			return nil
		})
	}
	return values
}

// addAll takes every scalar, since a mistyped field holds a secret all the same.
func (s Values) addAll(value any, encoded bool) {
	for _, text := range scalars(nil, value) {
		plain := textOf(text, encoded)
		s.add(text)
		s.add(plain)
		s.add(base64.StdEncoding.EncodeToString([]byte(plain)))
	}
}

// scalars appends the strings and numbers at and under a value.
func scalars(all []string, value any) []string {
	switch value := value.(type) {
	case map[string]any:
		return scalars(all, slices.Collect(maps.Values(value)))
	case []any:
		for _, item := range value {
			all = scalars(all, item)
		}
	case string, json.Number:
		all = append(all, fmt.Sprint(value))
	}
	return all
}

func (s Values) add(value string) {
	if value = strings.TrimSpace(value); value == "" || value == "true" || value == "false" {
		return
	}
	s.all[value] = true
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= minLine {
			s.all[line] = true
		}
	}
}

// Has reports whether a text is one of the values.
func (s Values) Has(text string) bool {
	return s.all[text]
}

// In reports whether a JSON value holds one of the values.
func (s Values) In(value json.RawMessage) bool {
	var decoded any
	_ = json.Unmarshal(value, &decoded) // no value holds nothing
	return slices.ContainsFunc(scalars(nil, decoded), func(text string) bool { return s.Replace(text, func(string) string { return "" }) != text })
}

// Replace puts label's result in place of each value that text holds.
func (s Values) Replace(text string, label func(value string) string) string {
	if len(s.all) == 0 {
		return text
	}
	if trimmed := strings.TrimSpace(text); s.all[trimmed] {
		return label(trimmed)
	}
	var out strings.Builder
	done := 0
	for i := 0; i+MinEmbedded <= len(text); i++ {
		for _, value := range s.byPrefix[text[i:i+MinEmbedded]] {
			if i+len(value) > done && strings.HasPrefix(text[i:], value) {
				out.WriteString(text[done:max(done, i)] + label(value))
				done = i + len(value)
				break
			}
		}
	}
	return out.String() + text[done:]
}
