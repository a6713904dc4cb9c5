// Package cli is the command line: flags in, a report and an exit status out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ensemblectl/ensemblectl/internal/report"
)

// The exit statuses.
const (
	passed        = 0
	failed        = 1
	couldNotCheck = 2
)

// errFailed ends a command with status 1. The report has already said why.
var errFailed = errors.New("failed")

// version is set by the release script.
var version string

// An app holds what every command shares.
type app struct {
	program string // as the user calls it
	dir     string // of -C
	stdin   io.Reader
	stdout  io.Writer
	stderr  io.Writer
}

// Run executes a command line, whose first word is the program, and returns the exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{program: "ensemblectl", stdin: stdin, stdout: stdout, stderr: stderr}
	if strings.TrimSuffix(filepath.Base(args[0]), ".exe") == "flux-ensemble" {
		a.program = "flux ensemble"
	}
	root := rootCommand(a)
	root.SetArgs(args[1:])
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return passed
	case errors.Is(err, errFailed):
		return failed
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "error: interrupted")
	default:
		fmt.Fprintln(stderr, report.Printable("error: "+a.named(strings.TrimSpace(err.Error()))))
	}
	return couldNotCheck
}

// named spells the commands in a text as the user would call them.
func (a *app) named(text string) string {
	return strings.NewReplacer("`ensemblectl ", "`"+a.program+" ", "  ensemblectl ", "  "+a.program+" ", "| ensemblectl ", "| "+a.program+" ").Replace(text)
}

func rootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   strings.ReplaceAll(a.program, " ", "-"),
		Short: "Check what Flux and Argo CD will deploy, and render Kustomize overlays into Git",
		Long: `Build what Flux and Argo CD will deploy, and lint it for its cluster. Kustomize
overlays that pass can be written into Git.

Exit status:
  0  passed
  1  an error stands, or the output is out of date
  2  could not check: bad usage, configuration, YAML or policy, or a failed build`,
		Example: `  # Declare the overlays of an existing repository
  ensemblectl init --distro openshift

  # Build and lint one overlay, and write rendered/overlays/openshift
  ensemblectl render overlays/openshift

  # In CI: fail on an error, or on output that is out of date
  ensemblectl render --check`,
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: a.program},
		Version:       programVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", "", "run as if started in `DIR`")
	_ = root.MarkPersistentFlagDirname("directory") // it fails only for an unknown flag

	root.AddCommand(
		renderCommand(a),
		lintCommand(a),
		diffCommand(a),
		rulesCommand(a),
		explainCommand(a),
		initCommand(a),
		snapshotCommand(a),
		fixCommand(a),
		waiveCommand(a),
		testCommand(a),
	)
	for _, cmd := range append(root.Commands(), root) {
		cmd.Example = a.named(cmd.Example)
	}
	return root
}

func programVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return version
}
