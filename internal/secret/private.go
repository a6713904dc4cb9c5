package secret

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// PrivateFiles are the files whose content Git keeps from those who read the repository.
type PrivateFiles struct {
	Ignored map[string]string // by file, where the ignore rule stands
	Filters map[string]string // by file, the name of its content filter
}

// Filtered reports whether Git may store a file encrypted. Only LFS is known not to.
func (p PrivateFiles) Filtered(file string) bool {
	return p.Filters[file] != "" && p.Filters[file] != "lfs"
}

// Leak says why a build's output may not be written, diffed or cached, if it read a private file.
func (p PrivateFiles) Leak(overlay string, read []string) error {
	for _, file := range read {
		switch {
		case p.Ignored[file] != "":
			return fmt.Errorf("%s: Git ignores this file (%s), but %s is built from it, so its content could leak and nobody else "+
				"could render it; commit the file, or keep it out of the overlay", file, p.Ignored[file], overlay)
		case p.Filtered(file):
			return fmt.Errorf("%s: Git stores this file through the filter %s, but %s is built from it, and would show its content in the clear; "+
				"move the content to a SOPS-encrypted Secret, a SealedSecret or an ExternalSecret. If it is no secret, "+
				"set -filter for the file in .gitattributes", file, p.Filters[file], overlay)
		}
	}
	return nil
}

// ValuesOf gives what to hide of a private file: all of it, the values of its KEY=VALUE lines,
// and each text in its YAML, except those by which a report says what it is about.
func ValuesOf(file []byte) []string {
	texts := []string{string(file)}
	for line := range strings.Lines(string(file)) {
		if key, value, ok := strings.Cut(line, "="); ok && validKey(strings.TrimSpace(key)) {
			texts = append(texts, value)
		}
	}
	var walk func(node *yaml.Node)
	walk = func(node *yaml.Node) {
		if node.Kind == yaml.ScalarNode && node.ShortTag() == "!!str" {
			texts = append(texts, node.Value)
		}
		for i, child := range node.Content {
			if node.Kind != yaml.MappingNode || i%2 == 1 && !slices.Contains(naming, node.Content[i-1].Value) {
				walk(child)
			}
		}
	}
	documents, _ := manifest.Documents("", file) // it need not be YAML
	for _, document := range documents {
		walk(document)
	}
	return texts
}

var naming = []string{"apiVersion", "kind", "name", "namespace"}
