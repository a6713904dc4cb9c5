// Package owner is the contract between the walk that follows controllers and
// the code that reads one kind of their objects. An owner is an object that
// deploys others. Nothing here builds or fetches.
package owner

import (
	"fmt"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// An Object is an object on a cluster.
type Object struct {
	manifest.Object
	LandsIn   string // the namespace that it names, else its unit's; empty if neither is known
	InContext bool
	Unsettled bool // it holds variables that its own owner fills in, with values that are not known
	Uncertain bool // its unit is, as [inventory.Deployment] has it
	// DeployedBy is the owner of its unit, by where that lands; zero if it has none.
	DeployedBy manifest.ID
}

// A Reader says what an owner deploys. It is called again whenever anything that
// it asked of the sight has changed, so it must depend on nothing else.
type Reader func(Object, Sight) Plan

// A Sight is what is known so far of one cluster, at one revision.
type Sight interface {
	// Get finds an object by where it lands.
	Get(id manifest.ID) (Object, bool)
	List(group, kind string) []Object
	Cluster() Cluster
	// Clusters lists every declared cluster, and On looks at one of them.
	Clusters() []Cluster
	On(cluster string) Sight
	Repository() Repository
}

// A Cluster is one that ensemble.yaml declares.
type Cluster struct {
	Name         string
	Destinations []string // Argo CD's names and URLs for it
	Undeclared   bool     // only the baseline declares it
	// Facts gives its declared and saved facts.
	Facts func() (inventory.Cluster, inventory.Snapshot)
}

// A Plan is what one owner deploys: the builds of its recipes, or objects that need no build.
type Plan struct {
	Cluster   string            // where they land; empty for the owner's own
	Aliases   inventory.Aliases // Argo CD's names for that cluster
	Namespace string            // where those that name none land
	Recipes   []recipe.Recipe
	Objects   []manifest.Object
	Uncertain bool // see [inventory.Deployment]
	// Unsettled is set if the owner passes on texts that hold an unknown variable, so that errors in the objects with one are warnings.
	Unsettled bool
	// Guessed holds those of Objects that the controller may not make.
	Guessed map[manifest.ID]bool
	// Outputs say, one for each path, whether it deploys a file of an output folder that its recipe skips.
	Outputs []func(folder, file string) bool
	// Template is the field of the owner that Objects are made from.
	Template manifest.Path

	// Vet, if set, says what keeps the controller from making the build of one of Recipes. It may use the sight.
	Vet func(recipe int, built Built) []inventory.Obstacle
	// Persists is set if the owner stays on the cluster when the entry point that it deploys leaves out its own file.
	Persists bool

	// Keep, if set, returns the indexes of the built objects that the controller applies.
	Keep func([]manifest.Object) []int

	// Finish, if set, does to each built object what the controller does before it
	// applies it. It must not use the sight. An obstacle that hides objects is about the owner.
	Finish func(manifest.Object) (manifest.Object, []inventory.Obstacle)
	// SetBy, if set, says where Finish takes the value of a built object's field from, or returns nil.
	SetBy func(built manifest.Object, field manifest.Path) *recipe.Place

	// Obstacles are about the owner. The walk fills in their Unit and Index.
	Obstacles []inventory.Obstacle
	// Err is what the reader itself met, such as a failed fetch. It counts as a build's error does.
	Err error
}

// A Built is what a build needed that a controller may not give.
type Built struct {
	render.Demands
	Generators []manifest.Generator
}

// Blocked returns the plan of an owner that cannot be followed.
func Blocked(obstacle inventory.Obstacle) Plan {
	return Plan{Obstacles: []inventory.Obstacle{obstacle}}
}

// Unseen says why an owner's manifests cannot be seen, and what would show them.
func Unseen(help, format string, args ...any) inventory.Obstacle {
	return inventory.Obstacle{Kind: inventory.Unseen, Message: fmt.Sprintf(format, args...), Help: help}
}

// Field returns the path of some keys.
func Field(keys ...string) manifest.Path {
	return manifest.Path(nil).Below(keys...)
}
