// Package edit changes YAML files that people maintain. What it does not add
// stays as it was saved: comments, layout, line ends and encoding.
package edit

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// ErrLayout says that no way to add to a list reads back as intended.
var ErrLayout = errors.New("its layout leaves no safe place for a new entry; write its lists without anchors or aliases")

// An Entry is an item for a list, spelt for each style of list.
type Entry struct {
	List  string // the list's key, at the top of the file
	Block string // whole lines, from the dash's column
	Flow  string // JSON, on one line
}

// Append adds entries to a file's lists, and starts those that it lacks.
func Append(file string, saved []byte, entries []Entry) ([]byte, error) {
	codec := codecOf(saved)
	decoded, err := codec.NewDecoder().Bytes(saved)
	if err != nil {
		return nil, err
	}
	text, hasMark := strings.CutPrefix(string(decoded), "\ufeff")
	byList := map[string][]Entry{}
	for _, e := range entries {
		byList[e.List] = append(byList[e.List], e)
	}
	for _, list := range slices.Sorted(maps.Keys(byList)) {
		if text, err = extend(file, withTopMap(text, list), list, byList[list]); err != nil {
			return nil, err
		}
	}
	if hasMark {
		text = "\ufeff" + text
	}
	return codec.NewEncoder().Bytes([]byte(text))
}

// withTopMap gives a key to a file that holds only comments.
func withTopMap(text, key string) string {
	if documents, err := manifest.Documents("", []byte(text)); err != nil || len(documents) > 0 {
		return text
	}
	eol := cmp.Or(lineEnd.FindString(text), "\n")
	if text != "" && !strings.HasSuffix(text, eol) {
		text += eol
	}
	return text + key + ":" + eol
}

// codecOf returns a file's encoding, which treats the byte order mark as text.
func codecOf(saved []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(saved, []byte{0xff, 0xfe}):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(saved, []byte{0xfe, 0xff}):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

// extend appends entries to one list. The parser tells where nodes start but
// not where they end, so it tries each likely place, and keeps the first that
// reads back as the old file plus the entries.
func extend(file, text, list string, entries []Entry) (string, error) {
	l, err := newLayout(file, text, list)
	if err != nil {
		return "", err
	}
	want, err := withEntries(l, entries)
	if err != nil {
		return "", err
	}
	// A last line break that a patch gains is harmless, and one that a literal gains is not.
	same := bytes.Equal
	if l.key != nil && l.next == nil {
		same = func(a, b []byte) bool { return bytes.Equal(trimStrings(a), trimStrings(b)) }
	}
	for candidate := range l.candidates(entries) {
		if documents, err := manifest.Documents(file, []byte(candidate)); err == nil && len(documents) == 1 {
			if got, err := manifest.ToJSON(documents[0]); err == nil && same(got, want) {
				return candidate, nil
			}
		}
	}
	return "", ErrLayout
}

// trimStrings drops the last line break of each string in JSON. A block scalar
// at the very end of a file gains one when lines are added after it.
func trimStrings(data []byte) []byte {
	return bytes.ReplaceAll(data, []byte(`\n"`), []byte(`"`))
}

// withEntries returns, as JSON, what the edited file must hold.
func withEntries(l *layout, entries []Entry) ([]byte, error) {
	items := &yaml.Node{Kind: yaml.SequenceNode}
	if l.value != nil {
		items.Content = slices.Clone(l.value.Content)
	}
	for _, e := range entries {
		spelling := e.Block
		if l.isFlow() {
			spelling = "[" + e.Flow + "]"
		}
		parsed, err := manifest.Documents("", []byte(spelling))
		if err != nil {
			return nil, err
		}
		items.Content = append(items.Content, parsed[0].Content...)
	}
	return withField(l.top, l.list, items)
}

// withField returns a map as JSON, with one field set.
func withField(mapping *yaml.Node, key string, value *yaml.Node) ([]byte, error) {
	changed := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: key}, value}}
	for _, field := range manifest.Fields(mapping) {
		if field.Key.Value != key {
			changed.Content = append(changed.Content, field.Key, field.Value)
		}
	}
	return manifest.ToJSON(changed)
}
