// Package examples_test runs each example as its README says, with the real program.
package examples_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// incidents gives the findings of each broken example. A repaired one has none.
var incidents = map[string][]string{
	"fixed-uid": {
		"error chown-at-start StatefulSet/database app/statefulset.yaml:21",
		"error fixed-group StatefulSet/database app/statefulset.yaml:17",
		"error fixed-uid StatefulSet/database app/statefulset.yaml:16",
	},
	"fixed-uid-flux": {
		"error fixed-group StatefulSet/database cluster/database.yaml:16",
		"error fixed-uid StatefulSet/database cluster/database.yaml:15",
	},
	"fixed-uid-argocd": {
		"error fixed-group StatefulSet/database cluster/database.yaml:19",
		"error fixed-uid StatefulSet/database cluster/database.yaml:18",
	},
	"finalizer-rbac":       {"error finalizer-rbac ClusterRole/cache-operator app/rbac.yaml:6"},
	"reclaim-stale-member": {"error reclaim-stale-member ZookeeperCluster/zookeeper app/zookeeper.yaml:9"},
	"cinder-availability":  {"error cinder-availability StorageClass/cinder app/storageclass.yaml:6"},
	"hostpath-multinode":   {"error hostpath-multinode ZookeeperCluster/zookeeper app/zookeeper.yaml:15"},
}

func TestExamples(t *testing.T) {
	bin := t.TempDir()
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-w", "-o", bin, "../cmd/ensemblectl").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	c := newClone(t, filepath.Join(bin, "ensemblectl"))

	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.IsDir() && incidents[entry.Name()] == nil {
			t.Errorf("%s has no expected findings", entry.Name())
		}
	}
	for incident, findings := range incidents {
		t.Run(incident+"/broken", func(t *testing.T) { c.check(t, incident+"/broken", outcome{Status: 1, Findings: findings}) })
		t.Run(incident+"/repaired", func(t *testing.T) { c.check(t, incident+"/repaired", outcome{}) })
	}
}

// A clone holds the examples as one commit, so the baseline does not depend on
// this repository's branches or on a CI's variables.
type clone struct {
	dir, program string
	env          []string
}

func newClone(t *testing.T, program string) clone {
	t.Helper()
	home := t.TempDir()
	c := clone{dir: t.TempDir(), program: program, env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "LOCALAPPDATA=" + home, "GIT_CONFIG_NOSYSTEM=1",
	}}
	if err := os.CopyFS(filepath.Join(c.dir, "examples"), os.DirFS(".")); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{
		{"init"},
		{"add", "."},
		{"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Add the examples"},
	} {
		if output, err := c.command(t, "git", args...).CombinedOutput(); err != nil {
			t.Fatalf("git %q: %v\n%s", args, err, output)
		}
	}
	return c
}

func (c clone) command(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = c.dir, c.env
	return cmd
}

type outcome struct {
	Status   int
	Findings []string
}

func (c clone) check(t *testing.T, example string, want outcome) {
	t.Helper()
	var stderr bytes.Buffer
	cmd := c.command(t, c.program, "-C", "examples/"+example, "lint", "--format", "json")
	cmd.Stderr = &stderr
	stdout, runErr := cmd.Output()

	var report struct {
		Findings []struct {
			Level, Rule string
			Object      struct{ Kind, Name string }
			Location    manifest.Location
		}
	}
	if err := json.Unmarshal(stdout, &report); err != nil {
		t.Fatalf("no report (%v): %v\n%s", runErr, err, &stderr)
	}
	got := outcome{Status: cmd.ProcessState.ExitCode()}
	for _, f := range report.Findings {
		got.Findings = append(got.Findings,
			fmt.Sprintf("%s %s %s/%s %s:%d", f.Level, f.Rule, f.Object.Kind, f.Object.Name, f.Location.File, f.Location.Line))
	}
	slices.Sort(got.Findings)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
