package live_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/internal/facts/live"
)

// These tests are about answers that a healthy server does not give. test/apiserver has the real one.

const secrets = "/api/v1/namespaces/kube-system/secrets"

// answers gives the body for each path. Three digits are a status instead.
type answers map[string]string

func (a answers) with(path, body string) answers {
	a = maps.Clone(a)
	a[path] = body
	return a
}

var healthy = answers{
	"/version":             `{"major": "1", "minor": "33+"}`,
	"/apis":                `{"groups": [{"versions": [{"groupVersion": "node.k8s.io/v1"}]}]}`,
	"/apis/node.k8s.io/v1": `{"resources": []}`,
	"/api/v1":              `{"resources": [{"name": "namespaces", "kind": "Namespace"}, {"name": "secrets", "kind": "Secret"}]}`,
	"/api/v1/namespaces":   `{"kind": "NamespaceList", "items": [{"metadata": {"name": "kube-system", "uid": "1"}}]}`,
	secrets:                `{"kind": "Table", "columnDefinitions": [{"name": "Name"}], "rows": [{"cells": ["db"]}]}`,
}

// A cluster is a server on loopback, and the only one that the test's kubeconfig knows.
type cluster struct {
	answers answers
	root    string
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{root: t.TempDir()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		var status int
		if _, err := fmt.Sscan(c.answers[r.URL.Path], &status); err == nil {
			w.WriteHeader(status)
			return
		}
		fmt.Fprint(w, c.answers[r.URL.Path])
	}))
	t.Cleanup(server.Close)
	useKubeconfig(t, fmt.Sprintf(`{current-context: test, contexts: [{name: test, context: {cluster: test}}], clusters: [{name: test, cluster: {server: %q}}]}`, server.URL))
	return c
}

func useKubeconfig(t *testing.T, content string) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("KUBECONFIG", filepath.Join(home, "config"))
	if err := os.WriteFile(filepath.Join(home, "config"), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func (c *cluster) save(t *testing.T, with answers) (live.Result, error) {
	t.Helper()
	c.answers = with
	client, err := live.Connect("", "")
	if err != nil {
		t.Fatal(err)
	}
	return client.Save(t.Context(), c.root, "prod.yaml", nil)
}

func (c *cluster) mustSave(t *testing.T, with answers) live.Result {
	t.Helper()
	result, err := c.save(t, with)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func (c *cluster) file(t *testing.T) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(c.root, "prod.yaml"))
	if entries, _ := os.ReadDir(c.root); err != nil || len(entries) != 1 {
		t.Fatalf("the root holds %v: %v", entries, err)
	}
	return string(content)
}

func TestFailureLeavesTheOldFile(t *testing.T) {
	c := newCluster(t)
	c.mustSave(t, healthy)
	before := c.file(t)
	for want, faulty := range map[string]answers{
		"read " + secrets: healthy.with(secrets, "500"),
		`asked for a Table, and got a "SecretList"`: healthy.with(secrets, `{"kind": "SecretList", "items": [{"data": {"a": "b"}}]}`),
		"repeats one page":                          healthy.with(secrets, `{"kind": "Table", "metadata": {"continue": "a"}}`),
		"has no names":                              healthy.with(secrets, `{"kind": "Table", "rows": [{"cells": [1]}]}`),
		"not that of a Kubernetes API server":       healthy.with("/apis", "<html>"),
		"names no Kubernetes version":               healthy.with("/version", "{}"),
		"no core API":                               healthy.with("/api/v1", "{}"),
		"provide credentials":                       healthy.with("/api/v1/namespaces", "401"),
		"cannot tell whether this is the cluster":   healthy.with("/api/v1/namespaces", "403"),
		"is not the cluster that prod.yaml":         healthy.with("/api/v1/namespaces", strings.Replace(healthy["/api/v1/namespaces"], `"1"`, `"2"`, 1)),
	} {
		if _, err := c.save(t, faulty); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if c.file(t) != before {
			t.Fatalf("the file changed after: %s", want)
		}
	}
}

func TestAnotherFileIsNotOverwritten(t *testing.T) {
	c := newCluster(t)
	if err := os.WriteFile(filepath.Join(c.root, "prod.yaml"), []byte("resources: []"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := c.save(t, healthy); err == nil || c.file(t) != "resources: []" {
		t.Errorf("got %v, and the file:\n%s", err, c.file(t))
	}
}

func TestAGroupThatIsDownIsUnknown(t *testing.T) {
	const class = "node.k8s.io/RuntimeClass"
	c := newCluster(t)
	if up := c.mustSave(t, healthy); slices.Contains(up.Unknown, class) {
		t.Errorf("a kind that is not served is unknown: %v", up.Unknown)
	}
	down := c.mustSave(t, healthy.with("/apis/node.k8s.io/v1", "503"))
	if _, served := down.APIs["node.k8s.io/v1"]; !served || !slices.Contains(down.Unknown, class) {
		t.Errorf("got the APIs %v, and as unknown %v", down.APIs, down.Unknown)
	}
}

func TestVersion(t *testing.T) {
	c := newCluster(t)
	for want, answer := range map[string]string{
		"1.33": healthy["/version"],
		"1.32": `{"major": "1", "minor": "34", "emulationMajor": "1", "emulationMinor": "32"}`,
	} {
		if got := c.mustSave(t, healthy.with("/version", answer)).Version; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheAddressIdentifiesUntilNamespacesAreReadable(t *testing.T) {
	limited := healthy.with("/api/v1/namespaces", "403")
	first := newCluster(t)
	if got := first.mustSave(t, limited); !slices.Contains(got.Unknown, "/Secret") {
		t.Errorf("Secrets count as known without their namespaces: %v", got.Unknown)
	}
	t.Run("another address", func(t *testing.T) {
		second := newCluster(t)
		second.root = first.root
		if _, err := second.save(t, limited); err == nil || !strings.Contains(err.Error(), "is not the cluster") {
			t.Errorf("got %v", err)
		}
	})
	if got := first.mustSave(t, healthy).Identity; got != "kube-system:1" {
		t.Errorf("got the identity %s", got)
	}
}

func TestNoClusterIsGuessed(t *testing.T) {
	useKubeconfig(t, "")
	for context, want := range map[string]string{"": "no kubeconfig selects a cluster", "prod": `has no context "prod"`} {
		if _, err := live.Connect("", context); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
