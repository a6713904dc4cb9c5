// Package argo says which fields Argo CD's kinds have, as of its main branch in
// August 2026. The types are only decoded into, to find what does not fit.
// Argo CD's own cannot be imported: its module needs `replace` lines.
package argo

import (
	"encoding/json"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Types returns the Go type of each kind.
func Types() map[schema.GroupVersionKind]reflect.Type {
	version := schema.GroupVersion{Group: "argoproj.io", Version: "v1alpha1"}
	return map[schema.GroupVersionKind]reflect.Type{
		version.WithKind("AppProject"):     reflect.TypeFor[object[projectSpec]](),
		version.WithKind("Application"):    reflect.TypeFor[application](),
		version.WithKind("ApplicationSet"): reflect.TypeFor[object[setSpec]](),
	}
}

type object[Spec any] struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     Spec              `json:"spec"`
	Status   json.RawMessage   `json:"status"`
}

type application struct {
	object[applicationSpec]
	Operation json.RawMessage `json:"operation"`
}

type applicationSpec struct {
	Project           string      `json:"project"`
	Source            source      `json:"source"`
	Sources           []source    `json:"sources"`
	SourceHydrator    hydrator    `json:"sourceHydrator"`
	Destination       destination `json:"destination"`
	SyncPolicy        syncPolicy  `json:"syncPolicy"`
	IgnoreDifferences []struct {
		groupKindName
		ignoredFields
		Namespace             string   `json:"namespace"`
		ManagedFieldsManagers []string `json:"managedFieldsManagers"`
	} `json:"ignoreDifferences"`
	Info                 []nameValue `json:"info"`
	RevisionHistoryLimit int64       `json:"revisionHistoryLimit"`
}

type nameValue struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type groupKind struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
}

type groupKindName struct {
	groupKind
	Name string `json:"name"`
}

type ignoredFields struct {
	JSONPointers      []string `json:"jsonPointers"`
	JQPathExpressions []string `json:"jqPathExpressions"`
}

type destination struct {
	Name      string `json:"name"`
	Server    string `json:"server"`
	Namespace string `json:"namespace"`
}

type marks struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

type syncPolicy struct {
	Automated struct {
		Enabled    bool `json:"enabled"`
		Prune      bool `json:"prune"`
		SelfHeal   bool `json:"selfHeal"`
		AllowEmpty bool `json:"allowEmpty"`
	} `json:"automated"`
	SyncOptions []string `json:"syncOptions"`
	Retry       struct {
		Limit   int64 `json:"limit"`
		Refresh bool  `json:"refresh"`
		Backoff struct {
			Duration    string `json:"duration"`
			Factor      int64  `json:"factor"`
			MaxDuration string `json:"maxDuration"`
		} `json:"backoff"`
	} `json:"retry"`
	ManagedNamespaceMetadata marks `json:"managedNamespaceMetadata"`
}

type hydrator struct {
	DrySource  gitSource `json:"drySource"`
	SyncSource struct {
		RepoURL      string `json:"repoURL"`
		TargetBranch string `json:"targetBranch"`
		Path         string `json:"path"`
	} `json:"syncSource"`
	HydrateTo struct {
		TargetBranch string `json:"targetBranch"`
	} `json:"hydrateTo"`
}

type source struct {
	gitSource
	Name      string `json:"name"`
	Chart     string `json:"chart"`
	Ref       string `json:"ref"`
	TagPrefix string `json:"tagPrefix"`
}

type gitSource struct {
	RepoURL        string    `json:"repoURL"`
	TargetRevision string    `json:"targetRevision"`
	Path           string    `json:"path"`
	Directory      directory `json:"directory"`
	Helm           helm      `json:"helm"`
	Kustomize      kustomize `json:"kustomize"`
	Plugin         plugin    `json:"plugin"`
}

type directory struct {
	Recurse                bool   `json:"recurse"`
	Include                string `json:"include"`
	Exclude                string `json:"exclude"`
	DisableExtensionFilter bool   `json:"disableExtensionFilter"`
	Jsonnet                struct {
		ExtVars []jsonnetVariable `json:"extVars"`
		TLAs    []jsonnetVariable `json:"tlas"`
		Libs    []string          `json:"libs"`
	} `json:"jsonnet"`
}

type jsonnetVariable struct {
	nameValue
	Code bool `json:"code"`
}

// toolSettings are those that Helm and Kustomize share.
type toolSettings struct {
	Version     string   `json:"version"`
	Namespace   string   `json:"namespace"`
	KubeVersion string   `json:"kubeVersion"`
	APIVersions []string `json:"apiVersions"`
}

type helm struct {
	toolSettings
	ReleaseName  string          `json:"releaseName"`
	ValueFiles   []string        `json:"valueFiles"`
	Values       string          `json:"values"`
	ValuesObject json.RawMessage `json:"valuesObject"`
	Parameters   []struct {
		nameValue
		ForceString bool `json:"forceString"`
	} `json:"parameters"`
	FileParameters []struct {
		Name string `json:"name"`
		Path string `json:"path"`
	} `json:"fileParameters"`
	IgnoreMissingValueFiles bool `json:"ignoreMissingValueFiles"`
	PassCredentials         bool `json:"passCredentials"`
	SkipCRDs                bool `json:"skipCrds"`
	SkipSchemaValidation    bool `json:"skipSchemaValidation"`
	SkipTests               bool `json:"skipTests"`
}

type kustomize struct {
	toolSettings
	NamePrefix string   `json:"namePrefix"`
	NameSuffix string   `json:"nameSuffix"`
	Images     []string `json:"images"`
	Components []string `json:"components"`
	Patches    []patch  `json:"patches"`
	Replicas   []struct {
		Name  string             `json:"name"`
		Count intstr.IntOrString `json:"count"`
	} `json:"replicas"`
	CommonLabels              map[string]string `json:"commonLabels"`
	CommonAnnotations         map[string]string `json:"commonAnnotations"`
	CommonAnnotationsEnvsubst bool              `json:"commonAnnotationsEnvsubst"`
	ForceCommonLabels         bool              `json:"forceCommonLabels"`
	ForceCommonAnnotations    bool              `json:"forceCommonAnnotations"`
	LabelWithoutSelector      bool              `json:"labelWithoutSelector"`
	LabelIncludeTemplates     bool              `json:"labelIncludeTemplates"`
	IgnoreMissingComponents   bool              `json:"ignoreMissingComponents"`
}

type patch struct {
	Patch   string          `json:"patch"`
	Path    string          `json:"path"`
	Options map[string]bool `json:"options"`
	Target  struct {
		groupKindName
		Version            string `json:"version"`
		Namespace          string `json:"namespace"`
		LabelSelector      string `json:"labelSelector"`
		AnnotationSelector string `json:"annotationSelector"`
	} `json:"target"`
}

type plugin struct {
	Name       string      `json:"name"`
	Env        []nameValue `json:"env"`
	Parameters []struct {
		Name   string            `json:"name"`
		String string            `json:"string"`
		Array  []string          `json:"array"`
		Map    map[string]string `json:"map"`
	} `json:"parameters"`
}
