package config

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// row reads an entry of references or makers.
func (d *decoder) row(node *yaml.Node, what string) (row inventory.Row) {
	d.record(node, what, keys{
		"from":      func(n *yaml.Node) { row.From = []string{d.kind(n, "from")} },
		"at":        func(n *yaml.Node) { row.At = d.fieldPath(n, "at") },
		"to":        func(n *yaml.Node) { row.To = d.kind(n, "to") },
		"name":      func(n *yaml.Node) { row.Name = d.fieldPath(n, "name") },
		"namespace": func(n *yaml.Node) { row.Namespace = d.fieldPath(n, "namespace") },
		"key":       func(n *yaml.Node) { row.Key = d.fieldPath(n, "key") },
		"in":        func(n *yaml.Node) { row.In = d.text(n, "in") },
		"format":    func(n *yaml.Node) { row.Format = d.text(n, "format") },
	})
	if row.From == nil || row.At == "" || row.To == "" {
		d.fail(node, "%s needs from, at and to, as in {from: example.com/App, at: spec.login, to: /Secret}", what)
	}
	return row
}

// fieldPath refuses the spellings of other tools, which would match nothing and so check nothing.
func (d *decoder) fieldPath(node *yaml.Node, what string) string {
	path := d.text(node, what)
	dotted, key, bracketed := strings.Cut(path, "[")
	badKey := bracketed && (strings.Index(key, "]") != len(key)-1 || strings.Trim(key, "0123456789*]") == "")
	if badKey || strings.ContainsAny(dotted, "/ ]") || strings.Contains("."+dotted+".", "..") || strings.Count(dotted, "**") > 1 {
		d.fail(node, "%s must be a path such as spec.users.*.secret or metadata.annotations[example.com/key]", what)
	}
	return path
}
