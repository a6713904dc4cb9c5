package hosts_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/kustomize"
	"github.com/fluxcd/pkg/sourceignore"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/resmap"
)

// artifact copies what source-controller would archive of a repository.
func artifact(t *testing.T, repository string) string {
	t.Helper()
	dir := t.TempDir()
	patterns, err := sourceignore.LoadIgnorePatterns(repository, nil)
	if err != nil {
		t.Fatal(err)
	}
	ignore := sourceignore.NewDefaultMatcher(nil, nil)
	if len(patterns) > 0 {
		ignore = sourceignore.NewMatcher(append(sourceignore.VCSPatterns(nil), patterns...))
	}
	err = fs.WalkDir(os.DirFS(repository), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !ignore.Match(strings.Split(file, "/"), false) {
			shell{T: t, dir: dir}.write(file, readFile(t, repository, file))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// fluxBuild does what kustomize-controller does with the example Kustomization.
func fluxBuild(t *testing.T, root, path string) resmap.ResMap {
	t.Helper()
	example := parse[unstructured.Unstructured](t, readFile(t, project, "integrations/flux/flux-kustomization.yaml"))
	dir := filepath.Join(root, path)
	if _, err := kustomize.NewGenerator(root, example).WriteFile(dir); err != nil {
		t.Fatal(err)
	}
	built, err := kustomize.SecureBuild(root, dir, false)
	if err != nil {
		t.Fatal(err)
	}
	return built
}

func documents(stream string) []string {
	return slices.Sorted(strings.SplitSeq(strings.TrimSuffix(stream, "\n"), "\n---\n"))
}

// checkFluxReads compares Flux's reading of an overlay's output with our build.
func checkFluxReads(s shell, overlay string) (objects int) {
	s.Helper()
	built := fluxBuild(s.T, artifact(s.T, s.dir), "rendered/"+overlay)
	got, err := built.AsYaml()
	if err != nil {
		s.Fatal(err)
	}
	if diff := cmp.Diff(documents(s.run(`ensemblectl render --stdout `+overlay).stdout), documents(string(got))); diff != "" {
		s.Errorf("%s (-ours +Flux's):\n%s", overlay, diff)
	}
	return built.Size()
}

func TestFluxReadsTheCommittedTrees(t *testing.T) {
	for _, distro := range []string{"minikube", "openshift", "openstack"} {
		checkFluxReads(shell{t, project, baseEnv}, "overlays/"+distro)
	}
}

func TestFluxReadsOddNamesAndValues(t *testing.T) {
	names := []string{
		"kustomization", "Kustomization", "kustomization.yaml", "cloudbuild", "codeship-steps", ".sops", ".flux", ".git", ".github",
		"logo.png", "site.tar.gz", "a.zip", "Chart", "con", "system:controller:x", "a b", "a-b", "a_b", "A-B", "a.b", "-", "#x", "*", "a: b",
		"a\\b", "é", "名前", "https://example.com", strings.Repeat("n", 253), strings.Repeat("n", 252) + "m",
	}
	var manifests []string
	for _, name := range names {
		manifests = append(manifests, fmt.Sprintf("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %q}}", name))
	}
	manifests = append(manifests,
		`{apiVersion: v1, kind: Namespace, metadata: {name: a}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: a, name: b-c}, data: {a: "no", b: "0755", c: "=", d: "x\n---\ny\n", e: "1e3", f: "~"}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: a-b, name: c}, data: {kept: "last\n\n"}}`,
		`{apiVersion: one.example.com/v1, kind: Thing, metadata: {name: x}, spec: {big: 9007199254740993}}`,
		`{apiVersion: two.example.com/v1, kind: Thing, metadata: {name: x}}`,
		`{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: kustomization}}`,
	)
	s := newShell(t)
	s.write("apps/odd/kustomization.yaml", "resources: [objects.yaml]\n")
	s.write("apps/odd/objects.yaml", "# Odd names.\n"+strings.Join(manifests, "\n---\n"))
	s.run(`echo 'rules: {invalid-object: "off"}' >> ensemble.yaml;` + render) // no server takes all of these names
	s.write("rendered/apps/odd/README.md", "Not a manifest.\n")
	if got := checkFluxReads(s, "apps/odd"); got != len(manifests) {
		t.Errorf("Flux read %d objects of %d", got, len(manifests))
	}
}

func TestFluxPluginNamesItself(t *testing.T) {
	s := newShell(t).with("FLUXCD_PLUGINS=" + filepath.Join(t.TempDir(), "plugins"))
	s.run(example(t, "flux.md", "ln -s"))
	const plugin = `"$FLUXCD_PLUGINS/flux-ensemble" `
	for _, args := range []string{"--help", "render --help", "help lint"} {
		if got := s.run(plugin+args, "flux ensemble "); strings.Contains(got.stdout, "ensemblectl ") {
			t.Errorf("%s names the other program:\n%s", args, got.stdout)
		}
	}
	s.run(plugin+`__complete re`, "render\t")
	s.run(plugin+`__complete lint --format ""`, "sarif\n")
	s.exits(1, plugin+`render --check`, "\n  flux ensemble render\n")
	s.run(plugin + `render`)
}
