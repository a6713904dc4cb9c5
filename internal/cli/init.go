package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ensemblectl/ensemblectl/internal/adopt"
	"github.com/ensemblectl/ensemblectl/internal/facts"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

func initCommand(a *app) *cobra.Command {
	var opts adopt.Options
	var from string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write ensemble.yaml for an existing repository",
		Long: `Write ensemble.yaml for an existing repository: follow its Flux and Argo CD objects
to the clusters that they name, or else group its overlays by their layout, and list
what was left out.
A distro comes from a directory's exact name, --from or --distro, and is never guessed.
No file is overwritten.`,
		Example: `  # Every cluster runs OpenShift
  ensemblectl init --distro openshift

  # Take the distro, nodes, zones, storage classes and namespace ranges from a cluster
  ` + facts.DumpCommand + ` | ensemblectl init --from -`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("init takes no path; to run it elsewhere, use `%s -C DIR`", cmd.CommandPath())
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Distro, "distro", "", "declare the distro `NAME` where no directory names one")
	flags.StringVar(&from, "from", "", "read a cluster's facts from `FILE`, saved by kubectl get -o yaml; - is standard input")
	flags.StringVar(&opts.Cluster, "cluster", "", "the cluster `NAME` that the --from file is of, if there are several")
	flags.StringArrayVar(&opts.Allow.Remote, "remote", nil, "let builds fetch from the URL `PREFIX`; may be repeated")
	flags.StringToStringVar(&opts.Allow.Mirrors, "mirror", nil, "fetch a URL prefix from another URL or a directory, as `PREFIX=PLACE`; may be repeated")
	flags.BoolVar(&opts.Allow.Helm, "helm", false, "let builds run the helm program")
	complete(cmd, "distro", func() []string { return inventory.Distros })

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		root, err := project.FindRoot(project.Start{Dir: a.dir})
		if err != nil {
			return err
		}
		opts.Dir = root.Working
		if from != "" {
			if opts.Dump, err = readDump(a, from); err != nil {
				return err
			}
		}
		result, err := adopt.Init(cmd.Context(), opts)
		if lines := result.Summary(a.program); len(lines) > 0 {
			fmt.Fprintln(a.stderr, report.Printable(strings.Join(lines, "\n")))
		}
		return err
	}
	return cmd
}

func readDump(a *app, name string) (*facts.Dump, error) {
	in := a.stdin
	if name == "-" {
		name = "standard input"
	} else {
		if !filepath.IsAbs(name) {
			name = filepath.Join(a.dir, name)
		}
		file, err := os.Open(name)
		if err != nil {
			return nil, fmt.Errorf("--from: %w; save it with: %s", err, facts.DumpCommand)
		}
		defer file.Close()
		in = file
	}
	data, err := source.ReadAll(name, in)
	if err != nil {
		return nil, err
	}
	return facts.ReadDump(name, data)
}
