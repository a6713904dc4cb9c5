package directory

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// An edited kustomization knows who wrote each part of its text.
type edited struct {
	kustomization
	edits []recipe.Edit
	text  []byte
}

// newEdited writes a kustomization's fields, given as JSON, with one value on each line.
func newEdited(k kustomization, fields []byte, edits []recipe.Edit) (*edited, error) {
	documents, err := manifest.Documents(k.file, fields)
	if err != nil {
		return nil, err
	}
	before, _ := manifest.ToJSON(documents[0]) // it is JSON
	spreadOut(documents[0], "")
	text, err := yaml.Marshal(documents[0])
	if err != nil || !bytes.Equal(jsonAt(firstDocument(text), nil), before) {
		text = fields // the encoder cannot write every text as a block
	}
	return &edited{kustomization: k, edits: edits, text: text}, nil
}

// spreadOut also makes a block of each patch, so that a place inside it can be told.
func spreadOut(node *yaml.Node, key string) {
	if node.Kind != yaml.ScalarNode {
		node.Style = 0
	} else if node.Style != 0 && (key == "patch" || strings.Contains(node.Value, "\n")) {
		node.Style = yaml.LiteralStyle
	}
	for i, child := range node.Content {
		if key = ""; node.Kind == yaml.MappingNode && i%2 == 1 {
			key = node.Content[i-1].Value
		}
		spreadOut(child, key)
	}
}

// place finds who wrote what is at a place in the text. A column of 0 stands for the line's last value.
func (e *edited) place(at manifest.Location) recipe.Place {
	field, within := manifest.PathAt(e.text, manifest.Point{Line: at.Line, Column: at.Column})
	if inOwner := e.inOwner(field); inOwner != nil {
		return recipe.Place{Field: slices.Concat(inOwner, within), Within: within}
	}
	if e.written == nil {
		return recipe.Place{}
	}
	if len(field) == 0 {
		return recipe.Place{Location: manifest.Location{File: e.file}}
	}
	return recipe.Place{Location: manifest.LocateThrough(e.file, e.written, slices.Concat(field, within))}
}

// inOwner returns the owner's field that gave a field its value, or nil.
// The user's own entries keep their indexes, so any other field is theirs.
func (e *edited) inOwner(field manifest.Path) manifest.Path {
	top := firstDocument(e.text)
	value := jsonAt(top, field)
	for _, edit := range slices.Backward(e.edits) {
		if len(field) == 0 || edit.Key != field[0].Key {
			continue
		}
		added := firstDocument([]byte(edit.Value))
		if edit.Mode == recipe.Replace || len(field) == 1 || added == nil {
			// A replaced map may repeat the user's keys.
			if len(field) > 1 && bytes.Equal(jsonAt(firstDocument(e.written), field), value) {
				return nil
			}
			return slices.Concat(edit.Field, field[1:])
		}
		// An appended item is the same as a whole, and a merged one in its name.
		var identity manifest.Path
		if edit.Mode == recipe.MergeByName {
			identity = manifest.Path{manifest.Key("name")}
		}
		sought := jsonAt(top, slices.Concat(field[:2], identity))
		for i, item := range slices.Backward(added.Content) {
			if bytes.Equal(jsonAt(item, identity), sought) && bytes.Equal(jsonAt(item, field[2:]), value) {
				return slices.Concat(edit.Field, manifest.Path{manifest.Index(i)}, field[2:])
			}
		}
	}
	return nil
}

func firstDocument(text []byte) *yaml.Node {
	if documents, _ := manifest.Documents("", text); len(documents) > 0 { // what does not parse has none
		return documents[0]
	}
	return nil
}

// jsonAt returns nil where there is no value.
func jsonAt(node *yaml.Node, field manifest.Path) []byte {
	if node = manifest.ValueAt(node, field); node == nil {
		return nil
	}
	text, _ := manifest.ToJSON(node) // nor is one that JSON cannot hold
	return text
}
