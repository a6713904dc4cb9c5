package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// gateFlags adds the flags that say what to check, and against what.
func (a *app) gateFlags(cmd *cobra.Command, opts *gate.Options) {
	flags := cmd.Flags()
	flags.StringVar(&opts.Cluster, "cluster", "", "select the cluster `NAME` of ensemble.yaml")
	flags.StringVar(&opts.Distro, "distro", "", "judge what no cluster claims as the distro `NAME`")
	flags.StringVar(&opts.Base, "base", "", "the branch or commit `REV` that is deployed (default: the CI's target, or the remote's default branch)")
	flags.BoolVar(&opts.Strict, "strict", false, "fail on warnings too")
	flags.BoolVar(&opts.NoCache, "no-cache", false, "neither read nor write the cache")
	complete(cmd, "distro", func() []string { return inventory.Distros })
	complete(cmd, "cluster", a.clusterNames)
}

func stagedFlag(cmd *cobra.Command, opts *gate.Options) {
	cmd.Flags().BoolVar(&opts.Staged, "staged", false, "read Git's index, to judge what is being committed")
}

func complete(cmd *cobra.Command, flag string, choices func() []string) {
	// It fails only for an unknown flag.
	_ = cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return choices(), cobra.ShellCompDirectiveNoFileComp
	})
}

func completeDirectories(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// clusterNames serves completion, which has no way to show an error.
func (a *app) clusterNames() []string {
	root, err := project.FindRoot(project.Start{Dir: a.dir})
	if err != nil {
		return nil
	}
	data, _ := os.ReadFile(filepath.Join(root.Dir, config.File))
	declared, err := config.Parse(data)
	if err != nil {
		return nil
	}
	return declared.ClusterNames()
}

// A choice is a flag that takes one of a few words. The first is its default.
type choice struct {
	value   string
	allowed []string
}

func formatFlag(cmd *cobra.Command, allowed []string) *choice {
	format := &choice{value: allowed[0], allowed: allowed}
	cmd.Flags().Var(format, "format", fmt.Sprintf("print as one of %v", allowed))
	complete(cmd, "format", func() []string { return allowed })
	return format
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "NAME" }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("%s", config.Choices(value, c.allowed))
	}
	c.value = value
	return nil
}
