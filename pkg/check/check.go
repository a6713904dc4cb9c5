// Package check defines rules and findings, and runs the checkers that give them.
//
// A finding is a result. An error means that the cluster could not be checked.
// Checkers know nothing of waivers, levels set in configuration, or source lines.
package check

import (
	"cmp"
	"context"

	"github.com/ensemblectl/ensemblectl/internal/parallel"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// A Checker judges clusters by some rules. It is safe for concurrent use.
type Checker interface {
	Rules() []Rule
	// Check leaves out the rules whose IDs are in skip.
	Check(ctx context.Context, cluster *inventory.Inventory, skip []string) (Result, error)
}

// Run judges one cluster with every checker.
func Run(ctx context.Context, cluster *inventory.Inventory, checkers []Checker, skip []string) (Result, error) {
	var gaps Result
	for _, gap := range cluster.Gaps() {
		gaps.Unseen = append(gaps.Unseen, Unseen{Overlay: gap.Unit, Object: gap.ID, Reason: gap.Reason, Help: gap.Help, Remote: gap.Remote})
	}
	// Rego uses one core, so the checkers run side by side.
	results := make([]Result, len(checkers))
	err := parallel.Each(len(checkers), len(checkers), func(i int) (err error) {
		results[i], err = checkers[i].Check(ctx, cluster, skip)
		soften(results[i].Findings, cluster.Input)
		return err
	})
	if err != nil {
		return Result{}, err
	}
	return Merge(append(results, gaps)...), nil
}

// Rules lists the checkers' rules, [Sorted].
func Rules(checkers ...Checker) (all []Rule) {
	for _, checker := range checkers {
		all = append(all, checker.Rules()...)
	}
	return Sorted(all)
}

// Sorted puts the built-in rules before the user's, each by ID.
func Sorted(all []Rule) []Rule {
	return sortedSet(all, func(a, b Rule) int { return cmp.Or(falseFirst(a.Custom, b.Custom), cmp.Compare(a.ID, b.ID)) })
}

// soften makes warnings of the errors in units whose objects may differ from those that were built.
func soften(findings []Finding, in inventory.Input) {
	type side struct {
		unit    string
		removed bool
	}
	units := map[side]inventory.Deployment{}
	for _, unit := range in.Units {
		units[side{unit.Name, false}] = unit.Deployment
	}
	for _, unit := range in.Previous {
		units[side{unit.Name, true}] = unit.Deployment
	}
	for i, f := range findings {
		if unit := units[side{f.Overlay, f.Removed}]; unit.Uncertain || unit.Guessed[f.Object] {
			findings[i].Level = Warning
		}
	}
}
