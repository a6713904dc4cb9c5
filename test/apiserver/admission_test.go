//go:build integration

package apiserver

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sort"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	validation "github.com/ensemblectl/ensemblectl/pkg/validate/server"
	"github.com/ensemblectl/ensemblectl/test/internal/harness"
)

func TestWhatTheServerTakes(t *testing.T) {
	s := startServer(t)
	t.Run("pod-security", s.testPodSecurity)
	t.Run("removed-api", s.testRemovedAPIs)
	t.Run("apply-size", s.testApplySize)
	t.Run("parts", s.testParts)
}

// A manifest that lacks a required field can be applied onto an object that has it, unless an apply replaces the list that lacks it.
func (s *server) testParts(t *testing.T) {
	rule := loadRule(t, "invalid-object")
	for kind, c := range map[string]struct{ whole, part string }{
		"v1, kind: PersistentVolumeClaim": {
			`spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`, `spec: {resources: {requests: {storage: 1Gi}}}`},
		"apps/v1, kind: Deployment": {
			`spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}`,
			`spec: {template: {spec: {containers: [{name: a, args: [a]}]}}}`},
		"rbac.authorization.k8s.io/v1, kind: Role": {
			`rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`, `rules: [{apiGroups: [""], resources: [pods]}]`},
	} {
		for controller, side := range map[string]string{"argocd": "--server-side=false", "flux": "--server-side"} {
			const format = `{apiVersion: %s, metadata: {name: %s, namespace: default}, %s}`
			whole, part := parse(t, format, kind, controller, c.whole), parse(t, format, kind, controller, c.part)
			in := inventory.Input{Cluster: inventory.Cluster{Controller: controller}, Units: overlay(part), Baseline: true}
			if s.dryCreate(t, part).ok() || len(rule.errors(t, in)) == 0 {
				t.Errorf("%s: the server and the rule must both refuse a new object", kind)
			}
			s.send(t, http.MethodPost, s.collection(t, whole), whole.JSON).must(t)
			apply := s.kubectlCommand(t, "apply", side, "--validate=false", "--filename=-")
			apply.Stdin = bytes.NewReader(part.JSON)
			output, err := apply.CombinedOutput()
			in.Previous = in.Units
			if findings := rule.errors(t, in); (err == nil) != (len(findings) == 0) {
				t.Errorf("%s under %s: the rule has %d errors, and kubectl says: %s", kind, controller, len(findings), output)
			}
		}
	}
}

func (s *server) testPodSecurity(t *testing.T) {
	const (
		restrictedPod       = `securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}`
		restrictedContainer = `securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}`
	)
	rule := loadRule(t, "pod-security")
	for _, level := range []string{"baseline", "restricted"} {
		space := parse(t, `{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: %[1]s}}}`, level)
		s.applyAll(t, space, parse(t, `{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: %s}}`, level))
		for _, fields := range [][2]string{
			{"", ""},
			{restrictedPod, ""},
			{"", restrictedContainer},
			{restrictedPod, restrictedContainer},
			{restrictedPod + ", hostPID: true", restrictedContainer},
			{restrictedPod + ", volumes: [{name: a}]", restrictedContainer},
			{restrictedPod + ", volumes: [{name: a, nfs: {server: a, path: /}}]", restrictedContainer},
			{restrictedPod + ", volumes: [{name: a, hostPath: {path: /}}]", restrictedContainer},
			{restrictedPod, restrictedContainer + ", ports: [{containerPort: 80, hostPort: 80}]"},
			{restrictedPod, restrictedContainer + ", livenessProbe: {tcpSocket: {host: db, port: 80}}"},
			{"", "securityContext: {capabilities: {add: [CHOWN]}}"},
			{"", "securityContext: {capabilities: {add: [SYS_TIME]}}"},
			{"os: {name: windows}, securityContext: {runAsNonRoot: true}", ""},
		} {
			pod := parse(t, `{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: %s}, spec: {containers: [{name: a, image: a, %s}], %s}}`, level, fields[1], fields[0])
			answer, findings := s.dryCreate(t, pod), rule.errors(t, inventory.Input{Units: overlay(space, pod)})
			if answer.ok() != (len(findings) == 0) || !answer.ok() && answer.code != http.StatusForbidden {
				t.Errorf("%s with %q: the server says %v, and the rule has %d errors", level, fields, answer, len(findings))
			}
		}
	}
}

func (s *server) testRemovedAPIs(t *testing.T) {
	rule, refused := loadRule(t, "removed-api"), 0
	for _, version := range validation.Versions() {
		object := parse(t, `{apiVersion: %s, kind: %s, metadata: {name: a}}`, version.GroupVersion(), version.Kind)
		isServed := strings.Contains(string(s.send(t, http.MethodGet, discoveryPath(object), nil).body), fmt.Sprintf(`"kind":%q`, object.Kind))
		if findings := rule.errors(t, inventory.Input{Units: overlay(object)}); len(findings) > 0 {
			if refused++; isServed {
				t.Errorf("the server serves it, but the rule says: %s", findings[0].Message)
			}
		}
	}
	if refused == 0 {
		t.Error("the rule refused no version")
	}
}

func (s *server) testApplySize(t *testing.T) {
	rule := loadRule(t, "apply-size")
	sized := func(size int) manifest.Object {
		return parse(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: large, namespace: default, annotations: {a: b}}, data: {a: "<%s>"}}`, strings.Repeat("x", size))
	}
	first := sort.Search(1<<20, func(size int) bool {
		return len(rule.findings(t, inventory.Input{Cluster: inventory.Cluster{Controller: "argocd"}, Units: overlay(sized(size))})) > 0
	})
	for size, fits := range map[int]bool{first - 1: true, first: false} {
		file := filepath.Join(t.TempDir(), "large.json")
		harness.Must(t, os.WriteFile(file, sized(size).JSON, 0o600))
		output, err := s.kubectlCommand(t, "apply", "--dry-run=server", "--validate=false", "--filename", file).CombinedOutput()
		if (err == nil) != fits || !fits && !strings.Contains(string(output), "Too long") {
			t.Errorf("the rule first fires at %d bytes of data, and for %d kubectl says: %.300s", first, size, output)
		}
	}
}
