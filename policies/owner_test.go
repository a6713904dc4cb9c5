package policies_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/directory"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/owner/flux"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// ownerUnit holds a case's owner.yaml.
const ownerUnit = "bootstrap"

// withOwner makes the first of some objects the owner of the overlay app.
// A Flux Kustomization is followed, in a repository whose directory app holds that overlay's objects.
func withOwner(t testing.TB, in inventory.Input, objects []manifest.Object) inventory.Input {
	t.Helper()
	first := objects[0]
	in.Units = append(in.Units, inventory.Unit{Name: ownerUnit, Objects: objects})
	in.Followed = []inventory.Position{{Unit: ownerUnit}}
	app := &in.Units[slices.IndexFunc(in.Units, func(unit inventory.Unit) bool { return unit.Name == "app" })]
	app.Owners = []inventory.Owner{{Object: first, Cluster: in.Cluster.Name, LandsIn: first.Namespace, Unit: ownerUnit}}
	if first.Kind != "Kustomization" {
		return in
	}

	file := &fstest.MapFile{}
	for _, object := range app.Objects {
		file.Data = slices.Concat(file.Data, []byte("\n---\n"), object.JSON)
	}
	files := source.Confine(fstest.MapFS{"app/manifests.yaml": file})
	plan := flux.Kustomization(owner.Object{Object: first, LandsIn: first.Namespace}, emptySight{files: files})
	app.Objects, app.Namespace = nil, plan.Namespace
	for _, how := range plan.Recipes {
		if built, err := directory.Build(t.Context(), files, how, render.Options{}); err == nil {
			app.Objects = built.Objects
		} else {
			plan.Obstacles = append(plan.Obstacles, inventory.Obstacle{Kind: inventory.BuildFailed, Message: err.Error()})
		}
	}
	add := func(obstacles []inventory.Obstacle, unit string, index int) {
		for _, obstacle := range obstacles {
			obstacle.Unit, obstacle.Index = unit, index
			in.Obstacles = append(in.Obstacles, obstacle)
		}
	}
	add(plan.Obstacles, ownerUnit, 0)
	for i := 0; plan.Finish != nil && i < len(app.Objects); i++ {
		var met []inventory.Obstacle
		app.Objects[i], met = plan.Finish(app.Objects[i])
		add(met, app.Name, i)
	}
	return in
}

// An emptySight shows a repository, and no object.
type emptySight struct {
	owner.Sight
	files source.FS
}

func (emptySight) Get(manifest.ID) (owner.Object, bool) { return owner.Object{}, false }
func (s emptySight) Repository() owner.Repository       { return owner.Repository{Files: s.files} }
