package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

const nullTag = "!!null"

// addYAML checks a file, or a string at a line of one, for whatever Kustomize
// would lose or choke on. It returns the text to give Kustomize.
func (s *inputSet) addYAML(at site, f format, data []byte) ([]byte, []*yaml.Node, error) {
	if err := s.countBytes(at, len(data)); err != nil {
		return nil, nil, err
	}
	text, err := manifest.Text(data)
	if err != nil {
		return nil, nil, at.errorf("%v", err)
	}
	if f == asSchema && json.Valid(text) {
		return text, nil, nil // Kustomize reads it as JSON, which has no aliases
	}
	text = unescapeJSON(text)
	in := input{site: at, format: f, text: text}
	documents, err := manifest.Documents(at.file, text)
	if err != nil {
		return nil, nil, in.place(err)
	}
	s.add(in)
	// A comment on a field can refer to any part of the schema.
	s.fullSchema = s.fullSchema || bytes.Contains(text, []byte(`"$ref"`))
	for _, document := range documents {
		s.numbers.collect(in, document)
	}

	isJSONPatch := f == asPatch && slices.ContainsFunc(documents, func(node *yaml.Node) bool { return node.Kind == yaml.SequenceNode })
	if f >= asKustomization || isJSONPatch {
		text, err = in.onlyDocument(documents)
		return text, documents, err
	}
	for _, document := range documents {
		if err := s.checkObject(in, document); err != nil {
			return nil, nil, err
		}
	}
	text, err = in.separate()
	return text, documents, err
}

// unescapeJSON spells out the two escapes of JSON that Kustomize's YAML parser
// lacks: a slash, and an emoji's surrogate pair (go.yaml.in/yaml/v3, scannerc.go,
// yaml_parser_scan_flow_scalar).
func unescapeJSON(text []byte) []byte {
	if !bytes.Contains(text, []byte(`\`)) || !json.Valid(text) {
		return text
	}
	return jsonEscape().ReplaceAllFunc(text, func(escape []byte) []byte {
		var plain string
		if escape[1] != '/' && len(escape) == 2 || json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &plain) != nil {
			return escape
		}
		return []byte(plain)
	})
}

// onlyDocument serves the places where Kustomize reads the first document, even
// an empty one, and ignores the rest (yaml.YAMLToJSON, as in Unmarshal of
// api/types/kustomization.go).
func (in input) onlyDocument(documents []*yaml.Node) ([]byte, error) {
	if len(documents) > 1 {
		return nil, in.errorAt(documents[1].Line, "a second document starts here, which Kustomize would ignore; join it to the first, or move it to another file")
	}
	if len(documents) == 0 || documents[0].Line == 1 {
		return in.text, nil
	}
	// The parser also counts Unicode's line breaks, so find the markers, not the line.
	lead := leadingMarkers().Find(in.text)
	return append([]byte("\n"), in.text[len(lead):]...), nil
}

var (
	jsonEscape     = lazyregexp.New(`\\(?:u[dD][89abAB]..\\u[dD][c-fC-F]..|.)`)
	leadingMarkers = lazyregexp.New(`\A(?:(?:---|\.\.\.|%YAML .*|null|~)?[ \t]*(?:#.*)?\n)*`)
	endMarker      = lazyregexp.New(`(?m)^\.\.\.([ \t]|$)`)
	directive      = lazyregexp.New(`(?m)^%YAML .*\n((?:[ \t]*(?:#.*)?\n)*---)`)
	crowdedMarker  = lazyregexp.New(`(?m)^---[ \t]+([^#\s])`)
	hiddenMarker   = lazyregexp.New(`[\x{85}\x{2028}\x{2029}](?:---|\.\.\.)[\s\x{85}\x{2028}\x{2029}]|(?m)^(?:---|\.\.\.).*[\x{85}\x{2028}\x{2029}]`)
)

// separate leaves a bare "---" between documents. Kustomize splits a file at
// such lines, and keeps only the first document of each piece
// (kyaml/kio/byteio_reader.go, splitDocuments).
func (in input) separate() ([]byte, error) {
	text := in.text
	if slices.ContainsFunc([]rune("\u0085\u2028\u2029"), func(r rune) bool { return bytes.ContainsRune(text, r) }) {
		if at := hiddenMarker().FindIndex(text); at != nil {
			return nil, in.errorAt(1+bytes.Count(text[:at[0]], []byte("\n")),
				"a Unicode line break beside a document marker would make Kustomize lose a document; use a plain line break")
		}
	}
	if bytes.Contains(text, []byte("\n...")) {
		text = endMarker().ReplaceAll(text, []byte("---$1"))
	}
	if bytes.Contains(text, []byte("%YAML ")) {
		text = directive().ReplaceAll(text, []byte("\n$1"))
	}
	if bytes.Contains(text, []byte("\n--- ")) || bytes.Contains(text, []byte("\n---\t")) {
		text = crowdedMarker().ReplaceAll(text, []byte("---\n$1"))
	}
	return text, nil
}

// checkObject refuses a document that Kustomize would reject without naming its
// line, or take for an empty list and drop (api/resource/factory.go,
// inlineAnyEmbeddedLists and dropBadNodes).
func (s *inputSet) checkObject(in input, node *yaml.Node) error {
	if node.ShortTag() == nullTag || node.Kind == yaml.MappingNode && len(node.Content) == 0 {
		return nil
	}
	kind, name := manifest.ScalarAt(node, "kind"), manifest.ScalarAt(node, "metadata", "name")
	items := manifest.NodeAt(node, "items")
	switch isList := strings.HasSuffix(kind, "List"); {
	case node.Kind == yaml.SequenceNode:
		return in.errorAt(node.Line, "this document is a list; write each object as a document of its own")
	case kind == "":
		return in.errorAt(node.Line, "this document has no kind; add one, or remove the document")
	case isList && items != nil:
		return s.checkList(in, node, items, kind != "List" && name != "")
	case name == "" && !isList:
		return in.errorAt(node.Line, "this object has no metadata.name, which Kustomize needs; add one")
	}
	if in.format == asResources {
		if s.objects++; s.objects > manifest.MaxObjects {
			return in.errorAt(node.Line, "the overlay has more than the limit of %d objects; split it", manifest.MaxObjects)
		}
	}
	return nil
}

func (s *inputSet) checkList(in input, list, items *yaml.Node, named bool) error {
	isObject := func(item *yaml.Node) bool { return manifest.ScalarAt(item, "kind") != "" }
	if named && !slices.ContainsFunc(items.Content, isObject) {
		return in.errorAt(list.Line, "Kustomize takes any kind that ends in List and has items for a list of objects, "+
			"and would lose this one; leave out items here, and add them with a JSON patch")
	}
	if items.Kind != yaml.SequenceNode && items.ShortTag() != nullTag {
		return in.errorAt(items.Line, "a List's items must be a list of objects")
	}
	for _, item := range items.Content {
		if err := s.checkObject(in, item); err != nil {
			return err
		}
	}
	return nil
}

// holdsObjects tells a manifest from the web page of a repository.
func holdsObjects(data []byte) bool {
	documents, err := manifest.Documents("", data)
	return err == nil && len(documents) > 0 && manifest.ScalarAt(documents[0], "kind") != ""
}

// allFields yields the fields of every map under a node, as they are written.
func allFields(node *yaml.Node) iter.Seq[manifest.Field] {
	return func(yield func(manifest.Field) bool) { visitFields(node, yield) }
}

func visitFields(node *yaml.Node, yield func(manifest.Field) bool) bool {
	for i, child := range node.Content {
		isValue := node.Kind == yaml.MappingNode && i%2 == 1
		if isValue && !yield(manifest.Field{Key: node.Content[i-1], Value: child}) || !visitFields(child, yield) {
			return false
		}
	}
	return true
}
