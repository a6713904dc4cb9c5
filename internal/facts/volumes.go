package facts

import (
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// WithoutOrdinaryVolumes leaves out the volumes that a class made and that still
// have its reclaim policy. They come and go, and the class says as much. The others
// stay: one made by hand serves a claim whose class does not exist.
func WithoutOrdinaryVolumes(objects []manifest.Object) []manifest.Object {
	policies := map[string]string{}
	for _, object := range objects {
		if kindName(object.ID) == classKind {
			var class struct{ ReclaimPolicy string }
			decode(object.JSON, &class)
			policies[object.Name] = class.ReclaimPolicy
		}
	}
	return slices.DeleteFunc(slices.Clone(objects), func(object manifest.Object) bool {
		if kindName(object.ID) != Volumes {
			return false
		}
		var volume struct {
			Metadata struct{ Annotations map[string]string }
			Spec     struct{ StorageClassName, PersistentVolumeReclaimPolicy string }
		}
		decode(object.JSON, &volume)
		policy, hasClass := policies[volume.Spec.StorageClassName]
		return volume.Metadata.Annotations[provisionedBy] != "" && hasClass && policy == volume.Spec.PersistentVolumeReclaimPolicy
	})
}
