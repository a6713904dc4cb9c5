package inventory

import (
	"encoding/json"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// scopes says of each kind whose CRD is in sight whether it is cluster-scoped.
type scopes map[groupKind]bool

// declaredScopes reads the baseline's CRDs too, so that removing a CRD does not
// seem to move its objects. Today's have the last word.
func declaredScopes(in Input) scopes {
	declared := scopes{}
	declared.add(in.Snapshot.Objects)
	for _, unit := range in.Previous {
		declared.add(unit.Objects)
	}
	declared.add(in.Context)
	for _, unit := range in.Units {
		declared.add(unit.Objects)
	}
	return declared
}

func (s scopes) add(objects []manifest.Object) {
	for _, object := range objects {
		if !IsCRD(object.ID) {
			continue
		}
		var crd struct {
			Spec struct {
				Group, Scope string
				Names        struct{ Kind string }
			}
		}
		_ = json.Unmarshal(object.JSON, &crd) // a mistyped field stays empty, and the others are read
		if crd.Spec.Scope != "" {
			s[groupKind{crd.Spec.Group, crd.Spec.Names.Kind}] = crd.Spec.Scope == "Cluster"
		}
	}
}

func (s scopes) isClusterScoped(id manifest.ID) bool {
	if global, declared := s[kindOf(id)]; declared {
		return global
	}
	return clusterScoped(kindOf(id))
}
