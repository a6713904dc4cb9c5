// Package config reads ensemble.yaml. Anything that it does not understand is
// an error with a line, since a misspelt key would otherwise weaken the gate.
package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// File is the name of the configuration file, which also marks the root.
const File = "ensemble.yaml"

// A Config is the content of ensemble.yaml. Its paths are clean, slash-separated
// and relative to the root.
type Config struct {
	Output   string
	Branch   string    // the one that is deployed; empty if the clone is to show it
	Clusters []Cluster // sorted by name
	Rules    map[string]Setting
	Waivers  []Waiver
	Policies []Pattern
	Schemas  []Pattern
	Remote   []string
	Mirrors  map[string]string // by URL prefix: a URL, or a directory in the root
	Helm     bool

	Repository []string // the URLs by which controllers know this repository
	HoldsData  []string // as "group/Kind"

	References, Makers []inventory.Row
}

// Default is the configuration of a root that has no ensemble.yaml.
func Default() *Config {
	return &Config{Output: "rendered"}
}

// A Cluster is a place that overlays are deployed to.
type Cluster struct {
	inventory.Cluster
	Branch       string // empty if it is the file's
	Overlays     []Overlay
	Context      []Pattern
	Bootstrap    []Pattern // what the controller starts from
	Destinations []string  // Argo CD's names for it; empty if that is its own
	Snapshot     Pattern   // one file, and no glob; its path is empty if there is none
}

// An Overlay is one entry of a cluster's overlays.
type Overlay struct {
	Pattern
	Namespace string // where objects that name none land
	Output    string // the folder below the output root, if it is not the overlay's path
}

// A Setting is the level that a user gave a rule.
type Setting struct {
	Level check.Level
	Line  int
}

// Cluster returns the cluster of that name.
func (c *Config) Cluster(name string) (Cluster, bool) {
	i, ok := slices.BinarySearchFunc(c.Clusters, name, func(c Cluster, name string) int { return cmp.Compare(c.Name, name) })
	if !ok {
		return Cluster{}, false
	}
	return c.Clusters[i], true
}

// BranchOf returns the branch that a cluster deploys, or "" if none is named.
func (c *Config) BranchOf(cluster string) string {
	declared, _ := c.Cluster(cluster)
	return cmp.Or(declared.Branch, c.Branch)
}

// Reads reports whether anything that the file names could lie in a directory.
func (c *Config) Reads(dir string) bool {
	whole := slices.Concat(c.Policies, c.Schemas) // a directory stands for all the files below it
	for _, cluster := range c.Clusters {
		whole = slices.Concat(whole, cluster.Context, cluster.Bootstrap)
		if slices.ContainsFunc(cluster.Overlays, func(o Overlay) bool { return o.Enters(dir) }) {
			return true
		}
	}
	return slices.ContainsFunc(whole, func(p Pattern) bool { return p.Enters(dir) || p.Holds(dir) })
}

// ClusterNames lists the declared clusters.
func (c *Config) ClusterNames() []string {
	names := make([]string, len(c.Clusters))
	for i, cluster := range c.Clusters {
		names[i] = cluster.Name
	}
	return names
}

// Level returns the level set for a rule, or "" if the rule's own stands.
func (c *Config) Level(rule string) check.Level {
	return cmp.Or(c.Rules[rule].Level, c.Rules["*"].Level)
}

// CheckRules reports the first rule ID in the file that is not a known one.
func (c *Config) CheckRules(known []string) error {
	mustBeKnown := func(id string, line int) error {
		if slices.Contains(known, id) {
			return nil
		}
		return Errorf(line, "%s", UnknownRule(id, known))
	}
	for _, id := range slices.Sorted(maps.Keys(c.Rules)) {
		if err := mustBeKnown(id, c.Rules[id].Line); err != nil && id != "*" {
			return err
		}
	}
	for _, waiver := range c.Waivers {
		if err := mustBeKnown(waiver.Rule, waiver.Line); err != nil {
			return err
		}
	}
	return nil
}

// UnknownRule says that an ID is none of the known ones, and what to do.
func UnknownRule(id string, known []string) string {
	return fmt.Sprintf("unknown rule %q; %s", id, cmp.Or(Suggest(id, known), "`ensemblectl rules` lists them"))
}

// Errorf returns an error that points at a line of ensemble.yaml.
func Errorf(line int, format string, args ...any) error {
	return &manifest.Error{File: File, Line: line, Cause: fmt.Sprintf(format, args...)}
}
