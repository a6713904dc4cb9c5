package lint

import (
	"context"
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// A run is one call of [Engine.Check].
type run struct {
	evaluator
	subjects *subjects
	skip     []string
	result   check.Result
}

// enabled gives the rules that can fire on this cluster.
func (r *run) enabled(rules []*rule) []*rule {
	return slices.DeleteFunc(slices.Clone(rules), func(rule *rule) bool {
		return !rule.appliesTo(r.subjects.Input.Cluster.Distro) || slices.Contains(r.skip, rule.ID) || !rule.canFire(r.input) && !r.hasOwnerOf(rule.needs)
	})
}

// hasOwnerOf reports whether a unit's owner is of one of some kinds. A spoke's owners are not among its objects.
func (r *run) hasOwnerOf(kinds []string) bool {
	return slices.ContainsFunc(r.subjects.Input.Units, func(unit inventory.Unit) bool {
		return len(unit.Owners) > 0 && slices.Contains(kinds, unit.Owners[0].Object.Group+"/"+unit.Owners[0].Object.Kind)
	})
}

// judge adds one rule's results.
func (r *run) judge(ctx context.Context, compiler *ast.Compiler, rule *rule) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("rule %s: %w", rule.ID, err)
		}
	}()
	findings, err := r.value(ctx, compiler, rule.document("findings"))
	if err != nil {
		return err
	}
	if err := addFindings(&r.result, r.subjects, rule, findings); err != nil {
		return fmt.Errorf("%s: %w", rule.file, err)
	}
	undecided, err := r.value(ctx, compiler, rule.document("undecided"))
	if err != nil {
		return err
	}
	if err := addUndecided(&r.result, r.subjects, rule, undecided); err != nil {
		return fmt.Errorf("%s: %w", rule.file, err)
	}
	return nil
}

func (r *run) countWorkloads(ctx context.Context, compiler *ast.Compiler) error {
	list, err := r.value(ctx, compiler, dataRef("ensemble", "lib", "workloads", "all"))
	if err != nil {
		return err
	}
	workloads, _ := members(list)
	r.result.Workloads = map[string]int{}
	counted := make(map[*inventory.Entry]bool, len(workloads))
	for _, workload := range workloads {
		if s := r.subjects.find(field(workload, "object")); s != nil && s.Origin == inventory.FromUnit && !counted[s] {
			counted[s] = true
			r.result.Workloads[s.Unit]++
		}
	}
	return nil
}
