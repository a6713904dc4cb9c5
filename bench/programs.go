package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const (
	kustomizeVersion   = "v5.8.2"
	conftestVersion    = "v0.71.1"
	kubeconformVersion = "v0.7.0"
	helmVersion        = "v4.3.2"
)

// A bench holds the programs under test and the directory that they work in.
type bench struct {
	options

	scratch     string
	kustomize   string
	conftest    string
	kubeconform string
	helm        string
	schemas     string
	compared    int // objects that both sides built, in the largest comparison
}

// install finds or builds the programs, and makes every path absolute.
func (b *bench) install(ctx context.Context) (err error) {
	if b.policy, err = filepath.Abs(b.policy); err != nil {
		return err
	}
	if b.binary == "" {
		log.Print("building ensemblectl")
		if err := runIn("..", exec.CommandContext(ctx, "go", "build", "-o", b.scratch, "./cmd/ensemblectl")); err != nil {
			return err
		}
		b.binary = filepath.Join(b.scratch, "ensemblectl")
	}
	if b.binary, err = locate(b.binary); err != nil {
		return err
	}
	if b.kustomize, err = b.peerProgram(ctx, "kustomize", "sigs.k8s.io/kustomize/kustomize/v5", kustomizeVersion); err != nil {
		return err
	}
	if b.conftest, err = b.peerProgram(ctx, "conftest", "github.com/open-policy-agent/conftest", conftestVersion); err != nil {
		return err
	}
	if b.kubeconform, err = b.peerProgram(ctx, "kubeconform", "github.com/yannh/kubeconform/cmd/kubeconform", kubeconformVersion); err != nil {
		return err
	}
	if b.helm, err = b.peerProgram(ctx, "helm", "helm.sh/helm/v4/cmd/helm", helmVersion); err != nil {
		return err
	}
	if b.schemas, err = os.MkdirTemp(b.scratch, "schemas"); err != nil {
		return err
	}
	return writeSchemas(ctx, b.schemas)
}

func (b *bench) peerProgram(ctx context.Context, name, module, version string) (string, error) {
	if b.peersOnPath {
		return locate(name)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "ensemblectl-bench", name+"-"+version)
	if program, err := locate(filepath.Join(dir, name)); err == nil {
		return program, nil
	}
	log.Printf("installing %s %s into %s", name, version, dir)
	cmd := exec.CommandContext(ctx, "go", "install", module+"@"+version)
	cmd.Env = append(os.Environ(), "GOBIN="+dir, "CGO_ENABLED=0")
	if err := runIn(b.scratch, cmd); err != nil {
		return "", err
	}
	return locate(filepath.Join(dir, name))
}

func locate(program string) (string, error) {
	found, err := exec.LookPath(program)
	if err != nil {
		return "", err
	}
	return filepath.Abs(found)
}

// command prepares a program to run with home as its home and cache directory.
// The user's Git settings and a CI's choice of baseline do not reach it.
func command(ctx context.Context, home, dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		family, _, _ := strings.Cut(name, "_")
		return slices.Contains([]string{"CI", "GIT", "GITHUB", "GITLAB", "XDG", "ENSEMBLECTL"}, family)
	})
	cmd.Env = append(cmd.Env, "HOME="+home, "LocalAppData="+home, "AppData="+home, "GIT_CONFIG_NOSYSTEM=1")
	return cmd
}

func runIn(dir string, cmd *exec.Cmd) error {
	cmd.Dir = dir
	return finish(cmd)
}

// finish runs a command, and returns what it printed if it fails.
func finish(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return nil
}

// method says how the figures were taken.
func (b *bench) method() string {
	peers := fmt.Sprintf("kustomize %s, helm %s, conftest %s and kubeconform %s", kustomizeVersion, helmVersion, conftestVersion, kubeconformVersion)
	if b.peersOnPath {
		peers = "the kustomize, helm, conftest and kubeconform on PATH"
	}
	text := fmt.Sprintf("Wall time in rows 1 to 6, CPU time in the rest. Medians of %d interleaved runs (%d of the slow peers), on %s/%s with %d cores.\n",
		b.runs, min(b.runs, b.slowRuns), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))
	text += "Memory is the sum of the peak resident sizes of ensemblectl and its children, from one more run.\n"
	if b.compared > 0 {
		text += fmt.Sprintf("The peer is %s, one overlay per core. Both sides built the same bytes, for up to %d objects.\n", peers, b.compared)
	}
	return text
}
