package inventory

import (
	"cmp"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Deployment says how a unit reaches its cluster.
type Deployment struct {
	// Dirs are the directories by which an owner could name it, from the top of the repository.
	Dirs []string
	// Owners holds the object that deploys it, then the one that deploys that, and so on.
	Owners    []Owner
	Followed  bool // it is known only through its owner, and never written
	Chart     bool // a chart makes some of its objects
	Uncertain bool // some of its inputs are encrypted or out of sight, so its errors are warnings

	// Guessed holds the objects that may be made otherwise or not at all, so their errors are warnings.
	Guessed map[manifest.ID]bool
	// Hidden holds a deployed chart's variables for Secrets' values, and its successor's. A field that differs by them does differ.
	Hidden map[string]bool

	ChartName string // as its Chart.yaml has it
	// ChartParts holds the objects that a chart makes and nothing writes.
	ChartParts map[manifest.ID]manifest.ChartPart
	// Seen holds the keys of the owners among a deployed unit's objects that were followed in full.
	Seen []string
	// Generators are the plugins that its build left out, so it may have further objects.
	Generators []manifest.Generator
}

// An Owner is a Flux Kustomization, a HelmRelease, an Application or an ApplicationSet.
type Owner struct {
	Object  manifest.Object
	Cluster string // that holds it, which a hub's spoke is not
	LandsIn string // its namespace
	Unit    string // that holds it
	// After is what today has in the place of a baseline's owner; zero if it is gone.
	After      manifest.Object
	Moved      bool // After is in another unit, so the old one may prune it
	Retargeted bool // After deploys to another cluster
}

// An Obstacle is something that following an owner met.
type Obstacle struct {
	Kind    ObstacleKind
	Unit    string // with Index, the object that it is about
	Index   int
	Path    manifest.Path
	Message string
	Help    string
	Need    Need
}

// A Need is what ensemble.yaml lacks for an owner to be followed. Its help says the same in words.
type Need struct {
	URL, Prefix string // a source that may not be fetched, and the entry of `remote` that would allow it
	Dir         string // what the owner takes from that source, if it is a directory
	Destination string // Argo CD's name or server for a cluster that is not declared
	Helm        bool
}

// An ObstacleKind says what an obstacle means, as the rules spell it.
type ObstacleKind string

// The kinds of obstacle. The first three are about an owner, and leave what it deploys unknown.
const (
	Unseen       ObstacleKind = "unseen"
	BuildFailed  ObstacleKind = "build-failed"
	MissingPath  ObstacleKind = "missing-path"
	EmptyPattern ObstacleKind = "empty-pattern"
	// UnknownSettings is about an owner whose build its controller may refuse. Its message names what would decide that.
	UnknownSettings   ObstacleKind = "unknown-settings"
	UndefinedVariable ObstacleKind = "undefined-variable"
	// UnknownVariable is about an object that still holds a variable. Its message, if any, names what may define that.
	UnknownVariable ObstacleKind = "unknown-variable"
)

// HidesObjects reports whether the owner deploys, or has deployed, objects that were not built.
func (k ObstacleKind) HidesObjects() bool {
	return k == Unseen || k == BuildFailed || k == MissingPath
}

// A Position is an object's place in the input.
type Position struct {
	Unit  string
	Index int
}

// ByPosition indexes today's objects.
func (all *Inventory) ByPosition() map[Position]*Entry {
	index := make(map[Position]*Entry, len(all.Objects))
	for _, entry := range all.Objects {
		index[Position{entry.Unit, entry.Index}] = entry
	}
	return index
}

// A Gap is an object that deploys manifests which were not seen.
type Gap struct {
	*Entry
	Reason, Help string // empty if its kind is not followed
	Remote       string // the entry of `remote` that would close it
}

// Gaps lists what stayed unseen.
func (all *Inventory) Gaps() (gaps []Gap) {
	followed, unseen := map[Position]bool{}, map[Position][]Obstacle{}
	for _, at := range all.Input.Followed {
		followed[at] = true
	}
	for _, obstacle := range all.Input.Obstacles {
		if at := (Position{obstacle.Unit, obstacle.Index}); obstacle.Kind == Unseen {
			unseen[at] = append(unseen[at], obstacle)
		}
	}
	for _, entry := range all.Objects {
		at := Position{entry.Unit, entry.Index}
		if deployers(kindOf(entry.ID)) && !followed[at] {
			gaps = append(gaps, Gap{Entry: entry})
		}
		for _, obstacle := range unseen[at] {
			gaps = append(gaps, Gap{entry, obstacle.Message, obstacle.Help, obstacle.Need.Prefix})
		}
	}
	for _, unit := range all.Input.Units {
		for _, left := range unit.Generators {
			gaps = append(gaps, Gap{Entry: generatorEntry(unit, left), Reason: "it is a generator plugin, and no plugin runs; the rest was checked"})
		}
	}
	return gaps
}

// NoIndex is the Index of a generator's configuration, which is not among its unit's objects.
const NoIndex = -1

func generatorEntry(unit Unit, left manifest.Generator) *Entry {
	object := &manifest.Object{ID: left.ID, APIVersion: left.APIVersion, JSON: []byte("{}")}
	landsIn := cmp.Or(unit.Namespace, "?"+unit.Name)
	return &Entry{Object: object, Origin: FromUnit, Unit: unit.Name, Index: NoIndex, LandsIn: landsIn, Key: Key(left.ID, landsIn)}
}
