// Package ownertest gives tests a sight to read owners in.
package ownertest

import (
	"io/fs"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// URL is the repository's own.
const URL = "https://git.example.com/org/infra"

// A Sight is an [owner.Sight] of the first of its clusters. Only that one has objects.
type Sight struct {
	Declared []owner.Cluster
	Objects  []owner.Object
	Root     owner.Repository
	on       int
}

// New returns the sight of a cluster named hub. No other source may be fetched.
func New(files map[string]string) Sight {
	root := Files(files)
	return Sight{Declared: []owner.Cluster{Cluster("hub", "hub")}, Root: owner.Repository{
		Files: root, URLs: []string{URL}, Branches: []string{"main"}, Allow: fetch.New(nil).Allow,
		Open: func(recipe.Recipe) (fs.FS, error) { return root, nil },
	}}
}

// Files returns a tree of some texts, by their paths.
func Files(texts map[string]string) source.FS {
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return source.Confine(files)
}

// Cluster returns a declared cluster of plain Kubernetes.
func Cluster(name string, destinations ...string) owner.Cluster {
	return owner.Cluster{Name: name, Destinations: destinations, Facts: func() (inventory.Cluster, inventory.Snapshot) {
		return inventory.Cluster{Name: name, Distro: "kubernetes"}, inventory.Snapshot{}
	}}
}

// Object reads one object.
func Object(t testing.TB, text string) owner.Object {
	t.Helper()
	objects, err := manifest.Read("object.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return owner.Object{Object: objects[0], LandsIn: objects[0].Namespace}
}

// Get implements [owner.Sight].
func (s Sight) Get(id manifest.ID) (owner.Object, bool) {
	for _, object := range s.List(id.Group, id.Kind) {
		if object.ID == id {
			return object, true
		}
	}
	return owner.Object{}, false
}

// List implements [owner.Sight].
func (s Sight) List(group, kind string) []owner.Object {
	return slices.DeleteFunc(slices.Clone(s.Objects), func(o owner.Object) bool { return s.on != 0 || o.Group != group || o.Kind != kind })
}

// Cluster implements [owner.Sight].
func (s Sight) Cluster() owner.Cluster { return s.Declared[s.on] }

// Clusters implements [owner.Sight].
func (s Sight) Clusters() []owner.Cluster { return s.Declared }

// On implements [owner.Sight].
func (s Sight) On(cluster string) owner.Sight {
	s.on = slices.IndexFunc(s.Declared, func(c owner.Cluster) bool { return c.Name == cluster })
	return s
}

// Repository implements [owner.Sight].
func (s Sight) Repository() owner.Repository { return s.Root }
