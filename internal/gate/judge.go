package gate

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/cache"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// judge runs the rules on one cluster, unless the cache knows their verdict.
// Levels and waivers are applied afterwards, so no date or waiver is in the key.
func (r *run) judge(ctx context.Context, c *cluster) (err error) {
	input := inventory.Input{Cluster: c.Cluster.Cluster, Baseline: r.baseline != nil, Printing: r.verb == printing && !r.opts.Committed}
	input.Cluster.HoldsData = r.config.HoldsData
	if r.baseline != nil {
		// A change that removes a kind's last object may well drop the kind from the list too.
		input.Cluster.HoldsData = slices.Concat(r.config.HoldsData, r.baseline.config.HoldsData)
	}
	var skip []string
	for _, rule := range r.report.Rules {
		if r.config.Level(rule.ID) == check.Off {
			skip = append(skip, rule.ID)
		}
	}
	for _, m := range c.members {
		if m.named && r.opts.Namespace != "" {
			m.namespace = r.opts.Namespace
			if before := findMember(c.previous, m.path); before != nil {
				before.namespace = m.namespace
			}
		}
	}
	if r.cache != nil && findMember(c.members, plainName) == nil {
		key := r.verdictKey(c, input, skip)
		if verdict, ok := cache.Get[check.Result](r.cache, key); ok {
			c.verdict = verdict
			return nil
		}
		c.verdictKey = &key
	}

	if input.Units, err = overlays(c.members); err != nil {
		return err
	}
	if input.Previous, err = overlays(c.previous); err != nil {
		return err
	}
	for _, known := range c.context {
		objects, err := known.objects()
		if err != nil {
			return err
		}
		input.Context = append(input.Context, objects...)
	}
	c.verdict, err = check.Run(ctx, inventory.New(input), r.checkers(), skip)
	return err
}

// checkers lists all that judges a cluster. A user's policies run in a worker.
func (r *run) checkers() []check.Checker {
	var rego check.Checker = r.engine
	if len(r.policies) > 0 {
		rego = r.pool.Checker(r.engine, r.policies)
	}
	return []check.Checker{rego}
}

// prepareRules loads the rules while Kustomize builds. With a user's policies, a worker lints instead.
func (r *run) prepareRules(ctx context.Context, clusters []*cluster) {
	if len(r.policies) > 0 {
		return
	}
	select {
	case <-r.builds.missed:
		for _, c := range clusters {
			r.engine.Prepare(c.Distro)
		}
	case <-ctx.Done():
	}
}

func overlays(members []*member) ([]inventory.Unit, error) {
	all := make([]inventory.Unit, len(members))
	return all, each(len(members), runtime.GOMAXPROCS(0), func(i int) error {
		objects, err := members[i].content.objects()
		all[i] = inventory.Unit{Name: members[i].path, Namespace: members[i].namespace, Objects: objects}
		return err
	})
}

func (r *run) verdictKey(c *cluster, settings inventory.Input, skip []string) cache.Key {
	key := cache.NewKey("verdict", fmt.Sprintf("%#v", settings), fmt.Sprint(skip))
	for _, policy := range r.policies {
		key.Add("policy", policy.File, policy.Source)
	}
	add := func(c *content, about ...string) {
		about = slices.Grow(about, 2*len(c.files))
		for _, file := range c.files {
			about = append(about, file.Name, file.Digest)
		}
		key.Add(about...)
	}
	for _, m := range c.members {
		add(m.content, "overlay", m.path, m.namespace)
	}
	for _, m := range c.previous {
		add(m.content, "previous", m.path, m.namespace)
	}
	for _, known := range c.context {
		add(known, "context")
	}
	return key
}
