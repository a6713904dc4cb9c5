// Package recipe says how one unit is built. A recipe is plain data, which can
// be hashed and sent to a worker.
package recipe

import (
	"encoding/json"

	"github.com/ensemblectl/ensemblectl/pkg/artifact"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Recipe is a directory or a chart, and what its controller does to it.
type Recipe struct {
	Source   fetch.Source `json:",omitzero"`  // with no URL, this repository
	Revision string       `json:",omitempty"` // of this repository, if it is not the deployed branch
	Path     string       // a directory below the root, or below the top of Source

	Reader Reader `json:",omitempty"`
	// RenderedFrom is set if Path is an output folder that is to hold this overlay's build.
	RenderedFrom string `json:",omitempty"`
	Edits        []Edit `json:",omitempty"`
	// Files makes Argo CD read plain files, even beside a kustomization. Flux heeds only its Skip.
	Files *Files `json:",omitempty"`
	// Ignored lists what the build could find, but is not in Git, and so never reaches the controller.
	Ignored []string `json:",omitempty"`
	// Partial leaves out the helmCharts and remote resources that are not allowed.
	Partial bool `json:",omitempty"`

	// Artifact says which of the source's files Flux builds from. If it is a generated
	// one, Path is only the directory that the built one is copied from.
	Artifact artifact.Spec `json:",omitzero"`

	Chart *release.Release `json:",omitempty"` // built in place of a directory
}

// A Reader is the program whose ways a directory is read in.
type Reader uint8

// The readers.
const (
	Kustomize Reader = iota // the directory has a kustomization
	Flux
	ArgoCD
)

// Files says which of a directory's files Argo CD reads.
type Files struct {
	Recurse          bool
	Include, Exclude string // globs on the path below the directory
	AnyExtension     bool
	Skip             []string // directories, from the root
}

// An Edit is one thing that an owner writes into a directory's kustomization.
type Edit struct {
	Key   string // of the kustomization, such as "patches"
	Mode  Mode
	Value string        // JSON
	Field manifest.Path // where the owner has it
	// Optional is set if Value lists paths, of which those that do not exist are left out.
	Optional bool `json:",omitempty"`
}

// A Mode says what an edit does with the value that is there.
type Mode uint8

// The modes.
const (
	Replace     Mode = iota
	Append           // both are lists
	MergeByName      // both are lists of maps; an item's keys are set on the item of the same name
)

// Overlay returns the recipe of a Kustomize directory as it stands.
func Overlay(dir string) Recipe { return Recipe{Path: dir} }

// Key identifies a recipe.
func (r Recipe) Key() string {
	key, _ := json.Marshal(r) // it holds only text, numbers and booleans
	return string(key)
}

// IsLocalDirectory reports whether the recipe builds a directory of the deployed branch.
func (r Recipe) IsLocalDirectory() bool {
	return r.Chart == nil && r.Source.URL == "" && r.Revision == ""
}

// LocalChart returns the path of the recipe's chart, if that is in the deployed branch.
func (r Recipe) LocalChart() string {
	if r.Chart == nil || r.Chart.Chart.Repo != "" || r.Chart.Chart.Source.URL != "" || r.Revision != "" || len(r.Artifact.Copies) > 0 {
		return ""
	}
	return r.Chart.Chart.Path
}

// Name is what errors call the recipe.
func (r Recipe) Name() string {
	if r.Chart != nil {
		return "release " + r.Chart.Name
	}
	return r.Path
}

// A Place is where a built field was set: in a file of the root, or else in the owner.
type Place struct {
	manifest.Location               // its File is empty if the place is in the owner
	Field             manifest.Path // of the owner; empty for the owner as a whole
	Object            manifest.ID   // has Field in the owner's place, if set
	// Within is the end of Field. It leads into YAML text, should the rest lead to a string.
	Within manifest.Path
	Chart  InChart
}

// An InChart says how a chart made a field.
type InChart struct {
	Template string // such as "web/templates/service.yaml"
	Value    string // the key of the value that the field follows, such as "image.tag"
	API      string // one that helmCharts does not name, and that would change the field
}
