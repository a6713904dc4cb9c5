package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/report"
)

func testCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "test",
		Short:   "Run the Rego tests of your own policies",
		Long:    "Run every test_ rule in the directories that ensemble.yaml lists under policies.",
		Example: "  ensemblectl test",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			results, err := gate.Test(cmd.Context(), gate.Options{Dir: a.dir})
			if err != nil {
				return err
			}
			var passes, failures, skips int
			var out strings.Builder
			for _, result := range results {
				switch {
				case result.Skipped:
					skips++
				case result.Passed:
					passes++
				default:
					failures++
					fmt.Fprintf(&out, "FAIL %s (%s:%d)\n", result.Name, result.File, result.Line)
					for line := range strings.Lines(strings.TrimSpace(result.Detail)) {
						fmt.Fprintf(&out, "  %s\n", strings.TrimRight(line, "\n"))
					}
				}
			}
			if passes+failures == 0 {
				return errors.New("nothing to test: the policies have no rule whose name starts with test_; add one")
			}
			fmt.Fprintf(&out, "%d passed, %d failed, %d skipped\n", passes, failures, skips)
			if _, err := fmt.Fprint(a.stdout, report.Printable(out.String())); err != nil || failures == 0 {
				return err
			}
			return errFailed
		},
	}
}
