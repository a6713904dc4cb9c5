package inflate

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/fetch/fetchtest"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
	"github.com/ensemblectl/ensemblectl/pkg/trace"
)

var podChart = chartAt("web/", "", files{
	"values.yaml": "group: 1000\nuser: 1\nimage: {name: web, tag: old}\nlimits: {}\nname: main\n",
	"templates/pod.yaml": `apiVersion: v1
kind: Pod
metadata: {name: {{ .Values.name }} }
spec:
  user: {{ .Values.user }}
  group: {{ .Values.group }}
  literal: 1000
  patched: {{ .Values.user }}
  image: {{ .Values.image.name }}:{{ .Values.image.tag }}
  resources: {{ toJson .Values.limits }}
  ports: {{ toJson .Values.ports }}
  token: {{ .Values.token }}
  {{- if .Values.privileged }}
  root: 0
  {{- end }}
  {{- if not (.Capabilities.APIVersions.Has "security.openshift.io/v1") }}
  plain: 5
  {{- end }}
`,
})

func pathOf(dotted string) (path manifest.Path) {
	for key := range strings.SplitSeq(dotted, ".") {
		if index, err := strconv.Atoi(key); err == nil {
			path = append(path, manifest.Index(index))
		} else {
			path = append(path, manifest.Key(key))
		}
	}
	return path
}

func describe(place recipe.Place) string {
	where := place.Field.String()
	if place.File != "" {
		where = fmt.Sprintf("%s:%d", place.File, place.Line)
	}
	return strings.Join(strings.Fields(fmt.Sprintln(where, place.Chart.Value, place.Chart.API)), " ")
}

func TestLocate(t *testing.T) {
	root := files{"prod.yaml": "decoy: 1000\nuser: 7\nimage:\n  tag: new\nlimits:\n  cpu: 250m\n"}
	for name, text := range podChart {
		root[name] = text
	}
	r := local(release.Release{
		Values: []release.Values{
			{File: &release.File{Path: "prod.yaml"}},
			{Text: `{"user": 1000, "privileged": true, "debug": true, "ports": [{"port": 80}, {"port": 81}], "name": "pod"}`, Field: pathOf("spec.values")},
			{Format: release.Set, Key: "token", Text: "hunter2", Secret: true, Field: pathOf("spec.valuesFrom.0")},
		},
		PostRenderers: []release.PostRenderer{{
			Kustomization: `{"patches": [{"target": {"kind": "Pod"}, "patch": "- {op: replace, path: /spec/patched, value: 3}"}]}`, Field: pathOf("spec.renderer"),
		}},
	})
	for field, want := range map[string]string{
		"spec.user":             "spec.values.user user",
		"spec.group":            "web/values.yaml:1 group",
		"spec.literal":          "",
		"spec.patched":          "spec.renderer",
		"spec.image":            "prod.yaml:4 image.tag",
		"spec.resources":        "prod.yaml:5 limits",
		"spec.resources.memory": "prod.yaml:5 limits",
		"spec.ports.1.port":     "spec.values.ports[1].port ports[1].port",
		"spec.token":            "spec.valuesFrom[0] token",
		"spec.root":             "spec.values.privileged privileged",
		"metadata.name":         "spec.values.name name",
	} {
		query := trace.Query{Object: manifest.ID{Kind: "Pod", Name: "pod"}, Path: pathOf(field)}
		got := Locate(t.Context(), fetchtest.FS(root), r, render.Options{}, []trace.Query{query})[0]
		if describe(got) != want || got.Chart.Template != "web/templates/pod.yaml" {
			t.Errorf("%s: got %q in %q, want %q", field, describe(got), got.Chart.Template, want)
		}
	}
}

func TestRefine(t *testing.T) {
	root := files{
		"app/kustomization.yaml": "helmGlobals: {chartHome: ..}\nhelmCharts:\n- name: web\n  additionalValuesFiles: [more.yaml]\n  valuesInline:\n    user: 5\n    group: 6\n",
		"app/more.yaml":          "\ngroup: 8\n",
	}
	for name, text := range podChart {
		root[name] = text
	}
	entry := []recipe.Place{{Location: manifest.Location{File: "app/kustomization.yaml", Line: 3, Column: 3}}}
	for field, want := range map[string]string{
		"spec.user":    "app/kustomization.yaml:6 user",
		"spec.group":   "app/more.yaml:2 group",
		"spec.literal": "app/kustomization.yaml:3",
		"spec.plain":   "app/kustomization.yaml:3 security.openshift.io/v1",
	} {
		query := trace.Query{Object: manifest.ID{Kind: "Pod", Namespace: "apps", Name: "prod-main"}, Path: pathOf(field)}
		got := Refine(t.Context(), fetchtest.FS(root), render.Options{}, []trace.Query{query}, entry)[0]
		if describe(got) != want || got.Chart.Template != "web/templates/pod.yaml" {
			t.Errorf("%s: got %q in %q, want %q", field, describe(got), got.Chart.Template, want)
		}
	}
}
