package render

import (
	"os"
	"strings"
	"testing"
)

func TestManagedByLabelNamesKustomizesRelease(t *testing.T) {
	const asks = "\nbuildMetadata: [managedByLabel]"
	f := files{top: "resources: [base]" + asks, "app/base/kustomization.yaml": "resources: [a.yaml]", "app/base/a.yaml": configMap("a")}
	same(t, "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  labels:\n    app.kubernetes.io/managed-by: kustomize-v5.8.2\n  name: a\n", f.output(t, Options{}))

	// Kustomize heeds only the overlay's own buildMetadata.
	f[top], f["app/base/kustomization.yaml"] = "resources: [base]", "resources: [a.yaml]"+asks
	f.matchesKustomize(t, Options{})
}

func TestKustomizeVersionFollowsTheLibrary(t *testing.T) {
	library := map[string]string{"v5.8.2": "v0.21.2"}[kustomizeVersion]
	module, err := os.ReadFile("../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(module), "sigs.k8s.io/kustomize/api "+library+"\n") {
		t.Errorf("go.mod does not require the library of kustomize %s; set kustomizeVersion to the release that uses ours", kustomizeVersion)
	}
}
