package argocd_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/pkg/directory"
	"github.com/ensemblectl/ensemblectl/pkg/helm/inflate"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner/ownertest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

var sources = map[string]string{
	"app/kustomization.yaml": `resources: [web.yaml]
components: [../listed]
namePrefix: old-
images: [{name: web, newName: mirror/web, newTag: "1"}, {name: proxy, newName: mirror/proxy}]
replicas: [{name: web, count: 2}]
commonAnnotations: {kept: "yes", owner: red}
`,
	"app/web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers: [{name: web, image: web}, {name: proxy, image: proxy}, {name: log, image: "registry:5000/log:1"}]
`,
	"listed/kustomization.yaml": "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, configMapGenerator: [{name: listed}]}",
	"extra/kustomization.yaml":  "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, configMapGenerator: [{name: extra}]}",

	"chart/Chart.yaml":    "{apiVersion: v2, name: web, version: 1.0.0}",
	"chart/values.yaml":   "{a: chart, b: chart, c: chart, d: chart, e: chart}",
	"chart/one.yaml":      "{b: one, c: one, d: one, e: one}",
	"chart/crds/crd.yaml": "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.example.com}}",
	"sites/1.yaml":        "{c: first, glob: first}",
	"sites/2.yaml":        "{c: second, glob: second}",
	"sites/motd.txt":      "hello, world",
	"chart/templates/map.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
data:
  values: {{ toJson .Values | squote }}
  cluster: {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "example.com/v1" }}
`,
}

// builds pairs some sources with a part of their output, and with the script that Argo CD would run for them.
var builds = []struct {
	sources, script string
	want            []string
}{{
	sources: `{HERE, path: app, kustomize: {namePrefix: new-, nameSuffix: -a, namespace: blog, replicas: [{name: web, count: "5"}],
		images: ["web=*:2", "proxy:$ARGOCD_APP_NAME", "registry:5000/log=log@sha256:00"]}}`,
	script: `cd app; kustomize edit set nameprefix -- new-; kustomize edit set namesuffix -- -a; kustomize edit set namespace -- blog
		kustomize edit set image 'web=*:2' proxy:web registry:5000/log=log@sha256:00; kustomize edit set replicas web=5; kustomize build`,
	want: []string{"name: new-web-a", "namespace: blog", "replicas: 5", "image: mirror/web:2", "image: proxy:web", "image: log@sha256:00"},
}, {
	sources: `{HERE, path: app, kustomize: {commonLabels: {in: $ARGOCD_APP_NAMESPACE}, commonAnnotations: {owner: $5}, forceCommonAnnotations: true,
		components: [../listed, ../extra, ../gone], ignoreMissingComponents: true}}`,
	script: `cd app; kustomize edit add label in:shop; kustomize edit add annotation --force 'owner:$5'
		kustomize edit add component ../listed ../extra; kustomize build`,
	want: []string{"matchLabels:\n      in: shop", "owner: $5", `kept: "yes"`, "name: old-extra"},
}, {
	sources: `{HERE, path: app, kustomize: {commonLabels: {team: red}, labelWithoutSelector: true, labelIncludeTemplates: true}}`,
	script:  `cd app; kustomize edit add label --without-selector --include-templates team:red; kustomize build`,
	want:    []string{"replicas: 2\n  template:", "      labels:\n        team: red"},
}, {
	sources: `{HERE, ref: top}, {HERE, path: chart, helm: {kubeVersion: 1.29.0, apiVersions: [example.com/v1], ignoreMissingValueFiles: true,
		valueFiles: [one.yaml, $top/sites/2.yaml, "/sites/*.yaml", gone.yaml], values: "{lost: true}", valuesObject: {d: object, e: object},
		parameters: [{name: text, value: "1", forceString: true}, {name: text, value: "2"}, {name: e, value: "x,$ARGOCD_APP_NAME"}, {name: list, value: "{1,2}"}],
		fileParameters: [{name: motd, path: ../sites/motd.txt}]}}`,
	script: `echo '{d: object, e: object}' >inline.yaml
		helm template chart --name-template web --namespace shop --kube-version 1.29.0 --set text=2 --set 'e=x\,web' --set 'list={1,2}' \
		--set-string text=1 --set-file motd=sites/motd.txt --values chart/one.yaml --values sites/2.yaml --values sites/1.yaml --values inline.yaml \
		--api-versions example.com/v1 --include-crds`,
	want: []string{
		`{"a":"chart","b":"one","c":"first","d":"object","e":"x,web","glob":"first","list":[1,2],"motd":"hello,`, `"text":"1"}`,
		"cluster: 29 true", "name: web\n  namespace: shop", "CustomResourceDefinition",
	},
}, {
	sources: `{HERE, path: chart, helm: {releaseName: own, namespace: blog, skipCrds: true, kubeVersion: "1.30", values: "a: text"}}`,
	script:  `echo 'a: text' >inline.yaml; helm template chart --name-template own --namespace blog --kube-version 1.30 --values inline.yaml`,
	want:    []string{`{"a":"text"`, "cluster: 30 false", "name: own\n  namespace: blog"},
}}

func build(t *testing.T, listed string) []manifest.Object {
	t.Helper()
	plan := read(t, ownertest.New(sources), ownCluster+", sources: ["+listed+"]")
	if len(plan.Recipes) != 1 {
		t.Fatalf("the plan is %+v", plan)
	}
	var built *render.Result
	var err error
	if how := plan.Recipes[0]; how.Chart != nil {
		built, err = inflate.Build(t.Context(), ownertest.Files(sources), *how.Chart, render.Options{})
	} else {
		built, err = directory.Build(t.Context(), ownertest.Files(sources), how, render.Options{})
	}
	if err != nil {
		t.Fatal(err)
	}
	return built.Objects
}

func TestSettingsReachTheObjects(t *testing.T) {
	for _, c := range builds {
		got := ""
		for _, object := range build(t, c.sources) {
			text, err := yaml.JSONToYAML(object.JSON)
			if err != nil {
				t.Fatal(err)
			}
			got += string(text)
		}
		for _, want := range c.want {
			if !strings.Contains(got, want) {
				t.Errorf("%s\nlacks %q:\n%s", c.sources, want, got)
			}
		}
	}
}
