// Package inventory works out what one cluster holds: where each object lands,
// and how it differs from what is deployed. It judges nothing and reads no files.
package inventory

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Unit is a set of objects that is deployed as one, such as an overlay.
type Unit struct {
	Name      string
	Namespace string // where objects that name none land; empty if unknown
	Objects   []manifest.Object
	Deployment
}

// An Input is all that is known of one cluster. It can be sent to another process.
type Input struct {
	Cluster  Cluster
	Units    []Unit
	Context  []manifest.Object // already on the cluster; never reported
	Snapshot Snapshot          // read it through [Inventory.Context] and [Inventory.Snapshot]
	Previous []Unit            // the baseline; an unchanged object may share its JSON with Units
	Baseline bool              // false if what is deployed is unknown, which is not the same as nothing
	Printing bool              // the output is printed, not written into Git

	// NoBaseline names the units whose deployed objects are unknown, although there is a baseline.
	NoBaseline []string

	Followed  []Position // the owners that were followed, in whole or in part
	Obstacles []Obstacle
	Targets   []Target
	Schemas   Schemas
}

// An Origin says which list of the input an object is in.
type Origin string

// The origins, as the rules spell them.
const (
	FromUnit     Origin = "overlay"
	FromContext  Origin = "context"
	FromPrevious Origin = "previous"
)

// An Entry is one object in its place on the cluster.
type Entry struct {
	*manifest.Object
	Origin    Origin
	Unit      string
	Index     int                // in its unit's Objects
	LandsIn   string             // its namespace: empty if it is cluster-scoped, "?" and the unit's name if unknown
	Key       string             // group/Kind/namespace/name
	Chart     manifest.ChartPart // empty unless a chart makes it and nothing writes it
	Unchanged *Entry             // of a deployed object: the same one, in the same unit today
}

// Key identifies an object on its cluster.
func Key(id manifest.ID, landsIn string) string {
	return id.Group + "/" + id.Kind + "/" + landsIn + "/" + id.Name
}

// An Inventory is a cluster's objects in their places. Each list is sorted, so
// that the order of inputs cannot reach a rule. It is never changed once made.
type Inventory struct {
	Input    Input
	Objects  []*Entry
	Context  []*Entry // with the snapshot's objects
	Snapshot Snapshot // without its objects, and without the names that this change removes
	Previous []*Entry
	Changes  []Change // one for each deployed object that differs now
}

// New places every object of the input, and finds what changed.
func New(in Input) *Inventory {
	scopes := declaredScopes(in)
	all := &Inventory{
		Input:    in,
		Objects:  place(withNamespacesOf(in.Previous, in.Units), FromUnit, scopes),
		Context:  place([]Unit{{Objects: in.Context}}, FromContext, scopes),
		Previous: place(withNamespacesOf(in.Units, in.Previous), FromPrevious, scopes),
	}
	all.Context, all.Snapshot = in.Snapshot.join(all, scopes)
	all.Changes = pair(all.Previous, all.Objects)
	return all
}

// withNamespacesOf gives each unit that has no default namespace that of its
// other version. Declaring a namespace, or ceasing to, moves nothing.
func withNamespacesOf(others, units []Unit) []Unit {
	declared := make(map[string]string, len(others))
	for _, unit := range others {
		declared[unit.Name] = unit.Namespace
	}
	units = slices.Clone(units)
	for i, unit := range units {
		units[i].Namespace = cmp.Or(unit.Namespace, declared[unit.Name])
	}
	return units
}

func place(units []Unit, origin Origin, scopes scopes) []*Entry {
	var all []*Entry
	for _, unit := range units {
		fallback := cmp.Or(unit.Namespace, "?"+unit.Name)
		block := make([]Entry, len(unit.Objects))
		for i := range unit.Objects {
			object, namespace := &unit.Objects[i], ""
			if !scopes.isClusterScoped(object.ID) {
				namespace = cmp.Or(object.Namespace, fallback)
			}
			block[i] = Entry{Object: object, Origin: origin, Unit: unit.Name, Index: i, LandsIn: namespace, Key: Key(object.ID, namespace), Chart: unit.ChartParts[object.ID]}
			all = append(all, &block[i])
		}
	}
	slices.SortStableFunc(all, func(a, b *Entry) int {
		if order := cmp.Or(cmp.Compare(a.Unit, b.Unit), a.Compare(b.ID)); order != 0 {
			return order
		}
		return bytes.Compare(a.JSON, b.JSON)
	})
	return all
}
