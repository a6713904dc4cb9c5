package render

import (
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

// kustomizeVersion is the release of the kustomize command that is made from the
// library in go.mod.
const kustomizeVersion = "v5.8.2"

// setManagedBy gives the label of buildMetadata's managedByLabel the value that
// the command writes. The library takes the version of whichever program links
// it, and "(devel)" or "v1.2.3+dirty" is no valid label
// (api/provenance/provenance.go, FindVersion).
func setManagedBy(object *resource.Resource, overlay *types.Kustomization) error {
	if !slices.Contains(overlay.BuildMetadata, types.ManagedByLabelOption) {
		return nil
	}
	return object.PipeE(kyaml.SetLabel(konfig.ManagedbyLabelKey, "kustomize-"+kustomizeVersion))
}
