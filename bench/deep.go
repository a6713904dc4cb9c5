package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"
)

// What one unit of the deep fleet has on each cluster.
const (
	deepApps        = 15
	deepTenants     = 60
	deepDefinitions = 10
	deepReleases    = 8
)

var deepClusters = []string{"edge", "prod", "test"}

// A release is a chart's values, as the peer passes them to Helm.
type release struct {
	name string
	port int
}

// generateDeep writes a fleet that is shaped like real ones. Each app lies on three
// layers and a base that all share, and has a Secret, a custom resource and a standing
// warning. Each unit adds a large overlay with definitions, and Helm releases.
func generateDeep(root string, units int) (releases []release, err error) {
	var errs []error
	put := func(set, dir string, v values) {
		errs = append(errs, expand(template.Must(template.ParseFS(templates, "templates/"+set+"/*")), filepath.Join(root, dir), v))
	}
	write := func(name, text string) {
		file := filepath.Join(root, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(file), 0o750), os.WriteFile(file, []byte(text), 0o600))
	}
	list := func(dir, more string, resources ...string) {
		write(dir+"/kustomization.yaml", "resources:\n  - "+strings.Join(resources, "\n  - ")+"\n"+more)
	}

	put("deep/shared", "shared", values{})
	chart, _ := fs.Sub(templates, "templates/deep/chart")
	errs = append(errs, os.CopyFS(filepath.Join(root, "charts", "web"), chart))
	for unit := range units {
		scope := fmt.Sprint("scope/", unit)
		var parts []string
		for i := range deepTenants {
			v := valuesOf(unit*deepTenants + i)
			put("deep/tenant", scope+"/base/"+v.App, v)
			parts = append(parts, "../base/"+v.App)
			if i < deepApps {
				v.Number = unit*deepDefinitions + i%deepDefinitions
				put("base", "apps/"+v.App+"/base", v)
				put("deep/app", "apps/"+v.App+"/standard", v)
				for _, cluster := range deepClusters {
					list("apps/"+v.App+"/overlays/"+cluster, fmt.Sprintf("namespace: %s\nlabels: [{pairs: {example.org/cluster: %s}}]\n", v.App, cluster), "../../standard")
				}
			}
		}
		for i := range deepDefinitions {
			v := values{Number: unit*deepDefinitions + i}
			put("deep/definition", fmt.Sprint(scope, "/base/queue", v.Number), v)
			parts = append(parts, fmt.Sprint("../base/queue", v.Number))
		}
		list(scope+"/bundle", "", parts...)
		for place, cluster := range deepClusters {
			list(scope+"/overlays/"+cluster, fmt.Sprintf("labels: [{pairs: {example.org/cluster: %s}}]\n", cluster), "../../bundle")
			var text string
			for i := range deepReleases {
				v := valuesOf(unit*deepTenants + deepApps + i)
				releases = append(releases, release{v.App, v.Port + place})
				text += fmt.Sprintf(helmRelease, v.App, v.Port+place)
			}
			dir := fmt.Sprint("releases/", unit, "/overlays/", cluster)
			write(dir+"/releases.yaml", text)
			list(dir, "", "releases.yaml")
		}
	}
	config := "clusters:\n"
	for _, cluster := range deepClusters {
		config += fmt.Sprintf("  %[1]s: {distro: openshift, controller: flux, overlays: ['*/*/overlays/%[1]s']}\n", cluster)
	}
	write("ensemble.yaml", config)
	return releases, errors.Join(errs...)
}

const helmRelease = `---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: %[1]s, namespace: %[1]s}
spec:
  interval: 1h
  chart:
    spec:
      chart: charts/web
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
  values: {port: %[2]d}
`
