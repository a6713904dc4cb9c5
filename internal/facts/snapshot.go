package facts

import (
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Snapshot is what one cluster held. Kinds are spelt group/Kind, such as
// "/Secret". The JSON names are those of the file, which docs/snapshot.md describes.
type Snapshot struct {
	Identity string                         `json:"identity"` // tells this cluster from any other
	Version  string                         `json:"version"`  // the Kubernetes minor
	Unknown  []string                       `json:"unknown"`  // the kinds that could not be read
	Listed   []string                       `json:"listed"`   // the kinds that were read in full
	APIs     map[string][]string            `json:"apis"`     // the kinds of each apiVersion; none if it did not answer
	Names    map[string]map[string][]string `json:"names"`    // by kind and namespace
	Objects  []manifest.Object              `json:"-"`        // as [Kind.Trim] leaves them
}

func (s *Snapshot) forRules() inventory.Snapshot {
	out := inventory.Snapshot{Taken: true, Listed: sorted(s.Listed), Objects: s.Objects}
	for version, kinds := range s.APIs {
		out.APIs = append(out.APIs, version)
		for _, kind := range kinds {
			out.APIs = append(out.APIs, version+"/"+kind)
		}
	}
	for kind, namespaces := range s.Names {
		for namespace, names := range namespaces {
			for _, name := range names {
				out.Names = append(out.Names, kind+"/"+namespace+"/"+name)
			}
		}
	}
	out.APIs, out.Names = sorted(out.APIs), sorted(out.Names)
	return out
}

// sorted returns a sorted copy with no repeats.
func sorted(texts []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

// sortedObjects returns a sorted copy with the first object of each ID.
func sortedObjects(objects []manifest.Object) []manifest.Object {
	objects = slices.SortedStableFunc(slices.Values(objects), func(a, b manifest.Object) int { return a.Compare(b.ID) })
	return slices.CompactFunc(objects, func(a, b manifest.Object) bool { return a.ID == b.ID })
}
