package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/report"
)

func waiveCommand(a *app) *cobra.Command {
	var opts gate.Options
	var reason string
	var rules []string
	cmd := &cobra.Command{
		Use:   "waive --reason TEXT [PATH...]",
		Short: "Accept the findings that stand, so that only new ones fail",
		Long: `Add a waiver to ensemble.yaml for each error and warning that stands, so that only
new ones fail. A finding about a change, such as deleted data, is waived only if
--rule names its rule. The report and the exit status are those of lint afterwards.`,
		Example: `  # Adopt the gate today, and repair later
  ensemblectl waive --reason "Deployed before the gate"

  # Accept that this change deletes a claim
  ensemblectl waive --rule prune-data-loss --reason "Copied to the archive" apps/shop`,
	}
	a.gateFlags(cmd, &opts)
	cmd.Flags().StringVar(&reason, "reason", "", "the `TEXT` that says why the findings are acceptable")
	cmd.Flags().StringSliceVar(&rules, "rule", nil, "waive only the findings of the rule `ID`; may be repeated")
	format := formatFlag(cmd, report.Formats)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		done := a.start(&opts, args)
		added, result, err := gate.Waive(cmd.Context(), opts, reason, rules)
		if done(); err != nil {
			return err
		}
		err = a.printReport(result, format.value, opts)
		fmt.Fprintln(a.stderr, waiveSummary(added, result))
		return err
	}
	return cmd
}

func waiveSummary(added int, result *report.Report) string {
	summary := fmt.Sprintf("Added %d waivers to %s.", added, config.File)
	switch added {
	case 0:
		summary = "Added no waiver."
	case 1:
		summary = "Added 1 waiver to " + config.File + "."
	}
	for _, f := range result.Findings {
		if f.Change {
			return summary + " A finding about a change is waived only if --rule names its rule, and with a new reason."
		}
	}
	return summary
}
