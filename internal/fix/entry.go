package fix

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/edit"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A form is a way to write a patch. Each is tried only if the one before does
// not give exactly the repaired object.
type form int

const (
	mergePatch form = iota // finds containers by name, wherever a base moves them
	jsonPatch              // tests each item before it trusts its index
	latePatch              // a JSON patch that runs after the overlay's other transformers
	noForm
)

// A target selects the object that a patch is for. Its values are regular expressions.
type target struct {
	Group     string `json:"group,omitempty"     yaml:"group,omitempty"`
	Kind      string `json:"kind"                yaml:"kind"`
	Name      string `json:"name,omitempty"      yaml:"name,omitempty"`
	Namespace string `json:"namespace,omitempty" yaml:"namespace,omitempty"`
}

func targetOf(id manifest.ID) target {
	// A dot in a group could only match another group with the same kind, and reads better bare.
	return target{id.Group, regexp.QuoteMeta(id.Kind), regexp.QuoteMeta(id.Name), regexp.QuoteMeta(id.Namespace)}
}

// newEntry spells a patch as an item of a kustomization's patches or transformers.
func newEntry(f form, comment string, to target, patch json.RawMessage) edit.Entry {
	type config struct {
		APIVersion string            `json:"apiVersion,omitempty" yaml:"apiVersion,omitempty"`
		Kind       string            `json:"kind,omitempty"       yaml:"kind,omitempty"`
		Metadata   map[string]string `json:"metadata,omitempty"   yaml:"metadata,omitempty"`
		Target     target            `json:"target"               yaml:"target"`
		Patch      string            `json:"patch"                yaml:"patch"`
	}
	block, flow := config{Target: to, Patch: blockYAML(patch)}, config{Target: to, Patch: string(patch)}
	comment = "# " + strings.Join(strings.Fields(comment), " ") + "\n"
	if f != latePatch {
		return edit.Entry{List: "patches", Block: comment + toYAML([]config{block}), Flow: string(encode(flow))}
	}
	// Configurations need distinct names.
	name := fmt.Sprintf("fix-%08x", crc32.ChecksumIEEE(encode(flow)))
	block.APIVersion, block.Kind, block.Metadata = "builtin", "PatchTransformer", map[string]string{"name": name}
	return edit.Entry{List: "transformers", Block: comment + toYAML([]string{toYAML(block)}), Flow: string(encode(toYAML(block)))}
}

// blockYAML rewrites JSON in block style, with its keys in the same order.
func blockYAML(data json.RawMessage) string {
	var document yaml.Node
	if yaml.Unmarshal(data, &document) != nil {
		return string(data)
	}
	var unstyle func(node *yaml.Node)
	unstyle = func(node *yaml.Node) {
		node.Style = 0
		if node.Tag == "!!str" {
			// This quotes what YAML 1.1 would not read as text, such as a zone named "no".
			_ = node.Encode(node.Value) // a string always encodes
		}
		for _, inner := range node.Content {
			unstyle(inner)
		}
	}
	unstyle(&document)
	return strings.TrimSuffix(toYAML(&document), "\n")
}

// toYAML and encode take only values of this package's making, which always encode.
func toYAML(value any) string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	_ = encoder.Encode(value)
	_ = encoder.Close()
	return out.String()
}

func encode(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}
