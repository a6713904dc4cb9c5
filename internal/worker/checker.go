package worker

import (
	"context"
	"errors"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
)

// Checker returns an engine's checker, run in a worker. The policies are those that it was made of.
func (p *Pool) Checker(engine *lint.Engine, policies []lint.Module) check.Checker {
	return policyChecker{engine, p, policies}
}

type policyChecker struct {
	*lint.Engine
	pool     *Pool
	policies []lint.Module
}

func (c policyChecker) Check(ctx context.Context, cluster *inventory.Inventory, skip []string) (check.Result, error) {
	got, err := c.pool.do(ctx, request{Job: lintJob, Policies: c.policies, Input: cluster.Input, Skip: skip})
	if died, ok := errors.AsType[*deathError](err); ok {
		return check.Result{}, policyDeath(c.policies, died)
	}
	return got.Result, err
}
