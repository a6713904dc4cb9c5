package inventory_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

func TestSnapshotJoinsBelowTheContext(t *testing.T) {
	namespaces := func(source string, names ...string) (objects []manifest.Object) {
		for _, name := range names {
			objects = append(objects, manifest.Object{ID: manifest.ID{Kind: "Namespace", Name: name}, JSON: []byte(source)})
		}
		return objects
	}
	secret := manifest.Object{ID: manifest.ID{Kind: "Secret", Name: "removed"}}
	all := inventory.New(inventory.Input{
		Units:    []inventory.Unit{{Name: "new", Objects: namespaces("overlay", "moved")}},
		Previous: []inventory.Unit{{Name: "old", Namespace: "shop", Objects: append(namespaces("overlay", "moved", "removed"), secret)}},
		Context:  namespaces("context", "declared"),
		Snapshot: inventory.Snapshot{
			Taken:   true,
			Names:   []string{"/Secret/shop/kept", "/Secret/shop/removed"},
			Objects: namespaces("snapshot", "alone", "declared", "moved", "removed"),
		},
	})
	var got []string
	for _, entry := range all.Context {
		got = append(got, entry.Name+" from "+string(entry.JSON))
	}
	if diff := cmp.Diff([]string{"alone from snapshot", "declared from context", "moved from snapshot"}, got); diff != "" {
		t.Errorf("context (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff([]string{"/Secret/shop/kept"}, all.Snapshot.Names); diff != "" {
		t.Errorf("names (-want +got):\n%s", diff)
	}
}
