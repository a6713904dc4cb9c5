package cli

import (
	"github.com/spf13/cobra"

	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/report"
)

func lintCommand(a *app) *cobra.Command {
	var opts gate.Options
	cmd := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Report what would fail or lose data, and write nothing",
		Long: `Report what would fail or lose data on a cluster, and write nothing. A path is an
overlay, anything that Flux or Argo CD deploys, a YAML or JSON file, a directory of such
files, or - for standard input. With no argument, lint every cluster in ensemble.yaml.`,
		Example: `  # Every declared overlay, each on its clusters
  ensemblectl lint

  # An overlay that ensemble.yaml does not list
  ensemblectl lint --distro openshift apps/web/overlays/prod

  # A chart's output, with the grants and classes of the cluster prod
  helm template ./chart | ensemblectl lint --cluster prod -`,
	}
	a.gateFlags(cmd, &opts)
	stagedFlag(cmd, &opts)
	format := formatFlag(cmd, report.Formats)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		done := a.start(&opts, args)
		result, err := gate.Lint(cmd.Context(), opts)
		if done(); err != nil {
			return err
		}
		return a.printReport(result, format.value, opts)
	}
	return cmd
}
