// Package argocd reads what an Argo CD Application deploys.
//
// Argo CD cannot be imported, so this package mirrors it. Comments cite its
// source by its path in argoproj/argo-cd.
package argocd

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	k8sjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
)

// Group is the API group of Argo CD's objects.
const Group = "argoproj.io"

// A Spec is what an Application takes from where, and where it puts that.
type Spec struct {
	Project     string
	Sources     []Source
	Destination Destination
}

// A Source is a directory or a chart, with the settings of the tool that builds it.
type Source struct {
	RepoURL        string `json:"repoURL"`
	TargetRevision string `json:"targetRevision"`
	Path           string `json:"path"`
	Chart          string `json:"chart"`
	Ref            string `json:"ref"`
	Tools

	Field manifest.Path `json:"-"` // where the Application has it
}

// Tools holds the settings that a file in the source may override. At most one may be set.
type Tools struct {
	Directory *directoryOptions `json:"directory,omitempty"`
	Kustomize *kustomizeOptions `json:"kustomize,omitempty"`
	Helm      *helmOptions      `json:"helm,omitempty"`
	Plugin    *pluginOptions    `json:"plugin,omitempty"`
}

// ReadSpec reads an Application. With a hydrator, its source is the one that
// people edit. If a field has the wrong type, the rest is read all the same.
func ReadSpec(application manifest.Object) (Spec, error) {
	var read struct {
		Spec struct {
			Project        string      `json:"project"`
			Destination    Destination `json:"destination"`
			Source         *Source     `json:"source"`
			Sources        []Source    `json:"sources"`
			SourceHydrator *struct {
				DrySource Source `json:"drySource"`
			} `json:"sourceHydrator"`
		} `json:"spec"`
	}
	err := Decode(application.JSON, &read)
	spec := Spec{Project: read.Spec.Project, Destination: read.Spec.Destination}
	add := func(source Source, field manifest.Path) {
		source.Field = field
		spec.Sources = append(spec.Sources, source)
	}
	switch {
	case read.Spec.SourceHydrator != nil:
		add(read.Spec.SourceHydrator.DrySource, owner.Field("spec", "sourceHydrator", "drySource"))
	case len(read.Spec.Sources) > 0:
		for i, source := range read.Spec.Sources {
			add(source, append(owner.Field("spec", "sources"), manifest.Index(i)))
		}
	case read.Spec.Source != nil:
		add(*read.Spec.Source, owner.Field("spec", "source"))
	}
	return spec, err
}

// NamesPlugin reports whether a plugin may change what the Application's sources hold.
func (s Spec) NamesPlugin() bool {
	return slices.ContainsFunc(s.Sources, func(source Source) bool { return source.Plugin != nil && source.Plugin.Name != ownPlugin })
}

// Decode reads JSON as the API server does, for which a key in the wrong case is
// no key. Its error names the field that has the wrong type.
func Decode(data []byte, into any) error {
	err := k8sjson.Unmarshal(data, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s has the wrong type: it cannot be a %s", strings.ReplaceAll(wrong.Field, "Tools.", ""), wrong.Value)
	}
	return err
}

// at returns the path of one of the source's fields.
func (s Source) at(keys ...string) manifest.Path {
	return slices.Concat(s.Field, owner.Field(keys...))
}
