// Package helm gets Helm charts, from a directory, an HTTP repository or an OCI
// registry, and runs the helm program on them for Kustomize's helmCharts. Package
// inflate renders them in process.
//
// A chart is held in memory, within limits. Everything remote goes through a
// [fetch.Client], so its allow-list holds. The program sees only a copy of the
// chart, and none of the user's Helm plugins or clusters.
package helm

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
)

// CheckInstalled returns a [*fetch.MissingProgramError] unless helm is on PATH.
func CheckInstalled() error {
	if _, err := exec.LookPath("helm"); err != nil {
		return &fetch.MissingProgramError{Name: "helm", Needs: "a Helm chart", Advice: "install Helm 3 or 4"}
	}
	return nil
}

// newProgram keeps the user's plugins and current namespace out of the output.
func newProgram(client *fetch.Client) (*fetch.Program, error) {
	if err := CheckInstalled(); err != nil {
		return nil, err
	}
	program, err := client.NewProgram("helm")
	if err != nil {
		return nil, err
	}
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "HELM_")
	})
	dir := program.Dir.Name()
	program.Env = slices.Concat(inherited, []string{
		"HELM_CONFIG_HOME=" + dir, "HELM_CACHE_HOME=" + dir, "HELM_DATA_HOME=" + dir,
		"HELM_NAMESPACE=default", "KUBECONFIG=" + filepath.Join(dir, "no-kubeconfig"),
	})
	return program, nil
}

// run returns what the program prints, or an [*Error] made of its complaint.
func run(ctx context.Context, program *fetch.Program, args ...string) ([]byte, error) {
	out, err := program.Run(ctx, args...)
	exit, ok := errors.AsType[*fetch.ExitError](err)
	if !ok {
		return out, err
	}
	return nil, Explain(args[0], strings.ReplaceAll(exit.Stderr, program.Dir.Name()+string(filepath.Separator), ""))
}
