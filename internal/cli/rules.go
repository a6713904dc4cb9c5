package cli

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/pkg/check"
)

func rulesCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "List the rules, your own included",
		Long:  "List the rules, your own included, each with the highest level that it reports under ensemble.yaml.",
		Example: `  ensemblectl rules
  ensemblectl rules --format json`,
		Args: cobra.NoArgs,
	}
	format := formatFlag(cmd, []string{"text", "json"})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		rules, err := gate.Rules(cmd.Context(), gate.Options{Dir: a.dir})
		if err != nil {
			return err
		}
		if format.value == "json" {
			return printRulesJSON(a, rules)
		}
		table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
		for _, rule := range rules {
			fmt.Fprintf(table, "%s\t%s\t%s\n", report.Printable(rule.ID), rule.Level, report.Printable(rule.Title))
		}
		return table.Flush()
	}
	return cmd
}

func printRulesJSON(a *app, rules []check.Rule) error {
	type entry struct {
		ID          string      `json:"id"`
		Level       check.Level `json:"level"`
		Title       string      `json:"title"`
		Description string      `json:"description"`
		Help        string      `json:"help"`
		Custom      bool        `json:"custom"`
	}
	entries := make([]entry, len(rules))
	for i, rule := range rules {
		entries[i] = entry{rule.ID, rule.Level, rule.Title, rule.Description, rule.Help, rule.Custom}
	}
	return report.WriteJSON(a.stdout, entries)
}

func explainCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "explain RULE",
		Short:   "Show a rule's cause, a bad and a good example, and the remedy",
		Example: "  ensemblectl explain fixed-uid",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one rule; `%s rules` lists them", a.program)
			}
			return nil
		},
		ValidArgsFunction: func(cmd *cobra.Command, args []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
			rules, _ := gate.Rules(cmd.Context(), gate.Options{Dir: a.dir}) // completion has no way to show an error
			for _, rule := range rules {
				if len(args) == 0 {
					ids = append(ids, cobra.CompletionWithDesc(rule.ID, rule.Title))
				}
			}
			return ids, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			rules, err := gate.Rules(cmd.Context(), gate.Options{Dir: a.dir})
			if err != nil {
				return err
			}
			var ids []string
			for _, rule := range rules {
				if rule.ID == args[0] {
					_, err := fmt.Fprintln(a.stdout, report.Printable(strings.TrimSpace(rule.Page)))
					return err
				}
				ids = append(ids, rule.ID)
			}
			return fmt.Errorf("unknown rule %q; %s", args[0], cmp.Or(config.Suggest(args[0], ids), "`ensemblectl rules` lists them"))
		},
	}
}
