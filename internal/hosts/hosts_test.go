package hosts_test

import (
	"os"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fluxcd/pkg/sourceignore"

	"github.com/ensemblectl/ensemblectl/internal/hosts"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

func read(t *testing.T, text string) []manifest.Object {
	t.Helper()
	objects, err := manifest.Read("objects", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func check(summary hosts.Summary, controller string, others []manifest.Object) error {
	cluster := hosts.Cluster{Controller: controller, Objects: func() ([]manifest.Object, error) { return others, nil }}
	return hosts.Check(hosts.Folder{Overlay: "app", Dir: "rendered/app", Summary: summary}, cluster, hosts.NewSourceIgnore(fstest.MapFS{}, ""))
}

func wantRefusal(t *testing.T, name string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %q", name, err, want)
	}
}

func TestArgoSizeLimit(t *testing.T) {
	for name, test := range map[string]struct {
		bytes                     int
		controller, setting, want string
	}{
		"at the limit":       {10_000_000, hosts.ArgoCD, "", ""},
		"above it":           {10_000_001, hosts.ArgoCD, "", "is 10000001 bytes, and Argo CD refuses a directory of more than 10000000"},
		"no controller":      {10_000_001, "", "", "Argo CD refuses"},
		"Flux":               {10_000_001, hosts.Flux, "", ""},
		"raised":             {10_000_001, hosts.ArgoCD, "10Mi", ""},
		"raised too little":  {11_000_001, hosts.ArgoCD, "11M", "more than 11000000"},
		"switched off":       {10_000_001, hosts.ArgoCD, "0", ""},
		"set to no quantity": {10_000_001, hosts.ArgoCD, "50MB", "more than 10000000"},
	} {
		var settings []manifest.Object
		if test.setting != "" {
			settings = read(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cmd-params-cm},
				data: {reposerver.max.combined.directory.manifests.size: "`+test.setting+`"}}`)
		}
		summary := hosts.Summarize([]manifest.Object{{YAML: make([]byte, test.bytes-2*len(tree.Header))}, {}})
		wantRefusal(t, name, check(summary, test.controller, settings), test.want)
	}
}

func TestHelmHooksUnderFlux(t *testing.T) {
	for annotations, want := range map[string]string{
		`helm.sh/hook: test`:                       "Job a (test)",
		`helm.sh/hook: test-success`:               "Job a (test-success)",
		`helm.sh/hook: " Pre-Delete, post-delete"`: "Job a (pre-delete)",
		`helm.sh/hook: post-rollback`:              "Job a (post-rollback)",
		`helm.sh/hook: "pre-delete,pre-install"`:   "",
		`helm.sh/hook: post-upgrade`:               "",
		`helm.sh/hook: crd-install`:                "",
		`note: helm.sh/hook`:                       "",

		`helm.sh/hook: test, kustomize.toolkit.fluxcd.io/ssa: Ignore`: "",
	} {
		summary := hosts.Summarize(read(t, "{apiVersion: batch/v1, kind: Job, metadata: {name: a, annotations: {"+annotations+"}}}"))
		wantRefusal(t, annotations, check(summary, hosts.Flux, nil), want)
		wantRefusal(t, annotations, check(summary, "", nil), want)
		wantRefusal(t, annotations, check(summary, hosts.ArgoCD, nil), "")
	}
}

// Flux's own loader and matcher, run on a disk, judge each case too.
func TestSourceIgnore(t *testing.T) {
	const file = "deploy/rendered/app/configmap.yaml"
	for name, test := range map[string]struct{ top, root, want string }{
		"nothing":                   {},
		"an allow-list at the top":  {top: "/*\n!/clusters/\n", want: "by /* in the repository's .sourceignore"},
		"one that allows the root":  {top: "/*\n!/deploy/\n"},
		"anchored at the top":       {top: "/rendered/\n"},
		"anchored at the root":      {root: "/rendered/\n", want: "by /rendered/ in the repository's deploy/.sourceignore"},
		"the root outranks the top": {top: "*.yaml\n", root: "!rendered/\n"},
		"CRLF and comments":         {top: "# none\r\n\r\nconfigmap*\r\n", want: "by configmap* in"},
		"braces are plain text":     {top: "*.{yaml,yml}\n"},
		"a prefix and two stars":    {top: "deploy/**/app\n", want: "by deploy/**/app in"},
	} {
		files := fstest.MapFS{".sourceignore": {Data: []byte(test.top)}, "deploy/.sourceignore": {Data: []byte(test.root)}}
		err := hosts.NewSourceIgnore(files, "deploy/").Check("rendered/app", []tree.File{{Name: path.Base(file)}})
		wantRefusal(t, name, err, test.want)

		dir := t.TempDir()
		if err := os.CopyFS(dir, files); err != nil {
			t.Fatal(err)
		}
		patterns, err := sourceignore.LoadIgnorePatterns(dir, nil)
		if dropped := sourceignore.NewMatcher(patterns).Match(strings.Split(file, "/"), false); err != nil || dropped != (test.want != "") {
			t.Errorf("%s: Flux drops it: %v, %v", name, dropped, err)
		}
	}
}
