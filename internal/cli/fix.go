package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ensemblectl/ensemblectl/internal/fix"
	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/report"
)

func fixCommand(a *app) *cobra.Command {
	var opts gate.Options
	var dryRun bool
	var rules []string
	cmd := &cobra.Command{
		Use:   "fix [OVERLAY...]",
		Short: "Patch overlays where a finding has one safe repair",
		Long: `Patch overlays where a finding has one safe repair: remove a fixed UID or fsGroup,
grant update on finalizers, set a Cinder class's availability, or replace a removed
apiVersion. Each patch is built and linted before it is written, and no shared base
is patched. The report and the exit status are those of lint after the repairs.`,
		Example: `  # See the patches, and write nothing
  ensemblectl fix --dry-run

  # Repair one overlay, then write its output
  ensemblectl fix overlays/openshift
  ensemblectl render overlays/openshift

  # List the new manifests that their kustomizations lack
  ensemblectl fix --rule unlisted-file`,
		ValidArgsFunction: completeDirectories,
	}
	a.gateFlags(cmd, &opts)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the patches as a diff, and write nothing")
	cmd.Flags().StringSliceVar(&rules, "rule", nil, "repair only the findings of the rule `ID`; unlisted-file is repaired only if it is named")
	format := formatFlag(cmd, report.Formats)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		done := a.start(&opts, args)
		result, err := fix.Plan(cmd.Context(), opts, rules...)
		if done(); err != nil {
			return err
		}
		if dryRun {
			err = printEdits(a, result.Edits, format.value)
		} else {
			err = result.Write()
		}
		if err != nil {
			return err
		}
		fmt.Fprintln(a.stderr, report.Printable(a.named(repairSummary(result, dryRun))))
		for i := range result.Report.Findings {
			result.Report.Findings[i].Repair = nil // it was tried, so the report must not suggest it
		}
		return a.printReport(result.Report, format.value, opts)
	}
	return cmd
}

// printEdits prints diffs as the command's output, unless the report is that.
func printEdits(a *app, edits []fix.Edit, format string) error {
	w := a.stdout
	if format != "text" {
		w = a.stderr
	}
	for _, edit := range edits {
		if _, err := io.WriteString(w, report.Printable(edit.Diff())); err != nil {
			return fmt.Errorf("write the diff: %w", err)
		}
	}
	return nil
}

func repairSummary(result *fix.Result, dryRun bool) string {
	switch {
	case len(result.Edits) == 0 && len(result.Report.Findings) == 0:
		return "Nothing to repair."
	case len(result.Edits) == 0:
		return "No finding has a safe repair, so nothing was changed.\n"
	}
	verb, next := "repaired", "Review the patches, then run `ensemblectl render` if you keep a rendered tree."
	if dryRun {
		verb, next = "would repair", "Nothing was written. After these repairs:"
	}
	lines := make([]string, len(result.Repaired))
	for i, f := range result.Repaired {
		lines[i] = fmt.Sprintf("%s: %s %s on %s", f.Overlay, verb, f.Rule, f.Object)
	}
	slices.Sort(lines)
	return strings.Join(append(slices.Compact(lines), next), "\n") + "\n"
}
