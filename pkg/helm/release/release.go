// Package release describes a Helm release as a controller would install it.
// It is plain data, which can be hashed and sent to another process. Package
// inflate renders it.
package release

import (
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Release is a chart, with all that decides what it renders.
type Release struct {
	Installer       Installer
	Name, Namespace string
	Chart           Chart
	Values          []Values // over the chart's own, the weakest first
	Cluster         Cluster
	// Incomplete says that some values are encrypted or out of sight, so a failure proves nothing.
	Incomplete bool

	SkipCRDs   bool // leave out crds/
	SkipSchema bool // do not check the values against values.schema.json
	Tests      bool // keep test hooks
	// SkipHooks says which actions run no hooks: "install", "upgrade", "rollback" or "delete".
	SkipHooks map[string]bool

	// What Flux does to the templates' output, in this order.
	PostRenderers       []PostRenderer
	Labels, Annotations map[string]string
	PlainHooks          bool // hooks are spared all that
}

// Hidden starts each variable that stands for a Secret's value in a release's objects.
const Hidden = "${SECRET_"

// An Installer is the program whose ways a release follows.
type Installer uint8

const (
	// Flux installs with Helm's library, which asks the cluster what it serves.
	Flux Installer = iota
	// ArgoCD runs `helm template`, which adds every API version that Helm knows.
	ArgoCD
)

// A Chart says where a chart is: Name in Repo, if there is one, and else Path in Source.
type Chart struct {
	Repo    string // starts with https://, http:// or oci://
	Name    string
	Version string // exact, a range, or empty for the newest

	Source fetch.Source // with no URL, the files that the build is given; a Repo uses its PlainHTTP
	Path   string       // a directory or an archive; empty if an OCI artifact is itself the chart

	// Defaults are files that replace values.yaml, the weakest first. Their paths
	// start at the top of Source, or of the chart if that came as a package.
	Defaults              []string
	IgnoreMissingDefaults bool
}

// Values are one layer of a release's values.
type Values struct {
	Format Format
	Key    string // for the Set formats: what stands before the "=", such as "a.b[0]"
	Text   string // the YAML, or what stands after the "="
	File   *File  // holds the text instead
	Secret bool   // it came from a Secret, so no object or error may show it
	// OneDocument says that only the first document of the YAML counts, as Flux has it.
	OneDocument bool

	// Object and Field say where Text is written, for a finding to point at. The
	// field is a string, or the map of which Text is the JSON.
	Object manifest.ID
	Field  manifest.Path
}

// A Format says how the text of some values is read.
type Format uint8

// The formats are named after Helm's flags.
const (
	YAML       Format = iota // --values
	Set                      // --set
	SetString                // --set-string
	SetLiteral               // --set-literal, or --set-file with a File
)

// A File holds values.
type File struct {
	// Path starts at the top of Source. It may be an HTTP URL instead, or a glob
	// if Glob is set.
	Path     string
	Source   fetch.Source // with no URL, the files that the build is given
	InChart  bool         // Path starts at the top of the chart's package, whatever Source is
	Glob     bool
	Optional bool // it may be absent
}

// A Cluster is what templates learn through .Capabilities.
type Cluster struct {
	Distro  string
	Version string // such as "1.33" or "v1.33.4"; empty if unknown
	// APIs are served besides those of Distro and Version, each written as
	// "group/version" or "group/version/Kind".
	APIs []string
	// OnlyAPIs says that the release names its APIs itself, so Distro and Version add none.
	OnlyAPIs bool
}

// A PostRenderer is a kustomization over a chart's output.
type PostRenderer struct {
	Kustomization string        // JSON, with patches and images
	Object        manifest.ID   // where it is written
	Field         manifest.Path // of the map that holds those keys
}
