// Package hosts_test runs ensemblectl inside the programs that host it. It needs
// bash, git, go, pre-commit and actionlint on PATH, and fails without them.
//
// The program is built by subprocesses, which Go's test cache does not see:
// run the tests with -count=1.
package hosts_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var (
	scratch string // removed when the tests end
	project string // a fresh clone of this work tree, uncommitted edits included
	bin     string // holds what `go install ./...` built there
	baseEnv []string
)

func TestMain(m *testing.M) {
	status := 1
	if err := setUp(); err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		status = m.Run()
	}
	_ = os.RemoveAll(scratch)
	os.Exit(status)
}

func setUp() (err error) {
	for _, program := range []string{"bash", "git", "go", "pre-commit", "actionlint"} {
		if _, err := exec.LookPath(program); err != nil {
			return err
		}
	}
	if scratch, err = os.MkdirTemp("", "hosts"); err != nil {
		return err
	}
	project, bin = filepath.Join(scratch, "project"), filepath.Join(scratch, "bin")
	if baseEnv, err = environment(); err != nil {
		return err
	}
	install := exec.Command("bash", "-ec", `
		git init -q -b main "$SCRATCH/snapshot"
		git -C ../.. --git-dir "$SCRATCH/snapshot/.git" --work-tree . add -A
		git -C "$SCRATCH/snapshot" commit -qm snapshot
		git clone -q "$SCRATCH/snapshot" "$PROJECT"
		cd "$PROJECT"
		GOBIN=$SCRATCH/bin go install ./...`)
	install.Env = baseEnv
	if out, err := install.CombinedOutput(); err != nil {
		return fmt.Errorf("install from a fresh clone: %w\n%s", err, out)
	}
	return nil
}

// environment hides the CI and Git settings around the tests, which would pick
// another baseline. It keeps Go's caches and settings: pre-commit builds with a GOPATH
// of its own, and would otherwise download and compile every dependency again.
func environment() ([]string, error) {
	out, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOENV").Output()
	if err != nil {
		return nil, err
	}
	caches := strings.Split(string(out), "\n")
	var env []string
	for _, entry := range os.Environ() {
		if prefix, _, _ := strings.Cut(entry, "_"); prefix != "GIT" && prefix != "GITHUB" && prefix != "GITLAB" && prefix != "CI" {
			env = append(env, entry)
		}
	}
	return append(env,
		"GOCACHE="+caches[0], "GOMODCACHE="+caches[1], "GOENV="+caches[2],
		"SCRATCH="+scratch, "PROJECT="+project, "PATH="+bin+":"+os.Getenv("PATH"),
		"XDG_CACHE_HOME="+filepath.Join(scratch, "cache"), "XDG_CONFIG_HOME="+filepath.Join(scratch, "config"),
		"PRE_COMMIT_HOME="+filepath.Join(scratch, "pre-commit"),
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	), nil
}
