package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/report"
)

func renderCommand(a *app) *cobra.Command {
	var opts gate.Options
	var toStdout bool
	cmd := &cobra.Command{
		Use:   "render [OVERLAY...]",
		Short: "Build and lint overlays, and write them if no error stands",
		Long: `Build and lint overlays, and write them into the rendered tree if no error stands.
With no argument, render every overlay that ensemble.yaml declares. A run is all
or nothing, and never stages or commits.`,
		Example: `  # Write rendered/overlays/openshift
  ensemblectl render overlays/openshift

  # In CI: fail if an error stands, or if the committed output is out of date
  ensemblectl render --check

  # Print what kustomize build prints, or nothing if an error stands
  ensemblectl render --stdout overlays/openshift

  # Also remove the output of overlays that are gone
  ensemblectl render --prune`,
		ValidArgsFunction: completeDirectories,
	}
	a.gateFlags(cmd, &opts)
	stagedFlag(cmd, &opts)
	format := formatFlag(cmd, report.Formats)
	cmd.Flags().BoolVar(&opts.Check, "check", false, "write nothing; fail if the output is missing, stale or edited")
	cmd.Flags().BoolVar(&toStdout, "stdout", false, "print one overlay's manifests and write nothing; the report goes to stderr")
	cmd.Flags().BoolVar(&opts.Prune, "prune", false, "also remove the output of overlays that are gone")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if toStdout {
			return printOverlay(cmd.Context(), a, opts, args, format.value)
		}
		done := a.start(&opts, args)
		result, err := gate.Render(cmd.Context(), opts)
		if done(); err != nil {
			return err
		}
		return a.printReport(result, format.value, opts)
	}
	return cmd
}

func printOverlay(ctx context.Context, a *app, opts gate.Options, args []string, format string) error {
	if opts.Check || opts.Prune {
		return errors.New("--stdout leaves the rendered tree alone, so it does not go with --check or --prune; drop one")
	}
	readArgoCD(&opts, a.dir)
	done := a.start(&opts, args)
	stream, result, err := gate.Print(ctx, opts)
	if done(); err != nil {
		return err
	}
	if err := a.printReportTo(a.stderr, result, format, opts); err != nil {
		return err
	}
	if _, err := a.stdout.Write(stream); err != nil {
		return fmt.Errorf("print the manifests: %w", err)
	}
	return nil
}
