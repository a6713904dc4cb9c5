package trace

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/source"
)

// The keys that hold markers. A field's marker is under the field's own key
// plus fieldSuffix. A scalar in a list has no key, so whatever writes one
// leaves a marker under the list's key plus itemInfix and a number.
const (
	fieldSuffix = "--ensemble-field"
	itemInfix   = "--ensemble-item-"
	selfKey     = "ensemble--self" // in an object, or a map in a list

	markerPrefix = "ensemble--site-"
)

// A site is a place in the sources that writes a field.
type site struct {
	order int // sites are made in the order in which Kustomize applies them
	in    *yamlText
	at    *yaml.Node
	value *yaml.Node // what it writes; nil if it takes that from elsewhere
	index int        // for a writer of a list's item that has no value
}

func (s *site) marker() string { return markerPrefix + strconv.Itoa(s.order) }

// after reports whether s is a site, and later than the other if that is one.
func (s *site) after(other *site) bool {
	return s != nil && (other == nil || s.order > other.order)
}

// A marker makes the marked copy of an overlay's sources.
type marker struct {
	fsys     source.FS
	edits    map[string][]byte // the marked files, to lay over fsys
	keys     map[string]bool   // the keys in the queries' paths; nothing else is marked
	kinds    map[string]bool   // the queried kinds; nil stands for all
	cautious bool              // no marker may replace a value or add a replacement

	visited     map[string]bool
	sites       []*site
	unseen      []*site // steps that may write any field and leave no marker
	hasVars     bool
	changesKind bool
}

func mark(fsys source.FS, overlay string, queries []Query, kinds map[string]bool, cautious bool) *marker {
	keys := map[string]bool{}
	for _, query := range queries {
		for _, step := range query.Path {
			if !step.InList {
				keys[step.Key] = true
			}
		}
	}
	walk := func(kinds map[string]bool) *marker {
		m := &marker{
			fsys: fsys, edits: map[string][]byte{},
			keys: keys, kinds: kinds, cautious: cautious, visited: map[string]bool{},
		}
		if dir, _, err := fsys.Resolve(path.Clean(overlay)); err == nil {
			m.kustomization(dir, m.resourceFile)
		}
		return m
	}
	if m := walk(kinds); !m.changesKind {
		return m
	}
	return walk(nil)
}

func (m *marker) site(in *yamlText, at, value *yaml.Node) *site {
	s := &site{order: len(m.sites), in: in, at: at, value: value}
	m.sites = append(m.sites, s)
	return s
}

// fieldSite makes the site of a key and its value: at a scalar, if it has any
// text, and otherwise at the key.
func (m *marker) fieldSite(in *yamlText, key, value *yaml.Node) *site {
	if value.Kind == yaml.ScalarNode && (value.Value != "" || value.Style != 0) {
		return m.site(in, value, value)
	}
	return m.site(in, key, value)
}

func (m *marker) unseenStep(in *yamlText, at *yaml.Node) {
	m.unseen = append(m.unseen, m.site(in, at, nil))
}

// resourceFile marks the objects of the queried kinds in a file.
func (m *marker) resourceFile(in *yamlText) {
	mentioned := m.kinds == nil
	for kind := range m.kinds {
		mentioned = mentioned || strings.Contains(in.text, kind)
	}
	if !mentioned {
		return
	}
	documents, before := in.documents(), len(m.sites)
	for _, object := range objectsIn(documents) {
		if m.kinds == nil || m.kinds[getText(object, "kind")] {
			m.item(in, object, false)
		}
	}
	if len(m.sites) > before {
		m.edits[in.file] = []byte(encode(documents...))
	}
}

// item marks a value that has no key: an object, or an item of a list.
func (m *marker) item(in *yamlText, node *yaml.Node, merging bool) {
	// A marker would turn an empty map or a bare directive into something else.
	holdsData := false
	for i := 0; isMap(node) && i < len(node.Content); i += 2 {
		holdsData = holdsData || !strings.HasPrefix(node.Content[i].Value, "$")
	}
	m.inside(in, node, merging)
	if holdsData {
		set(node, selfKey, text(m.site(in, node, node).marker()))
	}
}

// inside marks the fields of interest in a value, at any depth. In a merge
// patch, a null deletes the marker with its field.
func (m *marker) inside(in *yamlText, node *yaml.Node, merging bool) {
	if node == nil {
		return
	}
	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			m.item(in, item, merging)
		}
		return
	}
	for pair := range slices.Chunk(slices.Clone(node.Content), 2) {
		key, value := pair[0], pair[1]
		if !m.keys[key.Value] {
			m.below(in, value, merging)
			continue
		}
		marker := text(m.fieldSite(in, key, value).marker())
		if merging && isNull(value) {
			marker = literal("null")
		}
		m.inside(in, value, merging)
		node.Content = append(node.Content, text(key.Value+fieldSuffix), marker)
	}
}

// below is inside for a value that no query leads through. Its fields are
// marked all the same: a step may move them, and the label transformer lets
// fields that it creates share one value, which their markers must mirror.
func (m *marker) below(in *yamlText, node *yaml.Node, merging bool) {
	if node.Kind != yaml.SequenceNode {
		m.inside(in, node, merging)
		return
	}
	for _, item := range node.Content {
		m.below(in, item, merging)
	}
}
