package render

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// addPlugin takes an entry of generators, transformers or validators.
func (p *plan) addPlugin(l *layer, at site, entry *string) error {
	if *entry == "" {
		return nil // Kustomize takes it for inline YAML that holds nothing
	}
	if !isInline(*entry) {
		return p.addResource(l, l, at, entry)
	}
	text, _, err := p.vetPlugins(l, l, at, []byte(*entry))
	// Kustomize retries a text that fails as a path, and no URL starts with a line break.
	*entry = "\n" + string(text)
	return err
}

func (p *plan) addPluginFile(l, owner *layer, ref *string, file loadedFile) error {
	text, rewritten, err := p.vetPlugins(l, owner, file.site, file.data)
	if err != nil {
		return err
	}
	if rewritten {
		file.mounted = "" // the text now suits this use alone
	}
	p.serve(l, ref, file, text)
	return nil
}

// vetPlugins vets the files that plugin configurations name. They are relative
// to the owner, which runs the plugins; l is the layer that lists them.
func (p *plan) vetPlugins(l, owner *layer, at site, data []byte) (text []byte, rewritten bool, err error) {
	text, documents, err := p.vetYAML(at, asPlugins, data)
	if err != nil {
		return nil, false, err
	}
	in := input{site: at}
	edits := map[*yaml.Node]string{}
	var kept []*yaml.Node
	for _, config := range flatten(documents) {
		at := in.within(config.Line)
		switch kind := manifest.ScalarAt(config, "kind"); {
		case manifest.ScalarAt(config, "apiVersion") != konfig.BuiltinPluginApiVersion:
			err = at.errorf("%w", &PluginError{Kind: kind})
		case kind == "HelmChartInflationGenerator" && l != owner:
			err = at.errorf("a chart cannot be configured in a directory of generators; list it under helmCharts in %s", owner.file)
		case kind == "HelmChartInflationGenerator":
			err, rewritten = p.addChartPlugin(owner, at, config), true
		default:
			err, kept = p.vetPlugin(owner, in, config, edits), append(kept, config)
		}
		if err != nil {
			return nil, false, err
		}
	}
	if !rewritten && len(edits) == 0 {
		return text, false, nil
	}
	for node, value := range edits {
		node.Value = value
	}
	encoded := make([][]byte, len(kept))
	for i, config := range kept {
		if encoded[i], err = manifest.ToJSON(config); err != nil {
			return nil, false, in.place(err)
		}
	}
	return bytes.Join(encoded, []byte("\n---\n")), true, nil
}

// vetPlugin adds to edits the strings that must change to name the vetted copies.
func (p *plan) vetPlugin(owner *layer, in input, config *yaml.Node, edits map[*yaml.Node]string) error {
	type vet func(site, *string) error
	file := func(r role) vet { return func(at site, ref *string) error { return p.addFile(owner, at, r, ref) } }
	inline := func(at site, text *string) error { return p.addInline(at, asPatch, text) }
	of := func(add func(*layer, site, *string) error) vet {
		return func(at site, ref *string) error { return add(owner, at, ref) }
	}
	type field struct {
		path string
		vet  vet
	}
	var fields []field
	switch manifest.ScalarAt(config, "kind") {
	case "PatchTransformer":
		fields = []field{{"path", file(asPatch)}, {"patch", func(at site, text *string) error {
			*text = strings.TrimSpace(*text)
			return inline(at, text)
		}}}
	case "PatchJson6902Transformer":
		fields = []field{{"path", file(asPatch)}, {"jsonOp", inline}}
	case "PatchStrategicMergeTransformer":
		fields = []field{{"paths", of(p.addMergePatch)}, {"patches", inline}}
	case "ReplacementTransformer":
		fields = []field{{"replacements.path", file(asSettings)}}
	case "ValueAddTransformer":
		fields = []field{{"targetFilePath", file(asSettings)}}
	case "ConfigMapGenerator", "SecretGenerator":
		fields = []field{{"literals", p.addLiteral}, {"files", of(p.addData)}, {"envs", of(p.addEnv)}}
	}
	if manifest.ScalarAt(config, "kind") == "SecretGenerator" {
		defer p.markSecret(len(p.inputs))
	}
	for _, field := range fields {
		for _, node := range stringsAt(config, strings.Split(field.path, ".")) {
			value := node.Value
			if err := field.vet(in.within(node.Line), &value); err != nil {
				return err
			}
			if value != node.Value {
				edits[node] = value
			}
		}
	}
	return nil
}

// stringsAt follows keys through lists, in any letter case as plugins do.
func stringsAt(node *yaml.Node, keys []string) (found []*yaml.Node) {
	switch {
	case node.Kind == yaml.AliasNode:
		return stringsAt(node.Alias, keys)
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			found = append(found, stringsAt(item, keys)...)
		}
	case len(keys) > 0:
		for _, field := range manifest.Fields(node) {
			if strings.EqualFold(field.Key.Value, keys[0]) {
				found = append(found, stringsAt(field.Value, keys[1:])...)
			}
		}
	case node.Value != "" && node.ShortTag() != nullTag:
		return []*yaml.Node{node}
	}
	return found
}

// flatten replaces each List by its items, and drops what is empty.
func flatten(nodes []*yaml.Node) (objects []*yaml.Node) {
	for _, node := range nodes {
		kind := manifest.ScalarAt(node, "kind")
		if items := manifest.NodeAt(node, "items"); items != nil && strings.HasSuffix(kind, "List") {
			objects = append(objects, flatten(items.Content)...)
		} else if kind != "" {
			objects = append(objects, node)
		}
	}
	return objects
}
