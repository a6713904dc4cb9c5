package gate

import (
	"cmp"
	"context"

	"github.com/ensemblectl/ensemblectl/internal/filecheck"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
	"github.com/ensemblectl/ensemblectl/pkg/validate"
)

// A ruleSet is every rule of a project, and what evaluates them.
type ruleSet struct {
	list     []check.Rule
	levels   map[string]check.Level // by ID; empty where the rule's own stands
	off      []string
	rego     check.Checker
	policies []lint.Module
	engine   *lint.Engine
}

func loadRules(p *project.Project, keepChangeRules bool) (rules ruleSet, err error) {
	settings := p.Today.Config
	if rules.policies, err = p.Today.Policies(); err != nil {
		return ruleSet{}, err
	}
	if rules.engine, err = lint.New(rules.policies); err != nil {
		return ruleSet{}, err
	}
	rules.rego = rules.engine
	if len(rules.policies) > 0 {
		rules.rego = p.Workers.Checker(rules.engine, rules.policies) // a user's policy may never end
	}

	rules.list, rules.levels = check.Sorted(append(check.Rules(rules.rego, validate.Checker{}), filecheck.Rules()...)), map[string]check.Level{}
	ids := make([]string, len(rules.list))
	for i, rule := range rules.list {
		level := settings.Level(rule.ID)
		if rule.Level == check.Off {
			level = cmp.Or(settings.Rules[rule.ID].Level, check.Off) // "*" switches no rule on
		}
		if level == check.Off && rule.Baseline && keepChangeRules {
			level = check.Warning
		}
		if ids[i], rules.levels[rule.ID] = rule.ID, level; level == check.Off {
			rules.off = append(rules.off, rule.ID)
		}
	}
	return rules, settings.CheckRules(ids)
}

func (r ruleSet) isOff(id string) bool {
	return r.levels[id] == check.Off
}

// prepare loads the Rego while Kustomize builds. With a user's policies, a worker evaluates it instead.
func (r ruleSet) prepare(ctx context.Context, cacheMissed <-chan struct{}, clusters []selection.Cluster) {
	if len(r.policies) > 0 {
		return
	}
	select {
	case <-cacheMissed:
		for _, c := range clusters {
			r.engine.Prepare(c.Distro)
		}
	case <-ctx.Done():
	}
}
