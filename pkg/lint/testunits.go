package lint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A givenUnit is an entry of units or previousUnits in the argument of ensemble.input.
type givenUnit struct {
	Dirs, Seen                          []string
	Followed, Chart, Partial, Uncertain bool
	ChartName                           string
	Owners                              []struct {
		Object, After     givenObject
		Cluster           string
		Moved, Retargeted bool
	}
}

// A givenObstacle is about the first of the given objects that is named as its own is.
type givenObstacle struct {
	Kind          inventory.ObstacleKind
	Object        givenObject
	Message, Help string
}

type givenObject struct{ manifest.Object }

// UnmarshalJSON reads a manifest.
func (o *givenObject) UnmarshalJSON(data []byte) error {
	read, err := manifest.Read("an object", data)
	if err != nil || len(read) != 1 {
		return cmp.Or(err, errors.New("an owner, or an obstacle's object, must be one object"))
	}
	o.Object = read[0]
	return nil
}

func describeUnits(given map[string]givenUnit, units *[]inventory.Unit, cluster string) error {
	for name, described := range given {
		unit := unitNamed(name, units)
		if described.Dirs != nil {
			unit.Dirs = described.Dirs
		}
		unit.Followed, unit.Chart = described.Followed, unit.Chart || described.Chart
		unit.ChartName, unit.Seen, unit.Uncertain = described.ChartName, described.Seen, described.Uncertain
		if described.Partial {
			unit.Generators = []manifest.Generator{{APIVersion: "viaduct.ai/v1", ID: manifest.ID{Group: "viaduct.ai", Kind: "ksops", Name: "secrets"}}}
		}
		for _, link := range described.Owners {
			if link.Object.JSON == nil {
				return fmt.Errorf(`an owner of %s has no "object"`, name)
			}
			unit.Owners = append(unit.Owners, inventory.Owner{
				Object: link.Object.Object, After: link.After.Object, LandsIn: link.Object.Namespace,
				Cluster: cmp.Or(link.Cluster, cluster), Moved: link.Moved, Retargeted: link.Retargeted,
			})
		}
	}
	return nil
}

// addObstacles takes an owner to be followed if it has an obstacle or a unit.
func addObstacles(given []givenObstacle, in *inventory.Input) error {
	find := func(id manifest.ID) (inventory.Position, bool) {
		for _, unit := range in.Units {
			if i := slices.IndexFunc(unit.Objects, func(object manifest.Object) bool { return object.ID == id }); i >= 0 {
				return inventory.Position{Unit: unit.Name, Index: i}, true
			}
		}
		return inventory.Position{}, false
	}
	for _, unit := range in.Units {
		for _, owner := range unit.Owners {
			if at, ok := find(owner.Object.ID); ok {
				in.Followed = append(in.Followed, at)
			}
		}
	}
	for _, obstacle := range given {
		at, ok := find(obstacle.Object.ID)
		if !ok {
			return fmt.Errorf("an obstacle's object, %s, is not among the objects", obstacle.Object.ID)
		}
		in.Followed = append(in.Followed, at)
		in.Obstacles = append(in.Obstacles, inventory.Obstacle{Kind: obstacle.Kind, Unit: at.Unit, Index: at.Index, Message: obstacle.Message, Help: obstacle.Help})
	}
	return nil
}
