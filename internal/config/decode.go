package config

import (
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A decoder reads typed values from nodes and keeps the first error, so that
// the shape of the file can be written down without error handling between.
type decoder struct {
	err error
}

// keys says what to do with the value of each key that a map may hold.
type keys map[string]func(value *yaml.Node)

func (d *decoder) fail(node *yaml.Node, format string, args ...any) {
	if d.err == nil {
		d.err = Errorf(node.Line, format, args...)
	}
}

func isNull(node *yaml.Node) bool {
	return node.ShortTag() == "!!null"
}

func (d *decoder) fields(node *yaml.Node, what string) []manifest.Field {
	if node.Kind != yaml.MappingNode && !isNull(node) {
		d.fail(node, "%s must be a map of keys and values", what)
	}
	return manifest.Fields(node)
}

func (d *decoder) record(node *yaml.Node, what string, known keys) {
	for _, field := range d.fields(node, what) {
		read, ok := known[field.Key.Value]
		if !ok {
			d.fail(field.Key, "unknown key %q in %s; %s", field.Key.Value, what, Choices(field.Key.Value, slices.Sorted(maps.Keys(known))))
		} else if !isNull(field.Value) {
			read(field.Value)
		}
	}
}

func list[T any](d *decoder, node *yaml.Node, what string, read func(*yaml.Node, string) T) []T {
	if node.Kind != yaml.SequenceNode {
		d.fail(node, "%s must be a list, such as [a, b]", what)
		return nil
	}
	var items []T
	for _, item := range node.Content {
		if item.Kind == yaml.AliasNode {
			item = item.Alias
		}
		items = append(items, read(item, "an entry of "+what))
	}
	return items
}

func (d *decoder) text(node *yaml.Node, what string) string {
	if node.Kind != yaml.ScalarNode || isNull(node) || strings.TrimSpace(node.Value) == "" {
		d.fail(node, "%s must be text, and not empty", what)
	}
	return node.Value
}

func (d *decoder) oneOf(node *yaml.Node, what string, choices ...string) string {
	value := d.text(node, what)
	if !slices.Contains(choices, value) {
		d.fail(node, "unknown %s %q; %s", what, value, Choices(value, choices))
	}
	return value
}

func (d *decoder) boolean(node *yaml.Node, what string) (value bool) {
	if node.ShortTag() != "!!bool" || node.Decode(&value) != nil {
		d.fail(node, "%s must be true or false", what)
	}
	return value
}

func (d *decoder) count(node *yaml.Node, what string) (value int) {
	if node.ShortTag() != "!!int" || node.Decode(&value) != nil || value < 1 {
		d.fail(node, "%s must be a whole number, 1 or more", what)
	}
	return value
}

// path reads a path that stays below the directory it is relative to.
func (d *decoder) path(node *yaml.Node, what string) string {
	clean := path.Clean(d.text(node, what))
	parts := strings.Split(clean, "/")
	switch {
	case strings.Contains(clean, `\`):
		d.fail(node, "%s must use / between directories", what)
	case path.IsAbs(clean) || parts[0] == ".." || len(parts[0]) == 2 && parts[0][1] == ':':
		d.fail(node, "%s must be a relative path that does not lead outside: %q", what, node.Value)
	case slices.ContainsFunc(parts, source.IsGitDir):
		d.fail(node, "%s may not lie in .git", what)
	}
	return clean
}

func (d *decoder) pattern(node *yaml.Node, what string) Pattern {
	return Pattern{Path: d.path(node, what), Line: node.Line}
}

// branch also takes a full ref, as Flux and Argo CD do.
func (d *decoder) branch(node *yaml.Node) string {
	return strings.TrimPrefix(d.text(node, "branch"), "refs/heads/")
}

func (d *decoder) folder(node *yaml.Node) string {
	folder := d.path(node, "output")
	if folder == "." {
		d.fail(node, "output must name a folder of its own")
	}
	return folder
}
