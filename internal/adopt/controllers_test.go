package adopt_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/internal/adopt"
	"github.com/ensemblectl/ensemblectl/internal/config"
)

const (
	ownURL    = "https://git.example.org/acme/fleet.git"
	inCluster = "server: 'https://kubernetes.default.svc', namespace: shop"
)

func flux(path string) string {
	return fmt.Sprintf("{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: %s, namespace: flux-system}, "+
		"spec: {path: ./%s, sourceRef: {kind: GitRepository, name: flux-system}}}\n---\n", strings.ReplaceAll(path, "/", "-"), path)
}

func argo(url, path, destination string) string {
	return fmt.Sprintf("{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s, namespace: argocd}, "+
		"spec: {project: default, source: {repoURL: %q, path: %s}, destination: {%s}}}\n---\n", strings.ReplaceAll(path, "/", "-"), url, path, destination)
}

func TestStartsFromControllers(t *testing.T) {
	for name, test := range map[string]struct {
		files repository
		want  []string
	}{
		"Flux's cluster directories, and no cluster for what they leave out": {
			repository{}.app("apps/a", "prod", "big").plain("extra/x", "extra/y").
				with("clusters/eu/apps.yaml", flux("apps/a/overlays/prod")+flux("extra")).with("clusters/us/apps.yaml", flux("apps/a/base")),
			[]string{"eu openshift flux: ^clusters/eu", "us openshift flux: ^clusters/us"},
		},
		"only the top of a tree of owners": {
			repository{}.plain("k8s/apps/ns/shop/app", "k8s/apps/ns/old/app").holding("k8s/apps/ns", flux("k8s/apps/ns/shop/app")).
				with("k8s/apps/ns/old/ks.yaml", flux("k8s/apps/ns/old/app")).with("k8s/flux/ks.yaml", flux("k8s/apps")),
			[]string{"main openshift flux: ^k8s/flux"},
		},
		"the directory through which Flux deploys itself": {
			repository{}.plain("apps").holding("home/flux-system", flux("home")).with("home/more/apps.yaml", flux("apps")),
			[]string{"main openshift flux: ^home"},
		},
		"not that directory, if it has a remote resource": {
			repository{}.holding("home/flux-system", flux("home")).with("home/crds/kustomization.yaml", "resources: ['https://files.example.org/crds.yaml']\n"),
			[]string{"main openshift flux: ^home/flux-system"},
		},
		"Flux's own directory, and not its remote installer": {
			repository{}.plain("apps").with("k8s/flux/sync.yaml", flux("k8s/flux")+flux("apps")).
				with("k8s/bootstrap/kustomization.yaml", "resources: ['https://git.example.org/flux/flux//install']\n"),
			[]string{"main openshift flux: ^k8s/flux"},
		},
		"an app that deploys itself displaces no other entry point": {
			repository{}.plain("apps/a").with("shop/sync.yaml", flux("shop")).holding("flux-system", flux("apps/a")),
			[]string{"main openshift: ^flux-system ^shop"},
		},
		"an entry point that reads what Git ignores": {
			repository{}.plain("apps/a").with(".gitignore", "*.env\n").with("root/a.yaml", argo(ownURL, "apps/a", inCluster)).with("root/site.env", "A=1\n").
				with("root/kustomization.yaml", "resources: [a.yaml]\nconfigMapGenerator: [{name: site, envs: [site.env]}]\n"),
			[]string{"main openshift argocd: ^root"},
		},
		"a hub and its spokes": {
			repository{}.app("a", "x", "y", "z").holding("root", argo(ownURL, "a/overlays/x", inCluster)+argo(ownURL, "a/overlays/y", "name: edge")+
				argo(ownURL, "a/overlays/z", "server: 'https://api.prod.example.org:6443'")),
			[]string{"edge openshift argocd:", "main openshift argocd: ^root", "prod openshift argocd: =https://api.prod.example.org:6443 =prod"},
		},
		"a file beside others that are no manifests": {
			repository{}.plain("apps/a").with("setup/root.yaml", argo(ownURL, "apps/a", inCluster)).with("setup/values.yaml", "replicas: 2\n"),
			[]string{"main openshift argocd: ^setup/root.yaml"},
		},
		"a stray Application hides no overlay": {
			repository{}.plain("apps/a", "apps/b", "apps/c", "apps/d").with("demo/app.yaml", argo(ownURL, "apps/a", inCluster)),
			[]string{"main openshift argocd: ^demo apps/b apps/c apps/d"},
		},
		"two clusters of one environment, and one with no second": {
			repository{}.plain("apps/a", "apps/b").holding("clusters/prod/base", flux("apps/a")).over("clusters/prod/base", "clusters/prod/blue", "clusters/prod/green").
				holding("clusters/lab/base", flux("apps/b")).over("clusters/lab/base", "clusters/lab/one"),
			[]string{"lab openshift flux: ^clusters/lab/one", "prod-blue openshift flux: ^clusters/prod/blue", "prod-green openshift flux: ^clusters/prod/green"},
		},
		"patches of owners": {
			repository{}.plain("apps/a").with("flux/apps.yaml", flux("apps/a")).
				with("hack/flux.yaml", "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps}, spec: {prune: false}}").
				with("tweaks/argo.yaml", "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: apps}, spec: {project: other}}"),
			[]string{"main openshift flux: ^flux"},
		},
		"owners that no cluster uses": {
			repository{}.plain("apps/a", "apps/b").with("clusters/eu/apps.yaml", flux("apps/a")).holding("spare", flux("apps/b")),
			[]string{"eu openshift flux: ^clusters/eu"},
		},
		"the versions of an app that nothing chose": {
			repository{}.app("a", "v1", "v2", "v3", "v4", "v5").with("root/a.yaml", argo(ownURL, "a/overlays/v5", inCluster)),
			[]string{"main openshift argocd: ^root"},
		},
		"a variant that inherits another's Application": {
			repository{}.holding("a/base", argo(ownURL, "a/overlays/big", inCluster)).app("a", "big", "all"),
			[]string{"big openshift argocd: ^a/overlays/big"},
		},
		"a chart of Applications, and not one of samples": {
			repository{}.plain("apps/a").chart("root", argo(ownURL, "apps/a", inCluster)).chart("lib", argo("https://git.example.org/x/y", "z", inCluster)),
			[]string{"main openshift argocd: ^root"},
		},
		"a chart that has its Applications in a dependency's values": {
			repository{}.chart("argo", "").with("argo/Chart.yaml",
				"{apiVersion: v2, name: argo, version: 1.0.0, dependencies: [{name: argocd-apps, version: 2.0.0, repository: 'https://charts.example.org'}]}"),
			[]string{"main openshift argocd: ^argo"},
		},
		"a generator that knows this repository by another URL": {
			repository{}.plain("k8s/apps/a", "k8s/apps/b").with("root/set.yaml", `{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: all}, spec: {
				generators: [{git: {repoURL: 'http://git.internal/all', directories: [{path: k8s/apps/*}]}}], template: {metadata: {name: '{{path.basename}}'},
				spec: {project: default, source: {repoURL: 'http://git.internal/all', path: '{{path}}'}, destination: {name: in-cluster}}}}}`),
			[]string{"main openshift argocd: ^root"},
		},
		"owners in a kustomization below a plain entry point": {
			repository{}.plain("apps/a", "apps/b").with("site/own.yaml", flux("apps/a")).holding("site/teams", flux("apps/b")),
			[]string{"main openshift flux: ^site"},
		},
		"an entry point that needs Helm": {
			repository{}.app("a", "x", "y").with("bootstrap/overlays/lab/kustomization.yaml", "helmCharts: [{name: apps, repo: 'https://charts.example.org'}]\n"),
			[]string{"lab openshift: ^bootstrap/overlays/lab"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := test.files.mustInit(t, adopt.Options{Distro: "openshift"})
			if diff := cmp.Diff(test.want, declared(t, result)); diff != "" {
				t.Errorf("(-want +got):\n%s\n%s", diff, summary(result))
			}
		})
	}
}

// chart adds a chart of one template, which is given in flow style.
func (r repository) chart(dir, template string) repository {
	block := strings.NewReplacer("{apiVersion:", "apiVersion:", ", kind:", "\nkind:", ", metadata:", "\nmetadata:", ", spec:", "\nspec:", "}\n---", "\n---")
	return r.with(dir+"/Chart.yaml", "{apiVersion: v2, name: it, version: 1.0.0}").with(dir+"/templates/all.yaml", block.Replace(template))
}

func TestChartsAloneGetTheCommandThatChecksOne(t *testing.T) {
	_, err := repository{}.chart("charts/web", "").init(t, adopt.Options{Distro: "kubernetes"})
	if err == nil || !strings.Contains(err.Error(), "lint --distro NAME charts/web`") {
		t.Errorf("got %v", err)
	}
}

func TestSaysIfFluxWouldReadTheNewFile(t *testing.T) {
	for ignored, want := range map[string]bool{"/docs/\n": true, "/ensemble.yaml\n": false} {
		result := repository{}.holding("flux-system", strings.Replace(flux("all"), "./all", "./", 1)).
			with(".sourceignore", ignored).mustInit(t, adopt.Options{Distro: "kubernetes"})
		if got := strings.Contains(summary(result), ".sourceignore: /ensemble.yaml"); got != want {
			t.Errorf("with %q ignored:\n%s", ignored, summary(result))
		}
	}
}

func TestNamesEveryPrefixAtOnce(t *testing.T) {
	result := repository{}.plain("deploy").
		with("apps/a/kustomization.yaml", "resources: ['https://git.example.org/one/db//base', ../b]\n").
		with("apps/b/kustomization.yaml", "helmCharts: [{name: db, repo: 'https://charts.example.org/two'}]\n").
		with("root/apps.yaml", argo(ownURL, "apps/a", inCluster)+argo("https://git.example.org/three/web", "deploy", inCluster)).
		mustInit(t, adopt.Options{Distro: "kubernetes"})
	text := read(t, result, config.File)
	if parsed, _ := config.Parse([]byte(text)); parsed.Helm || len(parsed.Remote) > 0 || !cmp.Equal(parsed.Repository, []string{ownURL}) {
		t.Errorf("something was allowed unasked, or another repository was taken for this one:\n%s", text)
	}
	parsed, err := config.Parse([]byte(strings.NewReplacer(`# - "`, `- "`, "# helm:", "helm:").Replace(text)))
	want := []string{"https://charts.example.org/two", "https://git.example.org/one/db", "https://git.example.org/three/web"}
	if err != nil || !parsed.Helm || !cmp.Equal(parsed.Remote, want) {
		t.Errorf("uncommented, it gives %+v, %v:\n%s", parsed, err, text)
	}
}

func TestOriginIsWrittenWithoutItsToken(t *testing.T) {
	root := repository{}.plain("a").with("root/a.yaml", argo(ownURL, "a", inCluster)).write(t)
	if err := exec.CommandContext(t.Context(), "git", "-C", root, "remote", "add", "origin", "https://me:token@git.example.org/acme/fleet").Run(); err != nil {
		t.Fatal(err)
	}
	result, err := adopt.Init(t.Context(), adopt.Options{Dir: root, Distro: "kubernetes"})
	if err != nil || !cmp.Equal(result.Repository, []string{"https://git.example.org/acme/fleet"}) {
		t.Errorf("got %v, %v", result.Repository, err)
	}
}

func TestTakesTheBranchOfFluxsSource(t *testing.T) {
	const source = "{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: flux-system, namespace: flux-system}, spec: {ref: {branch: live}}}"
	result := repository{}.plain("a").with("clusters/eu/sync.yaml", flux("a")+source).mustInit(t, adopt.Options{Distro: "kubernetes"})
	if parsed, _ := config.Parse([]byte(read(t, result, config.File))); parsed.BranchOf("eu") != "live" {
		t.Errorf("got branch %q", parsed.BranchOf("eu"))
	}
}
