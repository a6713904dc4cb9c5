package argocd

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

type helmOptions struct {
	ReleaseName    string          `json:"releaseName,omitempty"`
	Namespace      string          `json:"namespace,omitempty"`
	ValueFiles     []string        `json:"valueFiles,omitempty"`
	Values         string          `json:"values,omitempty"`
	ValuesObject   json.RawMessage `json:"valuesObject,omitempty"`
	Parameters     []helmParameter `json:"parameters,omitempty"`
	FileParameters []helmParameter `json:"fileParameters,omitempty"`
	KubeVersion    string          `json:"kubeVersion,omitempty"`
	APIVersions    []string        `json:"apiVersions,omitempty"`

	IgnoreMissingValueFiles bool `json:"ignoreMissingValueFiles,omitempty"`
	SkipCRDs                bool `json:"skipCrds,omitempty"`
	SkipSchemaValidation    bool `json:"skipSchemaValidation,omitempty"`

	// These only choose Helm as the tool.
	SkipTests       bool   `json:"skipTests,omitempty"`
	PassCredentials bool   `json:"passCredentials,omitempty"`
	Version         string `json:"version,omitempty"`
}

type helmParameter struct {
	Name        string `json:"name,omitempty"`
	Value       string `json:"value,omitempty"`
	ForceString bool   `json:"forceString,omitempty"`
	Path        string `json:"path,omitempty"` // of a file parameter
}

// repositoryChart plans a chart from a Helm repository. One whose URL has no scheme is a registry.
func (app application) repositoryChart(source Source) (part, error) {
	url := source.RepoURL
	if !strings.Contains(url, "://") {
		url = "oci://" + url
	}
	if source.TargetRevision == "" {
		return part{}, Refused(source.Field, "a chart needs a targetRevision")
	}
	if source.Tools = source.withoutEmpty(); source.Plugin != nil {
		return part{}, Unseen("", "a plugin builds its chart %s, and no plugin runs", source.Chart)
	}
	// Whether the chart may be fetched is for the build to say, which knows its whole URL.
	return app.release(source, release.Chart{Repo: url, Name: source.Chart, Version: source.TargetRevision}, "")
}

func (app application) directoryChart(source Source, dir sourceDirectory) (part, error) {
	if !dir.hasFile(path.Join(dir.Path, "Chart.yaml")) {
		return part{}, Refused(source.at("helm"), "its source has helm settings, and %s has no Chart.yaml", source.Path)
	}
	return app.release(source, release.Chart{Source: dir.Source, Path: dir.Path}, dir.Revision)
}

// release mirrors helmTemplate in reposerver/repository/repository.go. revision is that of a chart in this repository.
func (app application) release(source Source, chart release.Chart, revision string) (part, error) {
	options := *cmp.Or(source.Helm, &helmOptions{})
	v := valuesReader{app: app, source: source, options: options}
	if chart.Repo == "" && chart.Source.URL == "" {
		v.revisions = []string{revision}
	}
	values, err := v.read()
	if err != nil {
		return part{}, err
	}
	how := recipe.Recipe{Chart: &release.Release{
		Installer: release.ArgoCD,
		Name:      cmp.Or(options.ReleaseName, app.Name),
		Namespace: cmp.Or(options.Namespace, app.Destination.Namespace),
		Chart:     chart, Values: values, Cluster: app.capabilities(options),
		SkipCRDs: options.SkipCRDs, SkipSchema: options.SkipSchemaValidation,
	}}
	if len(slices.Compact(slices.Clone(v.revisions))) > 1 {
		return part{}, Unseen("name one targetRevision in all its sources", "its chart and values come from different revisions of this repository")
	} else if len(v.revisions) > 0 {
		how.Revision = v.revisions[0]
	}
	return part{recipes: []recipe.Recipe{how}}, nil
}

func (app application) capabilities(options helmOptions) release.Cluster {
	if len(options.APIVersions) > 0 {
		facts, _ := app.target.Cluster().Facts()
		return release.Cluster{Version: cmp.Or(options.KubeVersion, facts.Version), APIs: options.APIVersions, OnlyAPIs: true}
	}
	cluster := owner.Capabilities(app.Object, app.target)
	cluster.Version = cmp.Or(options.KubeVersion, cluster.Version)
	return cluster
}
