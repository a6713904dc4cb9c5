package gate

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/cache"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/parallel"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/validate"
)

// A checker is a project's rules, as one command applies them. It is never changed once made.
type checker struct {
	project  *project.Project
	rules    ruleSet
	strict   bool
	printing bool // the objects are not written into Git
}

// A verdict is what the rules made of one cluster, before levels and waivers.
// Those are applied afterwards, so that no date or waiver is in the cache's key.
type verdict struct {
	outcome
	cluster load.Cluster
}

// An outcome is the part of a verdict that the cache keeps.
type outcome struct {
	check.Result
	BaselineNotes []string
}

func (c checker) verdicts(ctx context.Context, clusters []load.Cluster) ([]verdict, error) {
	all := make([]verdict, len(clusters))
	return all, parallel.Each(len(clusters), runtime.GOMAXPROCS(0), func(i int) (err error) {
		all[i], err = c.verdict(ctx, clusters[i])
		return err
	})
}

// verdict runs the rules on one cluster, unless the cache knows their result.
func (c checker) verdict(ctx context.Context, cluster load.Cluster) (verdict, error) {
	isPlain := func(unit load.Unit) bool { return unit.Name == load.PlainUnit }
	if c.project.Cache == nil || slices.ContainsFunc(cluster.Units, isPlain) {
		found, err := c.run(ctx, cluster, nil)
		return verdict{found, cluster}, err
	}
	key := c.key(cluster)
	if found, known := cache.Get[outcome](c.project.Cache, key); known {
		return verdict{found, cluster}, nil
	}
	passesKey := cache.NewKey("valid", c.project.Root.Dir, cluster.Chosen.Name)
	passes, _ := cache.Get[[]validate.Pass](c.project.Cache, passesKey)
	memory := validate.Remember(passes)
	found, err := c.run(ctx, cluster, memory)
	if err == nil {
		cache.Put(c.project.Cache, passesKey, memory.Passes())
		cache.Put(c.project.Cache, key, found)
	}
	return verdict{found, cluster}, err
}

func (c checker) run(ctx context.Context, cluster load.Cluster, memory *validate.Memory) (found outcome, err error) {
	input, err := cluster.Input()
	if err != nil {
		return found, err
	}
	for _, unit := range cluster.Previous {
		loaded, _ := unit.Content.Load() // Input has returned any error
		found.BaselineNotes = append(found.BaselineNotes, loaded.Notes...)
	}
	input.Printing = c.printing
	found.Result, err = check.Run(ctx, inventory.New(input), []check.Checker{c.rules.rego, validate.Checker{Memory: memory}}, c.rules.off)
	return found, err
}

func (c checker) key(cluster load.Cluster) cache.Key {
	key := cache.NewKey("verdict", cluster.Facts.Digest(), cluster.Schemas.Digest(), fmt.Sprint(cluster.Baseline != nil, c.printing, c.rules.off))
	for _, policy := range c.rules.policies {
		key.Add("policy", policy.File, policy.Source)
	}
	add := func(content *project.Content, about ...string) {
		about = slices.Grow(about, 2*len(content.Files))
		for _, file := range content.Files {
			about = append(about, file.Name, file.Digest)
		}
		key.Add(about...)
	}
	for _, unit := range cluster.Units {
		add(unit.Content, "overlay", unit.Name, unit.Namespace, describeDeployment(unit.Deployment))
	}
	for _, unit := range cluster.Previous {
		add(unit.Content, "previous", unit.Name, unit.Namespace, describeDeployment(unit.Deployment))
	}
	key.Add(fmt.Sprintf("%q %#v %#v %#v", cluster.NoBaseline, cluster.Followed, cluster.Obstacles, cluster.Targets))
	for _, known := range cluster.Context {
		add(known, "context")
	}
	return key
}

// describeDeployment prints every field, so that a new one is in the key too. Objects go as text, which is shorter.
func describeDeployment(d inventory.Deployment) string {
	var text []byte
	for _, owner := range d.Owners {
		text = fmt.Appendf(text, "%s %s ", owner.Object.JSON, owner.After.JSON)
		owner.Object.JSON, owner.Object.YAML, owner.After.JSON, owner.After.YAML = nil, nil, nil, nil
		text = fmt.Appendf(text, "%#v", owner)
	}
	d.Owners = nil
	return string(fmt.Appendf(text, "%#v", d))
}
