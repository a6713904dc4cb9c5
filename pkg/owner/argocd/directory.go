package argocd

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/directory"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

type directoryOptions struct {
	Recurse                bool                         `json:"recurse,omitempty"`
	Include                string                       `json:"include,omitempty"`
	Exclude                string                       `json:"exclude,omitempty"`
	DisableExtensionFilter bool                         `json:"disableExtensionFilter,omitempty"`
	Jsonnet                map[string][]json.RawMessage `json:"jsonnet,omitempty"`
}

func (o directoryOptions) isEmpty() bool {
	for _, settings := range o.Jsonnet {
		if len(settings) > 0 {
			return false
		}
	}
	return !o.Recurse && !o.DisableExtensionFilter && o.Include == "" && o.Exclude == ""
}

// plainFiles plans a directory of manifests.
func (dir sourceDirectory) plainFiles(source Source) part {
	var chosen recipe.Files
	if options := source.Directory; options != nil {
		chosen = recipe.Files{Recurse: options.Recurse, Include: options.Include, Exclude: options.Exclude, AnyExtension: options.DisableExtensionFilter}
		// Each overlay's output is a unit of its own, and what is on disk may be out of date.
		chosen.Skip, dir.Files = dir.outputs, &chosen
	}
	planned := part{native: &source}
	if chosen.Recurse {
		picks := directory.ArgoPicks(dir.Path, chosen)
		planned.outputs = append(planned.outputs, func(folder, file string) bool {
			return slices.Contains(dir.outputs, folder) && picks(path.Join(folder, file))
		})
	}
	if _, err := fs.Stat(dir.files, dir.Path); err != nil && !dir.rendered {
		return planned // it will hold only output
	}
	planned.recipes = []recipe.Recipe{dir.Recipe}
	names, _ := directory.ArgoFiles(dir.files, dir.Path, chosen) // the build meets the error again
	if i := slices.IndexFunc(names, directory.IsJsonnet); i >= 0 {
		planned.gaps = append(planned.gaps, owner.Unseen("", "%s is Jsonnet, which is not evaluated", names[i]))
	}
	return planned
}

// ownPlugin is this program's plugin, which gives Kustomize's bytes.
const ownPlugin = "ensemblectl"

type pluginOptions struct {
	Name string `json:"name,omitempty"`
}

// throughPlugin plans what a plugin starts from. Most run Kustomize or read the
// files, and then fill in values, but nothing here proves that.
func (dir sourceDirectory) throughPlugin(source Source) (part, error) {
	detected := dir.detect()
	planned := part{recipes: []recipe.Recipe{dir.Recipe}}
	if source.Plugin.Name == ownPlugin {
		if detected != kustomizeTool {
			return part{}, Refused(source.at("plugin"), "the plugin %s needs a kustomization, and %s has none", ownPlugin, source.Path)
		}
		return planned, nil
	}
	name := cmp.Or(source.Plugin.Name, "that Argo CD discovers")
	if detected == helmTool || dir.hasFile(path.Join(dir.Path, "helmfile.yaml")) {
		return part{}, Unseen("", "the plugin %s builds it, and no plugin runs", name)
	}
	planned.uncertain = true
	planned.gaps = append(planned.gaps, owner.Unseen("", "the plugin %s did not run, so the sources were checked as they stand", name))
	return planned, nil
}
