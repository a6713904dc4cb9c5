// Package worker runs Kustomize and users' policies in child processes.
//
// Kustomize keeps global state, cannot be cancelled, and can exit or exhaust
// its process. A few long-lived children, each doing one job at a time under a
// deadline and a memory cap, contain all three and still use every core.
//
// A program that makes a [Pool] must call [ServeIfChild] first thing in main.
package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
	"github.com/ensemblectl/ensemblectl/pkg/trace"
)

// The limits on one job.
const (
	MaxMemory  = 1536 << 20
	maxTime    = 5 * time.Minute
	maxWorkers = 8
)

// A Pool starts workers as they are needed. It is safe for concurrent use.
type Pool struct {
	spec    source.Spec
	fetched string // holds what this pool's builds fetched; the first to fetch makes it
	maxTime time.Duration
	turns   chan struct{} // holds one token for each running job

	mu   sync.Mutex
	idle []*process
}

// NewPool returns a pool whose workers read the files of a spec.
func NewPool(spec source.Spec) *Pool {
	fetched := filepath.Join(os.TempDir(), "ensemblectl-"+rand.Text())
	return &Pool{spec: spec, fetched: fetched, maxTime: maxTime, turns: make(chan struct{}, min(runtime.GOMAXPROCS(0), maxWorkers))}
}

// FetchedDir is where this run's builds keep what they fetch.
func (p *Pool) FetchedDir() string { return p.fetched }

// Size returns how many jobs run at once.
func (p *Pool) Size() int {
	return cap(p.turns)
}

// Close ends the workers. No job may be running.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	var stopped sync.WaitGroup
	for _, worker := range p.idle {
		stopped.Go(worker.stop)
	}
	stopped.Wait()
	p.idle = nil
	_ = os.RemoveAll(p.fetched) // a leftover harms no result
}

// A Built is an overlay's build, with everything that it asked of the files.
type Built struct {
	render.Result
	Reads []source.Read
}

// Build builds one unit of a commit, or with none of the pool's own files.
// Its errors have the types that [render.Build] gives them.
func (p *Pool) Build(ctx context.Context, commit string, how recipe.Recipe, options render.Options) (*Built, error) {
	got, err := p.do(ctx, request{Job: buildJob, Commit: commit, Recipe: how, Options: options})
	if died, ok := errors.AsType[*deathError](err); ok {
		return nil, fmt.Errorf("%s: the build %w", how.Name(), died)
	}
	return &got.Built, err
}

// Locate finds the source position of each query in one unit.
func (p *Pool) Locate(ctx context.Context, commit string, how recipe.Recipe, options render.Options, queries []trace.Query) ([]recipe.Place, error) {
	got, err := p.do(ctx, request{Job: locateJob, Commit: commit, Recipe: how, Options: options, Queries: queries})
	return got.Places, err
}

// Test runs the Rego tests of the user's policies.
func (p *Pool) Test(ctx context.Context, policies []lint.Module) ([]lint.TestResult, error) {
	got, err := p.do(ctx, request{Job: testJob, Policies: policies})
	if died, ok := errors.AsType[*deathError](err); ok {
		return nil, policyDeath(policies, died)
	}
	return got.Tests, err
}

func policyDeath(policies []lint.Module, died *deathError) error {
	if len(policies) == 1 {
		return fmt.Errorf("%s: the policy %w", policies[0].File, died)
	}
	return fmt.Errorf("%s and %d more: a policy %w", policies[0].File, len(policies)-1, died)
}

func (p *Pool) do(ctx context.Context, job request) (reply, error) {
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-ctx.Done():
		return reply{}, ctx.Err()
	}
	worker, err := p.take()
	if err != nil {
		return reply{}, fmt.Errorf("start a worker: %w", err)
	}
	job.Options.Store.Run = p.fetched
	got, err := worker.do(ctx, job, p.maxTime)
	if err != nil {
		return reply{}, err
	}
	p.mu.Lock()
	p.idle = append(p.idle, worker)
	p.mu.Unlock()
	if got.Failure != nil {
		return reply{}, got.Failure
	}
	return got, nil
}

func (p *Pool) take() (*process, error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mu.Unlock()
		worker := p.idle[last]
		p.idle = p.idle[:last]
		return worker, nil
	}
	p.mu.Unlock()
	return start(p.spec)
}
