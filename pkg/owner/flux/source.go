// Package flux reads what Flux's objects deploy.
package flux

import (
	"cmp"
	"encoding/json"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
)

const sourceGroup = "source.toolkit.fluxcd.io"

// bootstrapSource is the GitRepository that `flux bootstrap` makes for this repository.
const bootstrapSource = "flux-system"

// A reference names a source. Its namespace is that of the referring object by default.
type reference struct{ Kind, Name, Namespace string }

// specOf reads what it can of an object's spec. A field of the wrong type stays
// zero, and is for the rules to report.
func specOf[T any](object manifest.Object) T {
	var read struct{ Spec T }
	_ = json.Unmarshal(object.JSON, &read)
	return read.Spec
}

// findSource returns where a source's files are. This repository may have no URL.
func findSource(from owner.Object, ref reference, sight owner.Sight) (fetch.Source, *inventory.Obstacle) {
	id := manifest.ID{Group: sourceGroup, Kind: ref.Kind, Namespace: cmp.Or(ref.Namespace, from.LandsIn), Name: ref.Name}
	object, found := sight.Get(id)
	var obstacle inventory.Obstacle
	switch {
	case ref.Kind == "GitRepository" && ref.Name == bootstrapSource:
		return fetch.Source{}, nil
	case !found:
		obstacle = owner.Unseen("add it to the cluster's bootstrap or context", "its source %s is not in sight", id)
	case ref.Kind == "GitRepository":
		spec := specOf[struct {
			URL string
			Ref struct{ Branch, Tag, SemVer, Name, Commit string }
		}](object.Object)
		return fetch.Source{URL: spec.URL, Ref: cmp.Or(spec.Ref.Commit, spec.Ref.Name, spec.Ref.Tag, spec.Ref.Branch), Range: spec.Ref.SemVer}, nil
	default:
		obstacle = owner.Unseen("", "its source is a %s, which cannot be read offline", ref.Kind)
	}
	return fetch.Source{}, &obstacle
}
