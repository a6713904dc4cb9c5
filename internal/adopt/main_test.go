package adopt_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/internal/adopt"
	"github.com/ensemblectl/ensemblectl/internal/worker"
)

func TestMain(m *testing.M) {
	worker.ServeIfChild()
	m.Run()
}

// A repository is a set of files by name.
type repository map[string]string

// plain adds a kustomization of one ConfigMap for each directory.
func (r repository) plain(dirs ...string) repository {
	for _, dir := range dirs {
		r.holding(dir, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}}", len(r)))
	}
	return r
}

// holding adds a kustomization of these objects.
func (r repository) holding(dir string, objects ...string) repository {
	r[dir+"/kustomization.yaml"] = "resources: [objects.yaml]\n"
	r[dir+"/objects.yaml"] = strings.Join(objects, "\n---\n")
	return r
}

// over adds overlays of a base, and the base if it is new.
func (r repository) over(base string, dirs ...string) repository {
	if r[base+"/kustomization.yaml"] == "" {
		r.plain(base)
	}
	for _, dir := range dirs {
		relative, _ := filepath.Rel(dir, base)
		r[dir+"/kustomization.yaml"] = fmt.Sprintf("resources: [%q]\n", filepath.ToSlash(relative))
	}
	return r
}

// app adds dir/base, and overlays of it under dir/overlays.
func (r repository) app(dir string, overlays ...string) repository {
	for _, overlay := range overlays {
		r.over(dir+"/base", dir+"/overlays/"+overlay)
	}
	return r
}

func (r repository) with(name, text string) repository {
	r[name] = text
	return r
}

// write puts the files into a new Git repository.
func (r repository) write(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range r {
		file := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if out, err := exec.CommandContext(t.Context(), "git", "init", "--quiet", root).CombinedOutput(); err != nil {
		t.Fatalf("git init: %v: %s", err, out)
	}
	return root
}

func (r repository) init(t *testing.T, opts adopt.Options) (*adopt.Result, error) {
	t.Helper()
	opts.Dir = r.write(t)
	return adopt.Init(t.Context(), opts)
}

func (r repository) mustInit(t *testing.T, opts adopt.Options) *adopt.Result {
	t.Helper()
	result, err := r.init(t, opts)
	if err != nil {
		t.Fatalf("%v\n%s", err, summary(result))
	}
	return result
}

func summary(result *adopt.Result) string {
	return strings.Join(result.Summary("ensemblectl"), "\n")
}

func read(t *testing.T, result *adopt.Result, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(result.Root, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
