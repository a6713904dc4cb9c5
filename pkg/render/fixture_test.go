package render

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/ensemblectl/ensemblectl/internal/worker/isolate"
	"github.com/ensemblectl/ensemblectl/pkg/fetch/fetchtest"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// files is a root whose overlay is "app". A content of "-> TARGET" makes a link.
type files map[string]string

const (
	top = "app/kustomization.yaml"

	// marker stands for a Secret's value. It reads like prose, so nothing hides it by its looks.
	marker = "swordfish"

	secret     = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {password: " + marker + "}\n"
	deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - {name: a, image: a}
        - {name: b, image: b}
`
	imagePatch = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec: {template: {spec: {containers: [{name: b, image: patched}]}}}
`
)

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

func (f files) fs() fstest.MapFS { return fetchtest.FS(f) }

func (f files) onDisk(tb testing.TB) string {
	tb.Helper()
	dir := filepath.Join(tb.TempDir(), "root")
	if err := os.CopyFS(dir, f.fs()); err != nil {
		tb.Fatal(err)
	}
	return dir
}

func (f files) build(tb testing.TB, opts Options) *Result {
	tb.Helper()
	opts.Isolate = isolate.Run
	result, err := Build(tb.Context(), f.fs(), "app", opts)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func (f files) output(tb testing.TB, opts Options) string {
	tb.Helper()
	return string(manifest.Stream(f.build(tb, opts).Objects))
}

// fails checks the error for each wanted text, and for what no error may show.
func (f files) fails(t *testing.T, opts Options, want ...string) {
	t.Helper()
	opts.Isolate = isolate.Run
	_, err := Build(t.Context(), f.fs(), "app", opts)
	if err == nil {
		t.Fatalf("the build passed, want %q", want)
	}
	t.Log(err)
	for _, text := range want {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("the error lacks %q", text)
		}
	}
	for _, text := range []string{marker, "c3dvcmRmaXNo", rootMount + "/", "ensemblectl-", "accumulat", "goroutine"} {
		if strings.Contains(err.Error(), text) {
			t.Errorf("the error shows %q", text)
		}
	}
}

// unguarded builds as the kustomize command does, with none of this package.
func unguarded(tb testing.TB, root string) string {
	tb.Helper()
	useFullSchema()
	options := krusty.MakeDefaultOptions()
	options.Reorder, options.LoadRestrictions = krusty.ReorderOptionUnspecified, types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), filepath.Join(root, "app"))
	if err != nil {
		tb.Fatal(err)
	}
	text, err := built.AsYaml()
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

func (f files) matchesKustomize(t *testing.T, opts Options) {
	t.Helper()
	same(t, unguarded(t, f.onDisk(t)), f.output(t, opts))
}

func same(t *testing.T, want, got string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
