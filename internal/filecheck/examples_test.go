package filecheck_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/ensemblectl/ensemblectl/internal/filecheck"
	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/worker"
)

func TestMain(m *testing.M) {
	worker.ServeIfChild()
	os.Exit(m.Run())
}

// TestExamples lints each rule's examples as the first commit of a repository.
// Unless one has an ensemble.yaml, it deploys the overlay app.
func TestExamples(t *testing.T) {
	for _, rule := range filecheck.Rules() {
		for _, name := range []string{"bad", "good"} {
			t.Run(rule.ID+"/"+name, func(t *testing.T) {
				archive, err := txtar.ParseFile(filepath.Join("rules", rule.ID, name+".txtar"))
				if err != nil {
					t.Fatal(err)
				}
				dir, want := t.TempDir(), ""
				settings := txtar.File{Name: "ensemble.yaml", Data: []byte("clusters: {prod: {distro: kubernetes, overlays: [app]}}\n")}
				for _, file := range append([]txtar.File{settings}, archive.Files...) {
					path := filepath.Join(dir, file.Name)
					if file.Name == "want" {
						want = string(file.Data)
					} else if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, file.Data, 0o600) != nil {
						t.Fatal("cannot write", path)
					}
				}
				if out, err := exec.CommandContext(t.Context(), "git", "init", "-q", dir).CombinedOutput(); err != nil {
					t.Fatalf("%v: %s", err, out)
				}
				result, err := gate.Lint(t.Context(), gate.Options{Dir: dir, NoCache: true})
				if err != nil {
					t.Fatal(err)
				}
				var got strings.Builder
				for _, f := range result.Findings {
					if f.Rule == rule.ID {
						fmt.Fprintf(&got, "%s %s %s:%d\n", f.Level, f.Rule, f.Location.File, f.Location.Line)
					}
				}
				if got.String() != want || (want == "") != (name == "good") {
					t.Errorf("got:\n%swant:\n%s", &got, want)
				}
			})
		}
	}
}
