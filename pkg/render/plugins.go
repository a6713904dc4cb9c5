package render

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/kustomization"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// addPlugin takes an entry of generators, transformers or validators.
func (w *walker) addPlugin(l *layer, at site, entry string) (string, error) {
	if entry == "" {
		return "", nil // Kustomize takes it for inline YAML that holds nothing
	}
	if !isInline(entry) {
		return w.addResource(l, l, at, entry)
	}
	text, _, err := w.addPluginConfigs(l, l, at, []byte(entry))
	// Kustomize retries a text that fails as a path, and no URL starts with a line
	// break (api/internal/target/kusttarget.go, configureExternalGenerators).
	return "\n" + string(text), err
}

func (w *walker) addPluginFile(l, owner *layer, ref string, file loadedFile) (string, error) {
	text, rewritten, err := w.addPluginConfigs(l, owner, file.site, file.data)
	if err != nil {
		return "", err
	}
	if rewritten {
		file.mounted = "" // the text now suits this use alone
	}
	return w.serve(l, ref, file, text), nil
}

// addPluginConfigs adds the files that plugin configurations name. They are relative
// to the owner, which runs the plugins; l is the layer that lists them.
func (w *walker) addPluginConfigs(l, owner *layer, at site, data []byte) (text []byte, rewritten bool, err error) {
	text, documents, err := w.inputs.addYAML(at, asPlugins, data)
	if err != nil {
		return nil, false, err
	}
	in := input{site: at}
	edits := map[*yaml.Node]string{}
	var kept []*yaml.Node
	for _, config := range flatten(documents) {
		at := in.within(config.Line)
		switch kind, isProgram := manifest.ScalarAt(config, "kind"), manifest.ScalarAt(config, "apiVersion") != konfig.BuiltinPluginApiVersion; {
		case isProgram && w.skipGenerators && owner.inGenerators:
			err, rewritten = w.skipGenerator(in, config), true
		case isProgram:
			err = at.errorf("%w", &PluginError{Kind: kind})
		case kind == "HelmChartInflationGenerator" && l != owner:
			err = at.errorf("a chart cannot be configured in a directory of generators; list it under helmCharts in %s", owner.file)
		case kind == "HelmChartInflationGenerator":
			err, rewritten = w.addChartPlugin(owner, at, config), true
		default:
			err, kept = w.addPluginRefs(owner, in, config, edits), append(kept, config)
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

func (w *walker) skipGenerator(in input, config *yaml.Node) error {
	whole, err := manifest.ToJSON(config)
	if err != nil {
		return in.place(err)
	}
	at, version := in.within(config.Line), manifest.ScalarAt(config, "apiVersion")
	skipped := manifest.Generator{
		APIVersion: version,
		ID:         manifest.ID{Group: manifest.GroupOf(version), Kind: manifest.ScalarAt(config, "kind"), Name: manifest.ScalarAt(config, "metadata", "name")},
		At:         manifest.Location{File: at.file, Line: at.line, Column: 1},
		Digest:     fmt.Sprintf("%x", sha256.Sum256(whole)),
	}
	if !slices.Contains(w.generators, skipped) {
		w.generators = append(w.generators, skipped)
	}
	return nil
}

var missingObject = lazyregexp.New(`no resource matches strategic|no matches for Id|does not exist; cannot merge|nothing selected by|cannot be mapped`)

// blameGenerator turns the lack of an object into a [PluginError], if a skipped generator may make it.
func (p plan) blameGenerator(placed, raw error) error {
	if len(p.generators) == 0 || !missingObject().MatchString(raw.Error()) {
		return placed
	}
	first := p.generators[0]
	return site{first.At.File, first.At.Line}.errorf("%w\nThe rest does not build without what it may make: %v", &PluginError{Kind: first.ID.Kind}, placed)
}

// addPluginRefs adds to edits the strings that must change to name the checked
// copies. They change only at the end, since an alias may lead to one again.
func (w *walker) addPluginRefs(owner *layer, in input, config *yaml.Node, edits map[*yaml.Node]string) error {
	if manifest.ScalarAt(config, "kind") == "SecretGenerator" {
		defer w.inputs.markSecret(len(w.inputs.all))
	}
	for _, ref := range kustomization.PluginRefs(config) {
		text, err := w.follow(owner, in.within(ref.Node.Line), ref.Role, ref.Node.Value)
		if err != nil {
			return err
		}
		if text != ref.Node.Value {
			edits[ref.Node] = text
		}
	}
	return nil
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
