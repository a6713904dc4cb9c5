package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/report"
)

func diffCommand(a *app) *cobra.Command {
	var opts gate.Options
	cmd := &cobra.Command{
		Use:   "diff [OVERLAY...]",
		Short: "Show what this change does to each cluster",
		Long: `Show what this change does to each cluster, object by object, against what is
deployed. It opens with the images and charts that change, and then dangerous
changes come first. Secrets are masked. The exit status is that of lint: a
difference alone is no failure.`,
		Example: `  # Against the remote's default branch
  ensemblectl diff

  # As a comment for a pull request
  ensemblectl diff --base origin/main --format markdown`,
		ValidArgsFunction: completeDirectories,
	}
	a.gateFlags(cmd, &opts)
	stagedFlag(cmd, &opts)
	full := cmd.Flags().Bool("full", false, "fold nothing, and show every cluster on its own")
	format := formatFlag(cmd, report.DiffFormats)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		done := a.start(&opts, args)
		changes, result, err := gate.Diff(cmd.Context(), opts)
		if done(); err != nil {
			return err
		}
		style := a.style(a.stdout, opts)
		style.FullDiff = *full
		if err := report.WriteDiff(a.stdout, result, changes, format.value, style); err != nil {
			return fmt.Errorf("write the diff: %w", err)
		}
		return verdict(result)
	}
	return cmd
}
