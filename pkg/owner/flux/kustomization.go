package flux

import (
	"encoding/json"

	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// editedKeys are the fields that Flux writes into the kustomization of its path
// (WriteFile in fluxcd/pkg, kustomize/kustomize_generator.go).
var editedKeys = []struct {
	field, key string
	mode       recipe.Mode
}{
	{"targetNamespace", "namespace", recipe.Replace},
	{"namePrefix", "namePrefix", recipe.Replace},
	{"nameSuffix", "nameSuffix", recipe.Replace},
	{"patches", "patches", recipe.Append},
	{"components", "components", recipe.Append},
	{"images", "images", recipe.MergeByName},
}

// Kustomization is the [owner.Reader] of a Flux Kustomization.
func Kustomization(object owner.Object, sight owner.Sight) owner.Plan {
	spec := specOf[struct {
		SourceRef       reference
		Path            string
		TargetNamespace string
	}](object.Object)
	from, obstacle := findSource(object, spec.SourceRef, sight)
	if obstacle != nil {
		return owner.Blocked(*obstacle)
	}
	build, obstacle := sight.Repository().Directory(from, spec.Path, owner.Field("spec", "path"))
	if obstacle != nil {
		return owner.Blocked(*obstacle)
	}
	build.Reader = recipe.Flux
	fields := specOf[map[string]json.RawMessage](object.Object)
	for _, edited := range editedKeys {
		if value := string(fields[edited.field]); value != "" && value != "null" {
			build.Edits = append(build.Edits, recipe.Edit{Key: edited.key, Mode: edited.mode, Value: value, Field: owner.Field("spec", edited.field)})
		}
	}
	return owner.Plan{Namespace: spec.TargetNamespace, Recipes: []recipe.Recipe{build}}
}
