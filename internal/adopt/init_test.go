package adopt_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/internal/adopt"
	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

func TestSaysWhatItLeftOut(t *testing.T) {
	result := repository{}.app("a", "minikube", "dev").over("a/overlays/dev", "a/overlays/prod").
		plain("rendered/x", ".cache/x", "vendor/x", "scratch", "module/x").
		with(".gitignore", "scratch/\n*.env\n").
		with(".sourceignore", "/*\n!/a/\n").
		with("module/.git", "gitdir: ../.git/modules/module\n").
		with("part/kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n").
		with("fetches/kustomization.yaml", "resources: ['https://git.example.org/acme/db//base?ref=v1']\n").
		with("chart/kustomization.yaml", "helmCharts: [{name: db}]\n").
		with("broken/kustomization.yaml", "resources: [\n").
		with("empty/kustomization.yaml", "resources: []\n").
		with("private/kustomization.yaml", "configMapGenerator: [{name: a, envs: [a.env]}]\n").with("private/a.env", "A=1\n").
		mustInit(t, adopt.Options{})

	want := map[string]string{
		"a/overlays/prod": "run init with --distro", "fetches": "remote", "chart": "Helm",
		"broken": "cannot be rendered", "empty": "cannot be rendered", "private": "cannot be rendered",
		"a/overlays/dev": "also deploy", "a/base": "bases", "part": "components",
		"rendered": "output", ".cache": "hidden", "scratch": "ignored", "vendor": "vendored", "module": "another repository",
	}
	for _, omission := range result.Omitted {
		if reason, ok := want[omission.Dir]; !ok || !strings.Contains(omission.Reason.String(), reason) {
			t.Errorf("%s: left out as %q, want %q", omission.Dir, omission.Reason, reason)
		}
		delete(want, omission.Dir)
	}
	if len(want) > 0 {
		t.Errorf("not listed: %v", want)
	}
	for _, part := range []string{
		`remote: ["https://git.example.org/acme/`, "helm: true", "private/a.env, which Git ignores", ".sourceignore: !/rendered/", "Next: ensemblectl lint",
	} {
		if !strings.Contains(summary(result), part) {
			t.Errorf("the summary lacks %q:\n%s", part, summary(result))
		}
	}
	if diff := cmp.Diff([]string{"minikube minikube: a/overlays/minikube"}, declared(t, result)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if parsed, _ := config.Parse([]byte(read(t, result, config.File))); parsed.Helm || parsed.Remote != nil {
		t.Error("remote or helm was turned on unasked")
	}
}

func TestRefusals(t *testing.T) {
	for name, test := range map[string]struct {
		files repository
		opts  adopt.Options
		want  string
	}{
		"no distro":       {repository{}.app("a", "prod", "openshift-4"), adopt.Options{}, "pass --distro with one of: kubernetes, "},
		"unknown distro":  {repository{}.plain("a"), adopt.Options{Distro: "openshit"}, `did you mean "openshift"?`},
		"no overlay":      {repository{"pod.yaml": ""}, adopt.Options{Distro: "minikube"}, "lint --distro NAME PATH"},
		"nothing builds":  {repository{"kustomization.yaml": "resources: [gone]"}, adopt.Options{Distro: "minikube"}, "no overlay that builds"},
		"a stray cluster": {repository{}.plain("a"), adopt.Options{Distro: "minikube", Cluster: "a"}, "pass --from too"},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := test.files.init(t, test.opts)
			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got error %v, want %q", err, test.want)
			}
			if _, err := os.Lstat(filepath.Join(result.Root, config.File)); err == nil {
				t.Error("the file was written")
			}
		})
	}
}

func TestNeverOverwrites(t *testing.T) {
	for _, name := range []string{config.File, "a/" + config.File, adopt.ContextFile} {
		t.Run(name, func(t *testing.T) {
			root := repository{name: "# mine\n"}.plain("a").write(t)
			result, err := adopt.Init(t.Context(), adopt.Options{Dir: filepath.Join(root, "a"), Dump: dump(t, openshiftDump)})
			if err == nil || !strings.Contains(err.Error(), "never overwrites") {
				t.Errorf("got error %v", err)
			}
			made, _ := filepath.Glob(filepath.Join(root, "ensemble*"))
			if read(t, result, name) != "# mine\n" || len(made) != 1-strings.Count(name, "/") {
				t.Errorf("the file changed, or others were made: %v", made)
			}
		})
	}
}

func TestAvoidsAnOutputThatIsTaken(t *testing.T) {
	for name, test := range map[string]struct {
		files repository
		want  string
	}{
		"another tool's output": {repository{"rendered/a/all.yaml": "kind: List\n"}, "ensemble-rendered"},
		"ignored":               {repository{".gitignore": "/rendered\n"}, "ensemble-rendered"},
		"files out of the way":  {repository{"rendered/b/all.yaml": "kind: List\n"}, "rendered"},
	} {
		t.Run(name, func(t *testing.T) {
			result := test.files.plain("a").mustInit(t, adopt.Options{Distro: "minikube"})
			if parsed, _ := config.Parse([]byte(read(t, result, config.File))); parsed.Output != test.want {
				t.Errorf("got output %q, want %q", parsed.Output, test.want)
			}
		})
	}
}

func TestKeepsWhatTheUserAllowed(t *testing.T) {
	allow := render.Options{Remote: []string{"https://git.example.org/acme/"}, Helm: true}
	result := repository{"b/kustomization.yaml": "resources: ['https://git.example.org/other/db//base']\n"}.plain("a").
		mustInit(t, adopt.Options{Distro: "minikube", Allow: allow})
	parsed, _ := config.Parse([]byte(read(t, result, config.File)))
	if diff := cmp.Diff(allow, render.Options{Remote: parsed.Remote, Helm: parsed.Helm}); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if want := `remote: ["https://git.example.org/acme/", "https://git.example.org/other/`; !strings.Contains(summary(result), want) {
		t.Errorf("the summary lacks %s:\n%s", want, summary(result))
	}
}
