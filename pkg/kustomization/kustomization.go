// Package kustomization is the one table of what a kustomization refers to.
//
// [Fields] lists a kustomization's fields in the order in which Kustomize takes
// them, and finds the strings in each that name a file, a directory or a URL, or
// hold a file's content. [PluginRefs] does the same for a builtin plugin, and
// [Charts] for Helm. Nothing here opens a file or follows a reference.
package kustomization

import (
	"encoding/json"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Role says what a string in a kustomization stands for.
type Role int

// The roles. Wherever a file or directory may stand, so may its URL.
const (
	Resource           Role = iota // a file of objects, or a base's directory
	Component                      // a component's directory
	Plugin                         // plugins' configurations: a file, a directory, or the YAML itself
	PatchFile                      // a strategic merge patch or a JSON patch
	PatchText                      // the patch itself, which Kustomize trims first
	UntrimmedPatchText             // the patch itself, read as it is
	MergePatch                     // a strategic merge patch: a file, or the patch itself
	SettingsFile                   // one document, such as replacements
	SchemaFile                     // OpenAPI definitions
	Literal                        // KEY=VALUE
	DataFile                       // PATH or KEY=PATH
	EnvFile                        // lines of KEY=VALUE
)

// MayBeDirectory reports whether the role can lead to another kustomization.
func (r Role) MayBeDirectory() bool { return r == Resource || r == Component || r == Plugin }

// A Ref is one string that stands for something.
type Ref struct {
	Role Role
	Text string
	Set  func(text string) // replaces the string in the kustomization
}

// Read decodes as much of a kustomization file as it can, for a survey of a
// repository that may hold broken ones. Only a build says what is wrong with it.
func Read(data []byte) *types.Kustomization {
	var spec types.Kustomization
	if documents, err := manifest.Documents("", data); err == nil && len(documents) > 0 {
		if text, err := manifest.ToJSON(documents[0]); err == nil {
			_ = json.Unmarshal(text, &spec) // a field of the wrong type stays empty
		}
	}
	return &spec
}

// Refs returns the references of all of [Fields], in order.
func Refs(spec *types.Kustomization) (refs []Ref) {
	for _, field := range Fields {
		for _, entry := range field.Entries(spec) {
			refs = append(refs, entry.Refs...)
		}
	}
	return refs
}
