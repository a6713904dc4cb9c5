//go:build integration

package argocd_test

import (
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner/ownertest"
)

// This needs kustomize and helm on PATH.
func TestObjectsAreThoseOfArgoCDsCommands(t *testing.T) {
	sorted := func(objects []manifest.Object) (texts []string) {
		for _, object := range objects {
			texts = append(texts, string(object.JSON))
		}
		slices.Sort(texts)
		return texts
	}
	for _, c := range builds {
		command := exec.CommandContext(t.Context(), "sh", "-ec", c.script)
		command.Dir = t.TempDir()
		if err := os.CopyFS(command.Dir, ownertest.Files(sources)); err != nil {
			t.Fatal(err)
		}
		out, err := command.Output()
		if err != nil {
			t.Fatalf("%s: %v", c.script, err)
		}
		want, err := manifest.Read("output", out)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(sorted(want), sorted(build(t, c.sources))); diff != "" {
			t.Errorf("%s\n%s", c.sources, diff)
		}
	}
}
