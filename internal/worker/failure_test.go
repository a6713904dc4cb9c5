package worker

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/fetch/fetchtest"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

func TestErrorsKeepTheirTypes(t *testing.T) {
	server, root := fetchtest.Serve(t, nil), t.TempDir()
	const plugin = `transformers: ["{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: a}}"]`
	tests := map[string]struct {
		kustomization string
		want          []error
	}{
		"broken": {"resources: [gone.yaml]", nil},
		"remote": {
			"resources: ['" + strings.Replace(server.URL, "://", "://user:token@", 1) + "/other/a.yaml']",
			[]error{&fetch.NotAllowedError{URL: server.URL + "/other/a.yaml", Prefix: server.URL + "/other"}},
		},
		"failed":  {"resources: [" + server.URL + "/acme/a.yaml]", []error{&fetch.Error{URL: server.URL + "/acme/a.yaml", Cause: "status 404"}}},
		"no-git":  {"resources: [" + server.URL + "/acme/a.git]", []error{&fetch.MissingProgramError{Name: "git", Needs: "a remote repository", Advice: "install it"}}},
		"helm":    {"helmCharts: [{name: web}]", []error{&render.HelmNotAllowedError{Chart: "web"}}},
		"no-name": {"helmCharts: [{}]", []error{&render.HelmNotAllowedError{}}},
		"plugin":  {plugin, []error{&render.PluginError{Kind: "ksops"}}},
	}
	files := map[string]string{}
	for dir, test := range tests {
		files[dir+"/kustomization.yaml"] = test.kustomization
	}
	if err := os.CopyFS(root, fetchtest.FS(files)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", "")
	pool := NewPool(source.Spec{Root: root})
	defer pool.Close()
	for dir, test := range tests {
		_, err := pool.Build(t.Context(), "", recipe.Overlay(dir), render.Options{Remote: []string{server.URL + "/acme"}})
		sent, ok := errors.AsType[*failure](err)
		if !ok {
			t.Fatalf("%s: got %v", dir, err)
		}
		place := &manifest.Error{File: dir + "/kustomization.yaml", Line: 1}
		place.Cause = strings.TrimPrefix(err.Error(), place.Error())
		if diff := cmp.Diff(append([]error{place}, test.want...), sent.Unwrap()); diff != "" {
			t.Errorf("%s: %s", dir, diff)
		}
	}
}

func TestKustomizeIsIsolated(t *testing.T) {
	server, root := fetchtest.Serve(t, nil), t.TempDir()
	if err := os.CopyFS(root, fetchtest.FS(map[string]string{
		"exits/kustomization.yaml":   "{resources: [a.yaml], configMapGenerator: [{name: a, behavior: merge, literals: [b=c]}]}",
		"exits/a.yaml":               "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {'': a}}",
		"fetches/kustomization.yaml": "generators: [g]",
		"fetches/g/kustomization.yaml": "{resources: [g.yaml], patches: [{target: {name: a}, patch: '- {op: add, path: /files, value: [\"" +
			server.URL + "/a\"]}'}]}",
		"fetches/g/g.yaml": "{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: a}}",
	})); err != nil {
		t.Fatal(err)
	}
	pool := NewPool(source.Spec{Root: root})
	defer pool.Close()
	for dir, want := range map[string]string{"exits": "Kustomize crashes", "fetches": "changed by a patch"} {
		if _, err := pool.Build(t.Context(), "", recipe.Overlay(dir), render.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", dir, err, want)
		}
	}
	if got := server.Requests.Load(); got != 0 {
		t.Errorf("the server got %d requests", got)
	}
}
