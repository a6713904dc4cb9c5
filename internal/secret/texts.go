package secret

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// ValuesOf gives what to hide of a file that Git encrypts or ignores: its [TextsOf], and
// each text in its YAML, except those by which a report says what it is about.
func ValuesOf(file []byte) []string {
	texts := TextsOf(file)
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
