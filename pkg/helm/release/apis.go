package release

import (
	"encoding/json"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// APIsOf lists what a CustomResourceDefinition adds to [Cluster.APIs].
func APIsOf(crd manifest.Object) (apis []string) {
	if !inventory.IsCRD(crd.ID) {
		return nil
	}
	var read struct {
		Spec struct {
			Group    string
			Names    struct{ Kind string }
			Versions []struct {
				Name   string
				Served bool
			}
		}
	}
	_ = json.Unmarshal(crd.JSON, &read) // a mistyped field is for the rules to report
	for _, version := range read.Spec.Versions {
		if api := read.Spec.Group + "/" + version.Name; version.Served {
			apis = append(apis, api, api+"/"+read.Spec.Names.Kind)
		}
	}
	return apis
}
