package cli

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ensemblectl/ensemblectl/internal/facts/live"
	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/report"
)

func snapshotCommand(a *app) *cobra.Command {
	var opts gate.Options
	var kubeconfig, contextName string
	cmd := &cobra.Command{
		Use:   "snapshot --cluster NAME",
		Short: "Save what the rules need to know of a live cluster",
		Long: `Read a live cluster through your kubeconfig, and save what the rules need in the file
that its snapshot key in ensemble.yaml names: the version, the served APIs, the CRDs
in use, classes, nodes, namespaces and grants. Of Secrets, ConfigMaps and
ServiceAccounts only the names are requested. Nothing on the cluster is changed.`,
		Example: `  # From the current context
  ensemblectl snapshot --cluster prod

  # From another
  ensemblectl snapshot --cluster prod --context prod-reader`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 || opts.Cluster == "" {
				return errors.New("snapshot takes one cluster of ensemble.yaml, as --cluster NAME, and no path")
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Cluster, "cluster", "", "save the cluster `NAME` of ensemble.yaml")
	flags.StringVar(&kubeconfig, "kubeconfig", "", "read this kubeconfig `FILE` (default: $KUBECONFIG, or ~/.kube/config)")
	flags.StringVar(&contextName, "context", "", "use the kubeconfig's context `NAME` (default: the current one)")
	flags.BoolVar(&opts.NoCache, "no-cache", false, "neither read nor write the cache")
	complete(cmd, "cluster", a.clusterNames)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		done := a.start(&opts, nil)
		target, err := gate.PlanSnapshot(cmd.Context(), opts)
		if done(); err != nil {
			return err
		}
		if kubeconfig != "" && !filepath.IsAbs(kubeconfig) {
			kubeconfig = filepath.Join(a.dir, kubeconfig)
		}
		client, err := live.Connect(kubeconfig, contextName)
		if err != nil {
			return err
		}
		result, err := client.Save(cmd.Context(), target.Root, target.File, target.InUse)
		if err != nil {
			return err
		}
		fmt.Fprintln(a.stderr, report.Printable(snapshotSummary(target.File, client.Context, result)))
		return nil
	}
	return cmd
}

func snapshotSummary(file, contextName string, result live.Result) string {
	summary := fmt.Sprintf("%s is up to date with context %s (Kubernetes %s).", file, contextName, result.Version)
	if result.Changed {
		summary = fmt.Sprintf("Saved %s from context %s (Kubernetes %s). Review it, and commit it.", file, contextName, result.Version)
	}
	var unknown []string
	for _, kind := range result.Unknown {
		unknown = append(unknown, path.Base(kind))
	}
	if len(unknown) > 0 {
		summary += "\nThese kinds could not be read, and stay unknown: " + strings.Join(unknown, ", ") + "."
	}
	return summary
}
