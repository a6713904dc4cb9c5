package render

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	yamlv2 "go.yaml.in/yaml/v2"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// maxPlainKey is well under the length at which YAML treats a key specially.
const maxPlainKey = 120

// An objectError says why a built object cannot be written. It quotes no value.
type objectError struct {
	id    manifest.ID
	cause string
}

func (e *objectError) Error() string { return e.id.String() + ": " + e.cause }

// encode gives an object the bytes that Kustomize prints. Kustomize writes the
// node as YAML, reads that, writes JSON, reads that, and writes YAML again
// (api/resource/resource.go, AsYAML). Each of the two round trips is skipped for
// an object that it cannot change, which saves over a tenth of a cold render.
func encode(node *kyaml.RNode, large numbers) (manifest.Object, error) {
	object := identify(node)
	value, ok := plainValue(node.YNode())
	if !ok {
		text, err := node.String()
		if err != nil {
			return object, err
		}
		fields := map[string]any{}
		if err := kyaml.Unmarshal([]byte(text), &fields); err != nil {
			return object, err
		}
		value = fields
	}
	restorer := digitRestorer{large: large}
	if len(large) > 0 {
		if value = restorer.mark(value); restorer.err != nil {
			return object, restorer.err
		}
	}
	var err error
	if object.JSON, err = json.Marshal(value); err != nil {
		return object, err
	}
	if len(restorer.swaps) == 0 && survivesJSON(value, 0) && spellsID(value, object) && len(object.JSON) < manifest.MaxNodes {
		object.YAML, err = yamlv2.Marshal(value)
		return object, err
	}
	text, err := k8syaml.JSONToYAML(object.JSON)
	if err != nil {
		return object, err
	}
	return readBack(object.ID, restorer.swap(text))
}

// identify gives an object with no content.
func identify(node *kyaml.RNode) manifest.Object {
	version := node.GetApiVersion()
	id := manifest.ID{Group: manifest.GroupOf(version), Kind: node.GetKind(), Namespace: node.GetNamespace(), Name: node.GetName()}
	return manifest.Object{ID: id, APIVersion: version}
}

// readBack makes the object from its final text, so that the rules judge what is written.
func readBack(id manifest.ID, text []byte) (manifest.Object, error) {
	objects, err := manifest.Read("", text)
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		return manifest.Object{}, &objectError{id, fault.Cause}
	}
	if err != nil || len(objects) != 1 {
		return manifest.Object{}, &objectError{id, "is no longer one whole object; check the patches that change it"}
	}
	objects[0].YAML = text
	return objects[0], nil
}

// plainValue converts a node that is sure to come back from its YAML unchanged.
// The emitter has quirks with comments, folded text and empty values.
func plainValue(node *kyaml.Node) (any, bool) {
	if node.HeadComment != "" || node.LineComment != "" || node.FootComment != "" ||
		node.Style&(kyaml.TaggedStyle|kyaml.LiteralStyle|kyaml.FoldedStyle) != 0 {
		return nil, false
	}
	switch tag := node.ShortTag(); {
	case node.Kind == kyaml.MappingNode && tag == kyaml.NodeTagMap:
		return plainMap(node)
	case node.Kind == kyaml.SequenceNode && tag == kyaml.NodeTagSeq:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			var ok bool
			if items[i], ok = plainValue(item); !ok {
				return nil, false
			}
		}
		return items, true
	case node.Kind != kyaml.ScalarNode:
		return nil, false
	case tag == kyaml.NodeTagString:
		return node.Value, !strings.ContainsFunc(node.Value, func(r rune) bool { return r < ' ' || r > '~' })
	case node.Style != 0:
		return nil, false
	case tag == kyaml.NodeTagInt:
		whole, err := strconv.Atoi(node.Value)
		return whole, err == nil && strconv.Itoa(whole) == node.Value
	case tag == kyaml.NodeTagBool:
		return node.Value == "true", node.Value == "true" || node.Value == "false"
	default:
		return nil, tag == kyaml.NodeTagNull && node.Value == "null"
	}
}

func plainMap(node *kyaml.Node) (any, bool) {
	fields := make(map[string]any, len(node.Content)/2)
	for i := 0; i+1 < len(node.Content); i += 2 {
		written, ok := plainValue(node.Content[i])
		key, isText := written.(string)
		if !ok || !isText || key == "<<" || key == "" || len(key) > maxPlainKey {
			return nil, false
		}
		if fields[key], ok = plainValue(node.Content[i+1]); !ok {
			return nil, false
		}
	}
	return fields, 2*len(fields) == len(node.Content)
}

// survivesJSON reports whether a value is the same once its JSON is read as YAML.
func survivesJSON(value any, depth int) bool {
	switch value := value.(type) {
	case nil, bool, int:
		return true
	case string:
		// JSON leaves these unescaped, and YAML takes them for breaks or refuses them.
		return !strings.ContainsFunc(value, func(r rune) bool {
			return r >= 0x7f && r <= 0x9f || r == '\ufeff' || r >= utf8.RuneError && r <= 0xffff
		})
	case []any:
		for _, item := range value {
			if !survivesJSON(item, depth+1) {
				return false
			}
		}
		return depth < manifest.MaxDepth
	case map[string]any:
		for key, item := range value {
			if key == "<<" || len(key) > maxPlainKey || !survivesJSON(key, depth) || !survivesJSON(item, depth+1) {
				return false
			}
		}
		return depth < manifest.MaxDepth
	}
	return false
}

// spellsID reports whether the value's identity is whole, and written as text.
func spellsID(value any, object manifest.Object) bool {
	fields, _ := value.(map[string]any)
	metadata, _ := fields["metadata"].(map[string]any)
	return object.APIVersion != "" && fields["apiVersion"] == any(object.APIVersion) &&
		fields["kind"] == any(object.Kind) && !strings.HasSuffix(object.Kind, "List") &&
		object.Name != "" && metadata["name"] == any(object.Name) &&
		(metadata["namespace"] == any(object.Namespace) || metadata["namespace"] == nil && object.Namespace == "")
}

// A digitRestorer carries integers that no Go number holds through the encoders,
// as unique words that it swaps for the digits at the end.
type digitRestorer struct {
	large numbers
	swaps [][2]string
	err   error
}

func (r *digitRestorer) mark(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = r.mark(item)
		}
	case []any:
		for i, item := range value {
			value[i] = r.mark(item)
		}
	case string:
		r.err = errors.Join(r.err, r.large.checkText(value))
	case float64:
		digits, err := r.large.digits(value)
		if r.err = errors.Join(r.err, err); digits != "" {
			word := fmt.Sprintf("number%s", rand.Text())
			r.swaps = append(r.swaps, [2]string{word, digits})
			return word
		}
	}
	return value
}

func (r *digitRestorer) swap(text []byte) []byte {
	for _, swap := range r.swaps {
		text = bytes.Replace(text, []byte(swap[0]), []byte(swap[1]), 1)
	}
	return text
}
