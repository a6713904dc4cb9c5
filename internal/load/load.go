// Package load gives each chosen cluster its objects: today's, those that are
// deployed, and its context. Objects are decoded only when they are asked for.
package load

import (
	"context"
	"path"
	"runtime"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/baseline"
	"github.com/ensemblectl/ensemblectl/internal/facts"
	"github.com/ensemblectl/ensemblectl/internal/parallel"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// A Unit is what is deployed as one: an overlay, what an owner deploys, or the plain files that were named.
type Unit struct {
	Name      string
	Namespace string           // where objects that name none land
	Folder    string           // its output, relative to the root; empty if it has none
	Named     bool             // the run is about it
	Source    string           // the directory that it is built from; empty if it has none in the root
	Content   *project.Content // as its controller would apply it
	Output    *project.Build   // what is written to Folder, if the run is about it

	inventory.Deployment
	Beside []*Unit // today's units on its owner's cluster
	// SetBy is that of its owner's plan.
	SetBy func(built manifest.Object, field manifest.Path) *recipe.Place
	// Holder and OwnerIndex say where today's owner is. For a deployed unit it is the nearest that still exists.
	Holder      *Unit
	OwnerIndex  int
	DroppedFrom *Unit // of a deployed unit with an owner: the deployed unit just below that one
}

// A Cluster is a chosen cluster with its objects.
type Cluster struct {
	Chosen   selection.Cluster
	Facts    facts.Facts
	Schemas  facts.Schemas
	Units    []Unit
	Context  []*project.Content
	Baseline *baseline.Baseline // nil if what is deployed is unknown
	Previous []Unit
	// NoBaseline names the units whose deployed objects are unknown, although there is a baseline.
	NoBaseline []string
	Followed   []inventory.Position
	Targets    []inventory.Target
	Obstacles  []inventory.Obstacle
	Notes      []string
}

// Clusters loads the linted clusters, or with everyDeclared the other declared ones too.
func Clusters(ctx context.Context, p *project.Project, compared baseline.Comparison, everyDeclared bool) ([]Cluster, error) {
	var places []int
	for i, c := range compared.Clusters {
		if c.Linted || everyDeclared && c.Origin == selection.Declared {
			places = append(places, i)
		}
	}
	schemas, err := facts.LoadSchemas(p.Today.Files, p.Today.Config.Schemas)
	if err != nil {
		return nil, p.Today.ExplainMissing(err)
	}
	clusters := make([]Cluster, len(places))
	return clusters, parallel.Each(len(places), runtime.GOMAXPROCS(0), func(i int) error {
		chosen := compared.Clusters[places[i]]
		base := compared.BaselineOf(chosen)
		chosen.References, chosen.Makers = p.Today.Config.References, p.Today.Config.Makers
		if chosen.HoldsData = p.Today.Config.HoldsData; base != nil {
			// A change that removes a kind's last object may well drop the kind from the list too.
			chosen.HoldsData = slices.Concat(chosen.HoldsData, base.Config.HoldsData)
		}
		c, err := current(ctx, p, chosen, base, compared.Request.OneOverlay)
		if err == nil {
			c, err = withPrevious(ctx, c, base, p.Workers.Size())
		}
		for _, units := range [][]Unit{c.Units, c.Previous} {
			for j, unit := range units {
				units[j].Dirs = dirsOf(unit, p.Root.GitPrefix())
			}
		}
		c.Schemas = schemas
		clusters[i] = c
		return err
	})
}

func dirsOf(unit Unit, prefix string) (dirs []string) {
	for _, dir := range []string{unit.Source, unit.Folder} {
		if dir != "" {
			dirs = append(dirs, path.Join(prefix, dir))
		}
	}
	return dirs
}

// ByName indexes units.
func ByName(units []Unit) map[string]*Unit {
	index := make(map[string]*Unit, len(units))
	for i := range units {
		index[units[i].Name] = &units[i]
	}
	return index
}

// Contents lists the cluster's units as they are today, and then its context.
func (c Cluster) Contents() []*project.Content {
	contents := make([]*project.Content, len(c.Units))
	for i, unit := range c.Units {
		contents[i] = unit.Content
	}
	return append(contents, c.Context...)
}

// ContextFiles lists the files that the cluster's context was read or built from.
func (c Cluster) ContextFiles() (files []string) {
	for _, content := range c.Context {
		files = append(files, content.FilesRead()...)
	}
	return files
}

// Objects decodes contents, and joins their objects.
func Objects(contents []*project.Content) (all []manifest.Object, err error) {
	for _, content := range contents {
		objects, err := content.Objects()
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

// Input decodes all that the cluster holds.
func (c Cluster) Input() (in inventory.Input, err error) {
	in.Baseline, in.Followed, in.Obstacles = c.Baseline != nil, c.Followed, c.Obstacles
	in.Targets, in.NoBaseline = c.Targets, c.NoBaseline
	if err := c.Facts.AddTo(&in); err != nil {
		return in, err
	}
	if in.Units, err = decode(c.Units); err != nil {
		return in, err
	}
	if in.Previous, err = decode(c.Previous); err != nil {
		return in, err
	}
	if err := c.Schemas.AddTo(&in); err != nil {
		return in, err
	}
	in.Context, err = Objects(c.Context)
	return in, err
}

func decode(units []Unit) ([]inventory.Unit, error) {
	all := make([]inventory.Unit, len(units))
	return all, parallel.Each(len(units), runtime.GOMAXPROCS(0), func(i int) error {
		objects, err := units[i].Content.Objects()
		all[i] = inventory.Unit{Name: units[i].Name, Namespace: units[i].Namespace, Objects: objects, Deployment: units[i].Deployment}
		return err
	})
}
