package manifest

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// A Step is a key in a map or, if InList is set, an index in a list.
type Step struct {
	Key    string
	Index  int
	InList bool
}

// Key returns the step into a map's value.
func Key(key string) Step { return Step{Key: key} }

// Index returns the step into a list's item.
func Index(index int) Step { return Step{Index: index, InList: true} }

// MarshalJSON writes a key as a string and an index as a number.
func (s Step) MarshalJSON() ([]byte, error) {
	if s.InList {
		return json.Marshal(s.Index)
	}
	return json.Marshal(s.Key)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (s *Step) UnmarshalJSON(data []byte) error {
	*s = Step{InList: !strings.HasPrefix(string(data), `"`)}
	if s.InList {
		return json.Unmarshal(data, &s.Index)
	}
	return json.Unmarshal(data, &s.Key)
}

// A Path leads from the top of an object to one of its fields.
type Path []Step

// String gives the dotted form, such as "spec.containers[0].image".
func (p Path) String() string {
	var out strings.Builder
	for i, step := range p {
		switch {
		case step.InList:
			out.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case i > 0:
			out.WriteString("." + step.Key)
		default:
			out.WriteString(step.Key)
		}
	}
	return out.String()
}

// A Location is a place in a source file. Lines and columns count from 1, and
// columns count characters.
type Location struct {
	File   string `json:"file"` // slash-separated, relative to the root
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// Below returns a copy of the path with some keys added.
func (p Path) Below(keys ...string) Path {
	p = slices.Clone(p)
	for _, key := range keys {
		p = append(p, Key(key))
	}
	return p
}

// Into takes the step into a decoded value.
func (s Step) Into(value any) (_ any, found bool) {
	if s.InList {
		list, _ := value.([]any)
		if s.Index < 0 || s.Index >= len(list) {
			return nil, false
		}
		return list[s.Index], true
	}
	fields, _ := value.(map[string]any)
	value, found = fields[s.Key]
	return value, found
}

// Lookup follows a path into a decoded value.
func Lookup(value any, path Path) (_ any, found bool) {
	for _, step := range path {
		if value, found = step.Into(value); !found {
			return nil, false
		}
	}
	return value, true
}

// IsScalar reports whether a decoded value is neither a map nor a list.
func IsScalar(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return false
	}
	return true
}
