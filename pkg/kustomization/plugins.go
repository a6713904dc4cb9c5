package kustomization

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

type pluginField struct {
	path string // keys, joined by dots
	role Role
}

var generatorFields = []pluginField{{"literals", Literal}, {"files", DataFile}, {"envs", EnvFile}}

// pluginFields lists by kind what the plugins in api/internal/builtins read. A
// HelmChartInflationGenerator is a [Chart].
var pluginFields = map[string][]pluginField{
	"ConfigMapGenerator":             generatorFields,
	"SecretGenerator":                generatorFields,
	"PatchTransformer":               {{"path", PatchFile}, {"patch", PatchText}},
	"PatchJson6902Transformer":       {{"path", PatchFile}, {"jsonOp", UntrimmedPatchText}},
	"PatchStrategicMergeTransformer": {{"paths", MergePatch}, {"patches", UntrimmedPatchText}},
	"ReplacementTransformer":         {{"replacements.path", SettingsFile}},
	"ValueAddTransformer":            {{"targetFilePath", SettingsFile}},
}

// A PluginRef is one string in a plugin's configuration that stands for something.
type PluginRef struct {
	Role Role
	Node *yaml.Node
}

// PluginRefs returns the references in a builtin plugin's configuration. Their
// paths start from the kustomization that runs the plugin.
func PluginRefs(config *yaml.Node) (refs []PluginRef) {
	for _, field := range pluginFields[manifest.ScalarAt(config, "kind")] {
		for _, node := range StringsAt(config, strings.Split(field.path, ".")) {
			refs = append(refs, PluginRef{field.role, node})
		}
	}
	return refs
}

// StringsAt returns the non-empty scalars under the keys. It goes through lists,
// and takes a key in any letter case, as Kustomize does.
func StringsAt(node *yaml.Node, keys []string) (found []*yaml.Node) {
	switch {
	case node.Kind == yaml.AliasNode:
		return StringsAt(node.Alias, keys)
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			found = append(found, StringsAt(item, keys)...)
		}
	case len(keys) > 0:
		for _, field := range manifest.Fields(node) {
			if strings.EqualFold(field.Key.Value, keys[0]) {
				found = append(found, StringsAt(field.Value, keys[1:])...)
			}
		}
	case node.Value != "" && node.ShortTag() != "!!null":
		return []*yaml.Node{node}
	}
	return found
}
