package fix

import (
	"bytes"
	"cmp"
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

// An objectPatch repairs one object. A merge patch has no target.
type objectPatch struct {
	form    form
	comment string
	to      *target
	text    string
}

// entriesOf gives one entry to patches that differ only in their targets' names,
// since Kustomize goes through every object for each target.
func entriesOf(patches []objectPatch) (entries []edit.Entry) {
	type key struct {
		objectPatch
		unnamed target
	}
	keyOf := func(p objectPatch) key {
		k := key{p, *cmp.Or(p.to, &target{})}
		k.to, k.unnamed.Name = nil, ""
		return k
	}
	names := map[key][]string{}
	for _, p := range patches {
		if p.to != nil {
			names[keyOf(p)] = append(names[keyOf(p)], p.to.Name)
		}
	}
	for _, p := range patches {
		if k := keyOf(p); p.to != nil {
			if names[k] == nil {
				continue // an earlier entry has it
			}
			p.to = new(k.unnamed)
			p.to.Name, names[k] = strings.Join(names[k], "|"), nil
		}
		entries = append(entries, newEntry(p.form, p.comment, p.to, json.RawMessage(p.text)))
	}
	return entries
}

// newEntry spells a patch as an item of a kustomization's patches or transformers.
func newEntry(f form, comment string, to *target, patch json.RawMessage) edit.Entry {
	type config struct {
		APIVersion string            `json:"apiVersion,omitempty" yaml:"apiVersion,omitempty"`
		Kind       string            `json:"kind,omitempty"       yaml:"kind,omitempty"`
		Metadata   map[string]string `json:"metadata,omitempty"   yaml:"metadata,omitempty"`
		Target     *target           `json:"target,omitempty"     yaml:"target,omitempty"`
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
