// Package report prints the outcome of a run for people and for CI systems.
// Whatever a user's file held stays text in every format.
package report

import (
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Report is the outcome of one run. Its lists are sorted.
type Report struct {
	Findings  []Finding // not waived
	Waived    []Finding
	Undecided []Undecided
	Unseen    []Unseen
	Checked   Coverage
	Baseline  Baseline
	Output    *Output  // nil unless the run compared or wrote the rendered tree
	Notes     []string // remarks that fail nothing, such as Kustomize's deprecations
	Rules     []check.Rule
	Strict    bool   // warnings fail the run
	GitPrefix string // the root's path in the Git work tree: empty, or ending in a slash

	Inflated []ChartChange // for a diff: no object shows the versions under helmCharts

	// Secrets are those of the build, the baseline and the context, changed or
	// not. They are never printed: a copy of one of their values in another
	// object, a message or an excerpt is hidden too.
	Secrets []manifest.Object
	// SecretTexts are further values to hide, such as those of a Secret that was not output.
	SecretTexts []string
}

// Blocked reports whether a finding stands that stops a write.
func (r *Report) Blocked() bool {
	for _, finding := range r.Findings {
		if r.Strict || finding.Level == check.Error {
			return true
		}
	}
	return false
}

// Failed reports whether the run ends with exit status 1.
func (r *Report) Failed() bool {
	return r.Blocked() || r.Output.outOfDate()
}

// The IDs of findings about ensemble.yaml itself.
const (
	UnusedWaiver  = "unused-waiver"
	ExpiredWaiver = "expired-waiver"
)

// A Finding is a rule's finding, placed on its cluster and in its source.
type Finding struct {
	check.Finding
	Cluster  string
	Location manifest.Location // Line is 0 if only the file is known
	Excerpt  string            // the source line; empty where it could hold a Secret's value
	Template string            // of a chart, if one made the object
	Value    string            // the key of the chart's value that the field follows, if one is known
	Reason   string            // the waiver's, if waived
	ListIn   string            // on an unlisted file of objects, the one kustomization that it belongs in
	LandsIn  string            // its object's namespace, or else that of its unit
	Sibling  bool              // the run is not about its unit

	RelatedAt manifest.Location // the place of Related, if there is one
}

// FileKind is the kind of a finding's object if that is a source file, whose path is then its name.
const FileKind = "File"

// An Undecided is a rule that lacked a fact on a cluster.
type Undecided struct {
	check.Undecided
	Cluster string
}

// An Unseen points to manifests on a cluster that no rule saw.
type Unseen struct {
	check.Unseen
	Cluster string
}

// A Followed is a unit that was reached through its owner.
type Followed struct {
	Cluster, Overlay string
	Owner            manifest.ID
	Source           string // its directory, if it is built from one in the root
	Objects          int
}

// Coverage says what a run judged.
type Coverage struct {
	Clusters    []string
	Overlays    []string // with the entry points, and the plain files and directories that were named
	EntryPoints int      // how many of Overlays are bootstrap paths
	Plain       int      // how many of Overlays are such files and directories
	Followed    []Followed
	Objects     int
	Workloads   int

	Siblings        int // other units of those clusters that the rules saw
	SiblingOverlays int // how many of those are overlays

	Schemaless []manifest.ID // the objects whose kind nothing in sight describes
}

// A Baseline names what was taken to be deployed.
type Baseline struct {
	Kind   BaselineKind
	Ref    string // such as "origin/main"
	Commit string // the merge base; empty before the first commit
}

// A BaselineKind says where a baseline was read.
type BaselineKind string

// The kinds of baseline.
const (
	NoBaseline   BaselineKind = "none" // the rules that judge a change had nothing to compare with
	GitBaseline  BaselineKind = "git"
	DiskBaseline BaselineKind = "disk"
)

// Output says how the rendered tree differs, or differed, from the build.
type Output struct {
	Dir       string       // the output root, such as "rendered"
	Check     bool         // --check: Files are out of date
	Staged    bool         // the comparison was with Git's index
	Written   bool         // Files were applied
	Files     []FileChange // empty if the tree was current
	Orphans   []string     // output folders whose overlay is gone; they need --prune
	Untracked []string     // under --staged: files of Files that are right on disk and only need staging
}

func (o *Output) outOfDate() bool {
	return o != nil && (len(o.Orphans) > 0 || len(o.stale()) > 0)
}

// A FileChange is one file of the rendered tree that differs from the build.
type FileChange struct {
	Path   string // relative to the root
	Action Action
}

// An Action is what happens to a file or an object.
type Action string

// The actions.
const (
	Added   Action = "added"
	Changed Action = "changed"
	Removed Action = "removed"
)

// A Change is one object that differs between the baseline and the build.
type Change struct {
	Cluster string
	Overlay string
	Action  Action
	Before  manifest.Object // zero if Added; Secret values are not yet masked
	After   manifest.Object // zero if Removed; likewise
	Unseen  bool            // it is removed, and what it deployed is unknown
}

// A ChartChange is an entry of a kustomization's helmCharts that is new, or has a new version.
type ChartChange struct {
	Cluster, Name string
	Before, After string
	Added         bool
}
