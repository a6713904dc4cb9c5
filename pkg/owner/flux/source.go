// Package flux reads what Flux's objects deploy.
package flux

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/artifact"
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

// sourceSpec is the spec of a GitRepository or an OCIRepository.
type sourceSpec struct {
	URL string
	Ref struct{ Branch, Tag, SemVer, SemverFilter, Name, Commit, Digest string }

	Ignore            string
	SparseCheckout    []string
	RecurseSubmodules bool
	Include           []struct {
		Repository struct{ Name string }
		ToPath     string
	}

	LayerSelector struct{ MediaType string }
	Insecure      bool
}

// findSource returns where a source's files are. This repository may have no URL.
func findSource(from owner.Object, ref reference, sight owner.Sight) (fetch.Source, *inventory.Obstacle) {
	if ref.Kind != "GitRepository" && ref.Kind != "OCIRepository" {
		return fetch.Source{}, new(owner.Unseen("", "its source is of the kind %q, which cannot be read offline", ref.Kind))
	}
	object, obstacle := findReferred(from, ref, sight)
	spec := specOf[sourceSpec](object.Object)
	found := fetch.Source{URL: spec.URL, Submodules: spec.RecurseSubmodules, MediaType: spec.LayerSelector.MediaType, PlainHTTP: spec.Insecure}
	if found.Ref = cmp.Or(spec.Ref.Commit, spec.Ref.Digest, spec.Ref.Name); found.Ref == "" && spec.Ref.SemVer != "" {
		found.Range, found.TagFilter = spec.Ref.SemVer, spec.Ref.SemverFilter
	} else {
		found.Ref = cmp.Or(found.Ref, spec.Ref.Tag, spec.Ref.Branch)
	}
	// A tenant may call its own repository by the same name.
	isTenants := obstacle == nil && object.LandsIn != bootstrapSource && len(sight.Repository().URLs) > 0 && !sight.Repository().Is(spec.URL)
	switch {
	case ref.Kind == "GitRepository" && ref.Name == bootstrapSource && !isTenants:
		// The branch that the cluster starts from is the deployed one, whatever its name.
		if found.Ref == spec.Ref.Branch || strings.HasPrefix(found.Ref, "refs/heads/") {
			found.Ref = ""
		}
		found, obstacle = fetch.Source{Ref: found.Ref, Range: found.Range}, nil
	case obstacle != nil:
	case spec.URL == "":
		obstacle = new(owner.Unseen("", "its source %s has no URL", object.ID))
	case ref.Kind == "GitRepository" && found.Ref+found.Range == "" && !sight.Repository().Is(spec.URL):
		found.Ref = "master" // Flux does not ask for the default branch
	}
	return found, cmp.Or(obstacle, unknownVariable(found.URL, found.Ref, found.Range))
}

// packingOf returns what a source leaves out of its artifact, or adds to it.
func packingOf(from owner.Object, ref reference, sight owner.Sight) artifact.Spec {
	object, _ := findReferred(from, ref, sight) // the bootstrap source need not be in sight
	spec := specOf[sourceSpec](object.Object)
	packing := artifact.Spec{Ignore: spec.Ignore, Sparse: spec.SparseCheckout}
	for _, include := range spec.Include {
		packing.Included = append(packing.Included, owner.FromTop(cmp.Or(include.ToPath, include.Repository.Name)))
	}
	return packing
}

func findReferred(from owner.Object, ref reference, sight owner.Sight) (owner.Object, *inventory.Obstacle) {
	id := manifest.ID{Group: sourceGroup, Kind: ref.Kind, Namespace: cmp.Or(ref.Namespace, from.LandsIn), Name: ref.Name}
	object, found := sight.Get(id)
	if !found {
		return object, new(owner.Unseen("add it to the cluster's bootstrap or context", "its source %s is not in sight", id))
	}
	return object, nil
}

func unknownVariable(texts ...string) *inventory.Obstacle {
	for _, text := range texts {
		if found := leftVariable().FindString(text); found != "" {
			return new(owner.Unseen("", "its source depends on %s, whose value is not in sight", found))
		}
	}
	return nil
}

// BootstrapBranch returns the branch that the bootstrap source deploys, or "".
func BootstrapBranch(sight owner.Sight) string {
	object, _ := sight.Get(manifest.ID{Group: sourceGroup, Kind: "GitRepository", Namespace: bootstrapSource, Name: bootstrapSource})
	return specOf[struct{ Ref struct{ Branch string } }](object.Object).Ref.Branch
}
