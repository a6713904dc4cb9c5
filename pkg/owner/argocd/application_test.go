package argocd_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd"
	"github.com/ensemblectl/ensemblectl/pkg/owner/ownertest"
)

const ownCluster = "destination: {name: in-cluster, namespace: shop}"

// read takes the fields of a spec, in which HERE stands for this repository.
func read(t *testing.T, sight owner.Sight, fields string) owner.Plan {
	t.Helper()
	fields = strings.ReplaceAll(fields, "HERE", `repoURL: "`+ownertest.URL+`"`)
	text := "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web, namespace: argocd}, spec: {project: team, " + fields + "}}"
	return argocd.Application(ownertest.Object(t, text), sight)
}

// outline gives how each source is built, and then the obstacles.
func outline(plan owner.Plan) string {
	var parts []string
	for _, how := range plan.Recipes {
		switch {
		case how.Chart != nil:
			parts = append(parts, "chart "+how.Chart.Chart.Repo+how.Chart.Chart.Path)
		case how.Files != nil:
			parts = append(parts, "files "+how.Path)
		default:
			parts = append(parts, fmt.Sprintf("%s@%s with %d edits", how.Path, how.Revision, len(how.Edits)))
		}
	}
	if plan.Uncertain {
		parts = append(parts, "uncertain")
	}
	for _, obstacle := range plan.Obstacles {
		parts = append(parts, strings.TrimSpace(fmt.Sprint(obstacle.Kind, " ", obstacle.Path)))
	}
	return strings.Join(parts, "; ")
}

func TestSources(t *testing.T) {
	sight := ownertest.New(map[string]string{
		"plain/a.yaml": "", "jsonnet/a.jsonnet": "", "chart/Chart.yaml": "", "both/Chart.yaml": "", "both/kustomization.yaml": "",
		"pinned/kustomization.yaml":      "commonLabels: {team: red}",
		"pinned/.argocd-source.yaml":     "{path: plain, kustomize: {namePrefix: a-}}",
		"pinned/.argocd-source-web.yaml": "kustomize: {images: [web:2]}",
		"broken/.argocd-source.yaml":     "kustomize: [",
	})
	sight.Root.Folders = map[string]bool{"rendered/app": true}
	for fields, want := range map[string]string{
		"source: {HERE, path: ./plain/}":                                     "plain@ with 0 edits",
		"source: {HERE, path: plain, targetRevision: v2}":                    "plain@v2 with 0 edits",
		"source: {HERE, path: plain, targetRevision: '1.*'}":                 "unseen",
		"source: {HERE, path: chart}":                                        "chart chart",
		"source: {HERE, path: both}":                                         "both@ with 0 edits",
		"source: {HERE, path: both, helm: {releaseName: x}}":                 "chart both",
		"source: {HERE, path: both, directory: {recurse: true}}":             "files both",
		"source: {HERE, path: chart, directory: {recurse: false}}":           "chart chart",
		"source: {HERE, path: plain, helm: {}, kustomize: {}}":               "plain@ with 0 edits",
		"source: {HERE, path: pinned}":                                       "pinned@ with 2 edits",
		"source: {HERE, path: jsonnet}":                                      "jsonnet@ with 0 edits; unseen",
		"source: {HERE, path: both, plugin: {name: ensemblectl}}":            "both@ with 0 edits",
		"source: {HERE, path: both, plugin: {}}":                             "both@ with 0 edits; uncertain; unseen",
		"source: {HERE, path: chart, plugin: {name: vault}}":                 "unseen",
		"source: {HERE, path: rendered/app}":                                 "rendered/app@ with 0 edits",
		"source: {HERE, path: 'apps/${SITE}'}":                               "unseen",
		"source: {repoURL: 'https://git.example.com/other', path: x}":        "unseen",
		"source: {repoURL: r.example.com/c, chart: x, targetRevision: '1'}":  "chart oci://r.example.com/c",
		"sourceHydrator: {drySource: {HERE, path: both}}":                    "both@ with 0 edits",
		"source: {HERE, path: both}, sources: [{HERE, path: plain}]":         "plain@ with 0 edits",
		"sources: [{HERE, ref: a}, {HERE, path: plain}, {HERE, path: gone}]": "plain@ with 0 edits; missing-path spec.sources[2].path",

		"source: {HERE, path: gone, targetRevision: v2}": "missing-path spec.source.path",
		"source: {HERE}":                                                        "build-failed spec.source",
		"source: {HERE, path: /plain}":                                          "build-failed spec.source.path",
		"source: {HERE, path: plain/a.yaml}":                                    "build-failed spec.source.path",
		"source: {HERE, path: plain, targetRevision: 1.2}":                      "build-failed spec",
		"source: {HERE, path: broken}":                                          "build-failed",
		"source: {HERE, path: plain, helm: {releaseName: x}}":                   "build-failed spec.source.helm",
		"source: {HERE, path: rendered/app, kustomize: {namePrefix: a}}":        "build-failed spec.source.kustomize",
		"source: {HERE, path: both, plugin: {}, kustomize: {namePrefix: a}}":    "build-failed spec.source",
		"source: {HERE, path: both, kustomize: {images: [web]}}":                "build-failed spec.source.kustomize.images",
		"source: {HERE, path: pinned, kustomize: {commonLabels: {team: blue}}}": "build-failed spec.source.kustomize.commonLabels.team",
		"source: {HERE, path: chart, helm: {valueFiles: [../../a.yaml]}}":       "build-failed spec.source.helm.valueFiles[0]",
		"source: {HERE, path: chart, helm: {valueFiles: ['secrets://a']}}":      "unseen",
	} {
		if got := outline(read(t, sight, ownCluster+", "+fields)); got != want {
			t.Errorf("%s\n gives %q, want %q", fields, got, want)
		}
	}
}

func TestDestinations(t *testing.T) {
	sight := ownertest.New(map[string]string{"app/a.yaml": ""})
	sight.Declared = append(sight.Declared, ownertest.Cluster("east", "east"), ownertest.Cluster("west", "w1", "https://west:6443"))
	sight.Objects = []owner.Object{ownertest.Object(t, `{apiVersion: v1, kind: Secret, stringData: {server: "https://east"}, data: {name: ZWFzdA==},
		metadata: {name: east, labels: {argocd.argoproj.io/secret-type: cluster}}}`)}
	for destination, want := range map[string]string{
		"name: hub": "hub [hub] [https://kubernetes.default.svc]",
		"server: 'https://kubernetes.default.svc/'": "hub [hub in-cluster] [https://kubernetes.default.svc]",
		"server: 'https://east'":                    "east [east] [https://east]",
		"name: w1":                                  "west [w1] [https://west:6443]",
		"server: 'https://west:6443/'":              "west [w1] [https://west:6443]",
		"name: west":                                " [west] []",
	} {
		plan := read(t, sight, "source: {HERE, path: app}, destination: {"+destination+"}")
		if got := fmt.Sprint(plan.Cluster, " ", plan.Aliases.Names, plan.Aliases.Servers); got != want {
			t.Errorf("%s gives %q, want %q", destination, got, want)
		}
	}
	for fields, want := range map[string]string{
		"source: {HERE, path: app}, destination: {name: north}":                       "unseen",
		"source: {HERE, path: gone}, destination: {name: north}":                      "unseen; missing-path spec.source.path",
		"source: {HERE, path: app}, destination: {name: hub, server: 'https://east'}": "build-failed spec.destination",
	} {
		if got := outline(read(t, sight, fields)); got != want {
			t.Errorf("%s gives %q, want %q", fields, got, want)
		}
	}
	undeclared := read(t, sight, "source: {HERE, path: app}, destination: {name: north}").Obstacles[0]
	if undeclared.Need != (inventory.Need{Destination: "north"}) || !strings.Contains(undeclared.Help, `destinations: ["north"]`) {
		t.Errorf("an undeclared destination gives %+v", undeclared)
	}
}

func TestOnlyWhatIsAppliedIsKept(t *testing.T) {
	var objects []manifest.Object
	for _, fields := range [][2]string{
		{"Job", "name: twice"},
		{"Job", "name: twice, namespace: shop"},
		{"Job", "name: twice, namespace: blog"},
		{"Job", "name: test, annotations: {helm.sh/hook: test}"},
		{"Job", "name: both, annotations: {helm.sh/hook: 'test, post-delete'}"},
		{"Job", "name: skipped, annotations: {helm.sh/hook: pre-install, argocd.argoproj.io/hook: Skip}"},
		{"Job", "name: revived, annotations: {helm.sh/hook: test, argocd.argoproj.io/hook: PostSync}"},
		{"PersistentVolumeClaim", "name: skipped, annotations: {argocd.argoproj.io/hook: Skip}"},
	} {
		objects = append(objects, ownertest.Object(t, "{apiVersion: v1, kind: "+fields[0]+", metadata: {"+fields[1]+"}}").Object)
	}
	plan := read(t, ownertest.New(map[string]string{"app/a.yaml": ""}), ownCluster+", source: {HERE, path: app}")
	if diff := cmp.Diff([]int{1, 2, 4, 6, 7}, plan.Keep(objects)); diff != "" {
		t.Error(diff)
	}
}
