//go:build integration

package apiserver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/test/internal/harness"
)

// An auditEvent is one request as the server logged it.
type auditEvent struct {
	Verb, RequestURI string
	ObjectRef        struct{ Resource string }
	ResponseObject   json.RawMessage
}

// startAuditedServer starts a server that logs each request of a service account,
// with its answer. The function returns the new events.
func startAuditedServer(t *testing.T) (*server, func() []auditEvent) {
	t.Helper()
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"policy.yaml": `{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
			"rules": [{"level": "RequestResponse", "userGroups": ["system:serviceaccounts"]}]}`,
		"kube-apiserver": fmt.Sprintf("#!/bin/sh\nexec %q \"$@\" --audit-policy-file=%q --audit-log-path=audit.log\n",
			harness.Program(t, "kube-apiserver"), filepath.Join(dir, "policy.yaml")),
	})
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	s, seen := startServer(t), 0
	return s, func() (events []auditEvent) {
		log, err := os.ReadFile(filepath.Join(s.dir, "audit.log"))
		harness.Must(t, err)
		log = log[:bytes.LastIndexByte(log, '\n')+1] // the server may be writing the last line
		for line := range bytes.Lines(log[seen:]) {
			var event auditEvent
			harness.Must(t, json.Unmarshal(line, &event))
			events = append(events, event)
		}
		seen = len(log)
		return events
	}
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		harness.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		harness.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700))
	}
}

// documentedRoles returns the roles in docs/snapshot.md.
func documentedRoles(t *testing.T) []manifest.Object {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(harness.Repository, "docs", "snapshot.md"))
	harness.Must(t, err)
	_, block, _ := strings.Cut(string(page), "## The role that it needs\n\n```yaml\n")
	block, _, _ = strings.Cut(block, "```")
	roles, err := manifest.Read("docs/snapshot.md", []byte(block))
	harness.Must(t, err)
	return roles
}

// readerWith makes a service account that holds some roles, and returns the server as its token sees it.
func (s *server) readerWith(t *testing.T, name string, roles ...manifest.Object) *server {
	t.Helper()
	reader := parse(t, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s, namespace: default}}`, name)
	s.applyAll(t, reader)
	var token struct{ Status struct{ Token string } }
	harness.Must(t, json.Unmarshal(s.send(t, http.MethodPost, s.path(t, reader)+"/token", []byte("{}")).must(t).body, &token))
	other := *s
	other.token = token.Status.Token

	for _, role := range roles {
		s.applyAll(t, role, parse(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %s-%s},
			roleRef: {kind: ClusterRole, name: %[2]s}, subjects: [{kind: ServiceAccount, name: %[1]s, namespace: default}]}`, name, role.Name))
		var granted struct {
			Rules []struct{ Resources []string }
		}
		harness.Must(t, json.Unmarshal(role.JSON, &granted))
		harness.Await(t, "the grant to count", func() bool {
			return other.send(t, http.MethodGet, "/api/v1/"+granted.Rules[0].Resources[0]+"?fieldSelector=metadata.name=none", nil).ok()
		})
	}
	return &other
}

// installKind adds a CRD of one version, and waits until discovery shows it.
func (s *server) installKind(t *testing.T, group, kind, plural, scope, schema string) {
	t.Helper()
	s.applyAll(t, parse(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
		metadata: {name: %[3]s.%[1]s, annotations: {api-approved.kubernetes.io: unapproved}},
		spec: {group: %[1]s, names: {kind: %[2]s, plural: %[3]s}, scope: %[4]s,
			versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: %[5]s}}]}}`, group, kind, plural, scope, schema))
	harness.Await(t, kind+" to be served", func() bool {
		return bytes.Contains(s.send(t, http.MethodGet, "/apis", nil).body, []byte(`"`+group+`/v1"`)) &&
			bytes.Contains(s.send(t, http.MethodGet, "/apis/"+group+"/v1", nil).body, []byte(`"`+kind+`"`))
	})
}

// A checkout is a repository, and the program that runs in it.
type checkout struct{ program, dir string }

func buildProgram(t *testing.T) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "ensemblectl")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, harness.Repository+"/cmd/ensemblectl").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return program
}

// run asserts a command's exit status and some of its output. Its kubeconfig knows only the one server.
func (c checkout) run(t *testing.T, s *server, command string, status int, want ...string) {
	t.Helper()
	home := t.TempDir()
	writeFiles(t, home, map[string]string{"kubeconfig": fmt.Sprintf(`{current-context: test,
		contexts: [{name: test, context: {cluster: test, user: test}}], users: [{name: test, user: {token: %q}}],
		clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]}`, s.token, s.url, s.certificate())})
	cmd := exec.CommandContext(t.Context(), c.program, strings.Fields(command)...)
	cmd.Dir = c.dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "KUBECONFIG=" + filepath.Join(home, "kubeconfig"),
		"XDG_CACHE_HOME=" + filepath.Join(filepath.Dir(c.program), "cache"),
	}
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%s: %v, want exit status %d\n%s", command, err, status, output)
	}
	for _, text := range want {
		if !bytes.Contains(output, []byte(text)) {
			t.Errorf("%s: the output lacks %q:\n%s", command, text, output)
		}
	}
}
