package directory_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/pkg/directory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/owner/ownertest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
	"github.com/ensemblectl/ensemblectl/pkg/trace"
)

func argoMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\n"
}

func argoRecipe(chosen recipe.Files) recipe.Recipe {
	return recipe.Recipe{Path: "app", Reader: recipe.ArgoCD, Files: &chosen}
}

func TestArgoCDChoosesFiles(t *testing.T) {
	files := ownertest.Files(map[string]string{
		"app/a.yaml": argoMap("a"), "app/b.yml": argoMap("b"), "app/upper.YAML": argoMap("upper"), "app/text.txt": argoMap("text"),
		"app/c.json":       `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}}`,
		"app/skipped.yaml": "# +argocd:skip-file-rendering\n" + argoMap("skipped"),
		"app/values.yaml":  "replicas: 2\n", "app/broken.yaml": "{{ if }}\n", "app/empty.yaml": "", "app/lib.jsonnet": "{}",
		"app/deep/er/d.yaml": argoMap("d"),
	})
	for want, chosen := range map[string]recipe.Files{
		"a b c":   {},
		"a b c d": {Recurse: true},
		"a d":     {Recurse: true, Include: "*.yaml"},
		"b c":     {Recurse: true, Exclude: "{a.yaml,deep/*}"},
		"text":    {AnyExtension: true, Include: "*.txt"},
		"":        {Include: "[a"},
	} {
		built, err := directory.Build(t.Context(), files, argoRecipe(chosen), render.Options{})
		if err != nil {
			t.Fatalf("%+v: %v", chosen, err)
		}
		var names []string
		for _, object := range built.Objects {
			names = append(names, object.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%+v gives %q, want %q", chosen, got, want)
		}
	}
}

func TestArgoCDRefusesFiles(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.yaml", argoMap("a") + "---\nreplicas: 2\n", "app/a.yaml:5: this document has no kind"},
		{"a.yaml", argoMap("{{ .Name }}"), "app/a.yaml"},
		{"package.json", `{"name": "web"}`, "app/package.json: must hold exactly one object"},
		{"kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n", "`directory` settings turn Kustomize off"},
	} {
		_, err := directory.Build(t.Context(), ownertest.Files(map[string]string{"app/" + c.name: c.text}), argoRecipe(recipe.Files{}), render.Options{})
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%q gives %v, want %q", c.text, err, c.want)
		}
	}
}

// Kustomize would refuse what is repeated, and drop the local object.
func TestArgoCDTakesWhatKustomizeWouldNot(t *testing.T) {
	files := ownertest.Files(map[string]string{
		"app/1.yaml": argoMap("twice") + "data: {from: first}\n",
		"app/2.yaml": "\ufeff# Saved on Windows.\r\n" + strings.ReplaceAll(argoMap("twice")+"data: {from: second}\n", "\n", "\r\n"),
		"app/3.yaml": argoMap("keys") + "data: {key: old, key: new}\n",
		"app/5.yaml": strings.Repeat("---\n{apiVersion: v1, kind: Pod, metadata: {generateName: hook-}}\n", 2),
		"app/4.yaml": argoMap(`local, annotations: {config.kubernetes.io/local-config: "true"}`),
	})
	built, err := directory.Build(t.Context(), files, argoRecipe(recipe.Files{}), render.Options{})
	if err != nil {
		t.Fatal(err)
	}
	stream := string(manifest.Stream(built.Objects))
	if len(built.Objects) != 5 || !strings.Contains(stream, `"from":"second"`) || !strings.Contains(stream, `"key":"new"`) {
		t.Errorf("built:\n%s", stream)
	}
	queries := []trace.Query{{Object: built.Objects[0].ID, Path: owner.Field("data", "from")}, {Object: built.Objects[1].ID}}
	want := []recipe.Place{{Location: manifest.Location{File: "app/2.yaml", Line: 5, Column: 14}}, {Location: manifest.Location{File: "app/3.yaml"}}}
	if diff := cmp.Diff(want, directory.Locate(t.Context(), files, argoRecipe(recipe.Files{}), render.Options{}, queries)); diff != "" {
		t.Error(diff)
	}
}
