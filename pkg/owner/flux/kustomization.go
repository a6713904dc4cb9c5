package flux

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

type kustomizationSpec struct {
	SourceRef  reference
	Path       string
	KubeConfig *kubeConfig

	TargetNamespace, NamePrefix, NameSuffix string
	Components, BuildMetadata               []string
	IgnoreMissingComponents                 bool
	Patches                                 []struct {
		Patch  string            `json:"patch"`
		Target map[string]string `json:"target,omitzero"`
	}
	Images []struct{ Name, NewName, NewTag, Digest string }

	PostBuild      *postBuild
	CommonMetadata struct{ Labels, Annotations map[string]string }
}

var pathField = owner.Field("spec", "path")

// Kustomization is the [owner.Reader] of a Flux Kustomization.
func Kustomization(object owner.Object, sight owner.Sight) owner.Plan {
	spec := specOf[kustomizationSpec](object.Object)
	if obstacle := unknownVariable(append([]string{spec.Path}, spec.Components...)...); obstacle != nil {
		return owner.Blocked(*obstacle)
	}
	build, obstacle := findDirectory(object, spec, sight)
	cluster, elsewhere := spec.KubeConfig.cluster(sight)
	if obstacle = cmp.Or(obstacle, spec.checkComponents(), elsewhere); obstacle != nil {
		return owner.Blocked(*obstacle)
	}
	build.Reader, build.Edits = recipe.Flux, spec.edits()
	plan := owner.Plan{Cluster: cluster, Namespace: spec.TargetNamespace, Recipes: []recipe.Recipe{build}, Vet: refusePlugins}

	last := finisher{labels: spec.CommonMetadata.Labels, annotations: spec.CommonMetadata.Annotations}
	if spec.PostBuild != nil {
		last.variables = findVariables(object, *spec.PostBuild, sight)
	}
	if last.variables != nil || len(last.labels)+len(last.annotations) > 0 {
		plan.Finish, plan.SetBy = last.finish, last.setBy
	}
	if build.Files == nil {
		return plan
	}
	files := sight.Repository().Files
	if _, err := fs.Stat(files, build.Path); err != nil {
		plan.Recipes = nil // it will hold only output
	}
	if _, listed := render.KustomizationIn(files, build.Path); listed {
		return plan
	}
	plan.Outputs = append(plan.Outputs, func(folder, _ string) bool { return slices.Contains(build.Files.Skip, folder) })
	if len(build.Edits) > 0 || plan.Finish != nil {
		plan.Obstacles = append(plan.Obstacles, owner.Unseen("give each rendered folder a Kustomization of its own",
			"the overlays below its path were checked without its changes to them"))
	}
	return plan
}

// refusePlugins follows Build in fluxcd/pkg, kustomize/kustomize_generator.go.
func refusePlugins(_ int, built owner.Built) (met []inventory.Obstacle) {
	for _, left := range built.Generators {
		met = append(met, *failed(nil, "%s:%d: Flux runs no plugin; list the files under resources, and let Flux decrypt them", left.At.File, left.At.Line))
	}
	return met
}

// findDirectory starts a Kustomization's recipe.
func findDirectory(object owner.Object, spec kustomizationSpec, sight owner.Sight) (recipe.Recipe, *inventory.Obstacle) {
	if spec.SourceRef.Kind == "ExternalArtifact" {
		return findGenerated(object, spec, sight)
	}
	from, obstacle := findSource(object, spec.SourceRef, sight)
	if obstacle != nil {
		return recipe.Recipe{}, obstacle
	}
	repository, packing := sight.Repository(), packingOf(object, spec.SourceRef, sight)
	if packing.Includes(owner.FromTop(spec.Path)) {
		return recipe.Recipe{}, new(owner.Unseen("", "its source includes %s from another repository", spec.Path))
	}
	build, obstacle := repository.Directory(from, spec.Path, pathField)
	if obstacle != nil {
		return build, obstacle
	}
	build.Artifact = packing
	if outputs := repository.OutputsBelow(build); len(outputs) > 0 {
		// Each is a unit of its own, and what is on disk may be out of date.
		build.Files = &recipe.Files{Skip: outputs}
	}
	if info, err := fs.Stat(repository.Files, build.Path); build.IsLocalDirectory() && err == nil && !info.IsDir() {
		return build, failed(pathField, "the path %s is a file, and Flux needs a directory", spec.Path)
	}
	return build, nil
}

func failed(field manifest.Path, format string, args ...any) *inventory.Obstacle {
	return &inventory.Obstacle{Kind: inventory.BuildFailed, Path: field, Message: fmt.Sprintf(format, args...)}
}

// remotePrefixes are those of IsLocalRelativePath in fluxcd/pkg, kustomize/kustomize_generator.go.
var remotePrefixes = []string{"git::", "gh:", "ssh://", "https://", "http://", "git@", "github.com:", "github.com/", "/", "file:///"}

func (spec kustomizationSpec) checkComponents() *inventory.Obstacle {
	for i, component := range spec.Components {
		if slices.ContainsFunc(remotePrefixes, func(prefix string) bool { return strings.HasPrefix(strings.ToLower(component), prefix) }) {
			return failed(append(owner.Field("spec", "components"), manifest.Index(i)), "a component must be a path, relative to spec.path")
		}
	}
	return nil
}

// edits lists what Flux writes into the kustomization of its path (GenerateManifest, in the same file).
func (spec kustomizationSpec) edits() (edits []recipe.Edit) {
	add := func(field, key string, mode recipe.Mode, value any) {
		text, _ := json.Marshal(value) // it was decoded from JSON
		if !slices.Contains([]string{`""`, "null", "[]"}, string(text)) {
			optional := key == "components" && spec.IgnoreMissingComponents
			edits = append(edits, recipe.Edit{Key: key, Mode: mode, Value: string(text), Field: owner.Field("spec", field), Optional: optional})
		}
	}
	var images []map[string]string
	for _, image := range spec.Images {
		entry := map[string]string{"name": image.Name}
		if image.NewName != "" {
			entry["newName"] = image.NewName
		}
		if image.NewTag != "" || image.Digest != "" { // either one clears the other
			entry["newTag"], entry["digest"] = image.NewTag, image.Digest
		}
		images = append(images, entry)
	}
	add("targetNamespace", "namespace", recipe.Replace, spec.TargetNamespace)
	add("namePrefix", "namePrefix", recipe.Replace, spec.NamePrefix)
	add("nameSuffix", "nameSuffix", recipe.Replace, spec.NameSuffix)
	add("patches", "patches", recipe.Append, spec.Patches)
	add("components", "components", recipe.Append, spec.Components)
	add("images", "images", recipe.MergeByName, images)
	add("buildMetadata", "buildMetadata", recipe.Replace, spec.BuildMetadata)
	return edits
}
