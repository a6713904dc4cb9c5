package render

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/utils"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	secrets "github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/kustomization"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A secretValue is one value of a Secret, as a replacement would read it.
type secretValue struct {
	field, key, text string
}

// A secretSource is a replacement or a var that may read a Secret.
type secretSource struct {
	at      site
	path    []string
	options types.FieldOptions
}

// copiedSecrets lists the readable values that replacements and vars take from
// Secrets. The output cannot show this: Kustomize leaves out a Secret that is
// local-config, and a patch may delete one or overwrite its value.
func copiedSecrets(inputs []input) (copied []manifest.Copy) {
	sources := secretSources(inputs)
	if len(sources) == 0 {
		return nil
	}
	values := secretValues(inputs)
	for _, source := range sources {
		for _, value := range values {
			named := source.path[0] == value.field && (len(source.path) == 1 || source.path[1] == value.key)
			if !named || !secrets.IsReadable(value.key, value.text, value.field == "data") {
				continue
			}
			text := value.text
			if delimiter, index := source.options.Delimiter, source.options.Index; delimiter != "" {
				parts := strings.Split(text, delimiter)
				if index < 0 || index >= len(parts) {
					continue
				}
				text = parts[index]
			}
			copied = append(copied, manifest.Copy{By: manifest.Location{File: source.at.file, Line: source.at.line}, Value: text})
		}
	}
	return copied
}

func secretSources(inputs []input) (sources []secretSource) {
	for _, in := range inputs {
		mayList := in.format == asKustomization || in.format == asPlugins || in.format == asSettings
		if !mayList || !bytes.Contains(bytes.ToLower(in.text), []byte("fieldpath")) {
			continue
		}
		documents, _ := manifest.Documents(in.file, in.text) // it was parsed before
		for _, document := range documents {
			for _, node := range mapsIn(document) {
				kind := slices.Concat(kustomization.StringsAt(node, []string{"source", "kind"}), kustomization.StringsAt(node, []string{"objref", "kind"}))
				paths := slices.Concat(kustomization.StringsAt(node, []string{"source", "fieldPath"}), kustomization.StringsAt(node, []string{"fieldref", "fieldPath"}))
				if len(paths) == 0 || len(kind) > 0 && kind[0].Value != "Secret" {
					continue
				}
				// A var may write data[key].
				path := strings.NewReplacer("data[", "data.[", "Data[", "Data.[").Replace(paths[0].Value)
				source := secretSource{at: in.within(paths[0].Line), path: utils.SmarterPathSplitter(path, ".")}
				if options := manifest.NodeAt(node, "source", "options"); options != nil {
					_ = options.Decode(&source.options) // Kustomize has accepted them
				}
				if len(source.path) > 0 {
					sources = append(sources, source)
				}
			}
		}
	}
	return sources
}

// secretValues lists every value that the inputs may give a Secret at some step of the build.
func secretValues(inputs []input) (values []secretValue) {
	generate := func(key, text string) {
		node := kyaml.NewMapRNode(nil)
		if node.LoadMapIntoSecretData(map[string]string{key: text}) == nil {
			values = append(values, secretValue{"data", key, node.GetDataMap()[key]})
		}
	}
	for _, in := range inputs {
		switch {
		case in.secret && in.format == asData:
			generate(in.key, string(in.text))
		case in.secret && in.line > 0: // a literal, which loses its quotes
			key, text, _ := strings.Cut(string(in.text), "=")
			if last := len(text) - 1; last > 0 && text[0] == text[last] && strings.ContainsAny(text[:1], `"'`) {
				text = text[1:last]
			}
			generate(key, text)
		case in.secret:
			for line := range strings.Lines(strings.TrimPrefix(string(in.text), "\ufeff")) {
				key, text, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "=")
				generate(strings.TrimSpace(key), text)
			}
		case in.format == asResources || in.format == asPatch:
			documents, _ := manifest.Documents(in.file, in.text) // it was parsed before
			for _, document := range documents {
				values = append(values, writtenValues(document)...)
			}
		}
	}
	return values
}

// writtenValues reads Secrets, and the operations of a JSON patch, whose target may be one.
func writtenValues(document *yaml.Node) (values []secretValue) {
	addAll := func(field string, node *yaml.Node) {
		if node != nil {
			for _, item := range manifest.Fields(node) {
				values = append(values, secretValue{field, item.Key.Value, item.Value.Value})
			}
		}
	}
	for _, node := range mapsIn(document) {
		for _, field := range []string{"data", "stringData"} {
			path := manifest.ScalarAt(node, "path")
			if key, ok := strings.CutPrefix(path, "/"+field+"/"); ok {
				values = append(values, secretValue{field, key, manifest.ScalarAt(node, "value")})
			} else if path == "/"+field {
				addAll(field, manifest.NodeAt(node, "value"))
			} else if manifest.ScalarAt(node, "kind") == "Secret" {
				addAll(field, manifest.NodeAt(node, field))
			}
		}
	}
	return values
}

// mapsIn lists the maps at and under a node, as they are written.
func mapsIn(node *yaml.Node) (all []*yaml.Node) {
	if node.Kind == yaml.MappingNode {
		all = append(all, node)
	}
	for _, child := range node.Content {
		all = append(all, mapsIn(child)...)
	}
	return all
}
