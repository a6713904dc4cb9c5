package argocd_test

import (
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/directory"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd"
	"github.com/ensemblectl/ensemblectl/pkg/owner/ownertest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

func TestSettingsDecideABuild(t *testing.T) {
	const refused, unknown = inventory.BuildFailed, inventory.UnknownSettings
	configMap := func(name, data string) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + ", namespace: argocd}, data: {" + data + "}}"
	}
	operator := func(spec string) string {
		return "{apiVersion: argoproj.io/v1beta1, kind: ArgoCD, metadata: {name: main, namespace: argocd}, spec: {" + spec + "}}"
	}
	server := func(containers string) string {
		return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: argocd-repo-server, namespace: argocd}, spec: {template: {spec: {containers: [" + containers + "]}}}}"
	}
	plain, params := configMap("argocd-cm", ""), configMap(argocd.ParamsName, "")
	outside, chart, large := render.Demands{Outside: "a reads b"}, render.Demands{Inflates: "a"}, render.Demands{Bytes: 10_000_001}
	for name, test := range map[string]struct {
		demands render.Demands
		tool    string
		objects []string
		want    inventory.ObstacleKind
	}{
		"nothing special":         {render.Demands{Bytes: 10_000_000}, "", []string{plain, params}, ""},
		"outside, out of sight":   {outside, "", []string{params}, unknown},
		"another Argo CD":         {outside, "", []string{strings.Replace(plain, "namespace: argocd", "namespace: other", 1)}, unknown},
		"outside":                 {outside, "", []string{plain}, refused},
		"outside, by operator":    {outside, "", []string{operator("kustomizeBuildOptions: --enable-helm")}, refused},
		"allowed":                 {outside, "", []string{configMap("argocd-cm", "kustomize.buildOptions: --load-restrictor=LoadRestrictionsNone")}, ""},
		"allowed by extraConfig":  {outside, "", []string{plain, operator("extraConfig: {kustomize.buildOptions: --load_restrictor none}")}, ""},
		"options in a variable":   {outside, "", []string{configMap("argocd-cm", `kustomize.buildOptions: "${OPTIONS}"`)}, unknown},
		"encrypted options":       {outside, "", []string{configMap("argocd-cm", `kustomize.buildOptions: "ENC[AES256_GCM,data:a]"`)}, unknown},
		"only a part":             {outside, "", []string{strings.Replace(plain, "argocd}", "argocd, annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}}", 1)}, unknown},
		"a plugin may take it":    {outside, "", []string{plain, server("{name: server}, {name: plugin}")}, unknown},
		"but not if it is named":  {outside, "kustomize: {namePrefix: a}", []string{operator("repo: {sidecarContainers: [{name: plugin}]}")}, refused},
		"a plugin takes it":       {outside, "plugin: {name: ensemblectl}", []string{plain}, ""},
		"chart":                   {chart, "", []string{plain}, refused},
		"chart, allowed":          {chart, "", []string{operator("kustomizeBuildOptions: --enable-helm")}, ""},
		"version":                 {render.Demands{}, "kustomize: {version: v4}", []string{plain}, refused},
		"version with options":    {chart, "kustomize: {version: v4}", []string{configMap("argocd-cm", "kustomize.path.v4: /k, kustomize.buildOptions.v4: --enable-helm")}, ""},
		"large, out of sight":     {large, "", []string{plain}, unknown},
		"large":                   {large, "", []string{params}, refused},
		"no limit":                {large, "", []string{configMap(argocd.ParamsName, argocd.LimitKey+`: "0"`)}, ""},
		"raised by a flag":        {large, "", []string{params, server("{args: [--max-combined-directory-manifests-size, 20M]}")}, ""},
		"raised for the operator": {large, "", []string{operator("repo: {env: [{name: ARGOCD_REPO_SERVER_MAX_COMBINED_DIRECTORY_MANIFESTS_SIZE, value: 20M}]}")}, ""},
	} {
		sight := ownertest.New(map[string]string{"app/kustomization.yaml": "resources: []"})
		for _, text := range test.objects {
			sight.Objects = append(sight.Objects, ownertest.Object(t, text))
		}
		app := ownertest.Object(t, "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web, namespace: argocd}, "+
			"spec: {destination: {name: in-cluster}, source: {repoURL: '"+ownertest.URL+"', path: app, "+test.tool+"}}}")
		var got inventory.ObstacleKind
		for _, obstacle := range argocd.Application(app, sight).Vet(0, owner.Built{Demands: test.demands}) {
			got += obstacle.Kind
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestDemands(t *testing.T) {
	const object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n"
	for name, test := range map[string]struct {
		files map[string]string
		want  render.Demands
	}{
		"a base and a subdirectory": {map[string]string{
			"app/kustomization.yaml": "resources: [../base]", "base/kustomization.yaml": "resources: [sub/a.yaml]", "base/sub/a.yaml": object,
		}, render.Demands{}},
		"a base's own read": {map[string]string{
			"app/kustomization.yaml": "resources: [base]", "app/base/kustomization.yaml": "resources: [../a.yaml]", "app/a.yaml": object,
		}, render.Demands{Outside: "app/base/kustomization.yaml reads app/a.yaml"}},
		"a generator's file": {map[string]string{
			"app/kustomization.yaml": "configMapGenerator: [{name: a, files: [../app2/a]}]", "app2/a": "text",
		}, render.Demands{Outside: "app/kustomization.yaml reads app2/a"}},
		"the files that count": {map[string]string{
			"app/a.yaml": object, "app/values.yaml": "a: 1\n", "app/skipped.yaml": "# " + directory.ArgoSkipMarker, "app/a.jsonnet": "{}", "app/a.txt": "text",
		}, render.Demands{Bytes: int64(len(object + "a: 1\n"))}},
	} {
		app := ownertest.Object(t, "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web}, "+
			"spec: {destination: {name: in-cluster}, source: {repoURL: '"+ownertest.URL+"', path: app}}}")
		how := argocd.Application(app, ownertest.New(test.files)).Recipes[0]
		built, err := directory.Build(t.Context(), ownertest.Files(test.files), how, render.Options{})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if built.Demands != test.want {
			t.Errorf("%s: got %+v, want %+v", name, built.Demands, test.want)
		}
	}
}
