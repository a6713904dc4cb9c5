package selection

import (
	"cmp"
	"io/fs"
	"path"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
)

// A Chart says what cluster a chart with no owner is rendered for.
type Chart struct{ Distro, Version string }

// ChartOn returns the chart in dir as a unit of a cluster. It has its own values, and is never written.
func ChartOn(c config.Cluster, dir string) Overlay {
	// Helm's choice, "default", is exempt from OpenShift's constraints.
	namespace := "release-namespace"
	if c.Controller == "argocd" {
		namespace = cmp.Or(map[string]string{"openshift": "openshift-gitops"}[c.Distro], "argocd")
	}
	return Overlay{Path: dir, Namespace: namespace, Chart: Chart{Distro: c.Distro, Version: c.Version}}
}

// release has a fixed name, as under `helm template`, so that moving the chart renames no object.
func (o Overlay) release() *release.Release {
	return &release.Release{
		Installer: release.ArgoCD, Name: "release-name", Namespace: o.Namespace,
		Chart: release.Chart{Path: o.Path}, Cluster: release.Cluster{Distro: o.Chart.Distro, Version: o.Chart.Version},
	}
}

// isChart lets a kustomization outrank a Chart.yaml, as Argo CD does.
func (s Sources) isChart(dir string) bool {
	_, err := fs.Stat(s.Files, path.Join(dir, "Chart.yaml"))
	return err == nil && !s.isOverlay(dir)
}
