// Package artifact shows a source's files as Flux's controllers hand them on:
// less what is ignored, and moved by an ArtifactGenerator. It copies nothing.
package artifact

import (
	"io/fs"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
)

// A Spec says how an artifact is made of a source. Its paths start at the top of the source.
type Spec struct {
	Prefix   string   `json:",omitempty"` // where the given files lie in the source: empty, or ending in a slash
	Ignore   string   `json:",omitempty"` // further patterns, as in .sourceignore
	Sparse   []string `json:",omitempty"` // if set, only these directories are checked out
	Included []string `json:",omitempty"` // directories that other repositories fill
	// Outside holds the text of each .sourceignore file that is not among the given files.
	Outside map[string]string `json:",omitempty"`

	// With Copies, the artifact is a generated one, and Path is the directory to build in it.
	Copies []Copy `json:",omitempty"`
	Path   string `json:",omitempty"`
}

// IsDefault reports whether only Flux's defaults and the source's own .sourceignore files apply.
func (s Spec) IsDefault() bool {
	return s.Ignore == "" && len(s.Sparse)+len(s.Included)+len(s.Copies) == 0
}

// Includes reports whether a path from the top of the source is another repository's.
func (s Spec) Includes(name string) bool {
	for _, dir := range s.Included {
		if tree.Within(dir, name) {
			return true
		}
	}
	return false
}

// An Artifact is the files that kustomize-controller gets.
type Artifact struct {
	Files source.FS

	archive *archive
	staged  *stage // nil unless it is generated
}

// Open makes the artifact. It fails where the generator would.
func Open(files source.FS, spec Spec) (*Artifact, error) {
	a := &Artifact{archive: newArchive(files.Store, spec)}
	if a.Files = (source.FS{Store: a.archive}); len(spec.Copies) == 0 {
		return a, nil
	}
	staged, err := newStage(a.Files, spec)
	a.Files, a.staged = source.FS{Store: staged}, staged
	return a, err
}

// SourceOf gives the name that a file or directory of the artifact has among the given files.
// It returns "" for one that has no single source.
func (a *Artifact) SourceOf(name string) string {
	if a.staged == nil {
		return name
	}
	return a.staged.sourceOf(name)
}

// LeftOut returns the last name that was asked for and that Flux leaves out, and says why.
func (a *Artifact) LeftOut() (name, why string) {
	a.archive.mu.Lock()
	defer a.archive.mu.Unlock()
	return a.archive.leftOut, a.archive.why
}

// Foreign returns a directory of [Spec.Included] that could have changed an answer so far.
func (a *Artifact) Foreign() string {
	a.archive.mu.Lock()
	defer a.archive.mu.Unlock()
	return a.archive.foreign
}

func notExist(name string) error {
	return &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
}
