package worker

import (
	"context"
	"encoding/gob"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"

	"github.com/ensemblectl/ensemblectl/internal/memory"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/worker/isolate"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
	"github.com/ensemblectl/ensemblectl/pkg/trace"
)

const (
	childArgument  = "__worker"
	exitOverMemory = 3
	grace          = 500 * time.Millisecond // for a job to end its own children
)

type job uint8

const (
	buildJob job = iota
	locateJob
	lintJob
	testJob
)

type request struct {
	Spec     *source.Spec // in the first request only
	Job      job
	Commit   string // read this in place of the spec's files
	Recipe   recipe.Recipe
	Options  render.Options
	Queries  []trace.Query
	Policies []lint.Module
	Input    inventory.Input
	Skip     []string
}

type reply struct {
	Failure *failure
	Built   Built
	Places  []recipe.Place
	Result  check.Result
	Tests   []lint.TestResult
}

// ServeIfChild turns this process into a worker if a [Pool] started it, and
// then does not return.
func ServeIfChild() {
	if len(os.Args) != 2 || os.Args[1] != childArgument {
		return
	}
	replies := os.Stdout
	os.Stdout = os.Stderr // a library's stray print must not enter the stream
	// Ctrl-C reaches the whole process group, but the parent decides what ends.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM)
	memory.Tune(MaxMemory / 2)
	debug.SetMaxStack(256 << 20)
	go capMemory()
	serve(os.Stdin, replies)
	_ = os.Remove(os.TempDir()) // it is this worker's own, and the parent may be gone
	os.Exit(0)
}

func capMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(25 * time.Millisecond) {
		if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > MaxMemory {
			os.Exit(exitOverMemory)
		}
	}
}

// serve answers requests until its input ends, as it does when the parent dies.
func serve(in io.Reader, out io.Writer) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	requests := make(chan request)
	go func() {
		for decoder := gob.NewDecoder(in); ; {
			var next request
			if decoder.Decode(&next) != nil {
				close(requests)
				cancel()
				time.Sleep(grace)
				os.Exit(0) // Kustomize does not heed the context
			}
			requests <- next
		}
	}()

	c := child{stores: map[string]source.Store{}}
	encoder := gob.NewEncoder(out)
	for next := range requests {
		got, err := c.do(ctx, next)
		if err != nil {
			got = reply{Failure: newFailure(err)}
		}
		if encoder.Encode(got) != nil {
			break
		}
	}
	for _, release := range c.releases {
		release()
	}
}

// A child keeps what one job has set up for the next.
type child struct {
	spec     source.Spec
	stores   map[string]source.Store // by commit
	releases []func()
	engine   *lint.Engine
}

func (c *child) open(ctx context.Context, commit string) (source.Store, error) {
	if store := c.stores[commit]; store != nil {
		return store, nil
	}
	spec := c.spec
	if commit != "" {
		spec = source.Spec{Root: spec.Root, Commit: commit}
	}
	store, release, err := source.Open(ctx, spec)
	if err == nil {
		c.stores[commit], c.releases = store, append(c.releases, release)
	}
	return store, err
}

func (c *child) do(ctx context.Context, r request) (got reply, err error) {
	if r.Spec != nil {
		c.spec = *r.Spec
		c.releases = append(c.releases, func() { _ = os.RemoveAll(r.Options.Store.Run) }) // the parent may be gone
	}
	var store source.Store
	if r.Job == buildJob || r.Job == locateJob {
		if store, err = c.open(ctx, r.Commit); err != nil {
			return got, err
		}
	}
	if len(r.Options.Remote) > 0 || r.Options.Helm {
		_ = os.Mkdir(os.TempDir(), 0o700) // a build that needs it will say why it failed
	}
	if r.Commit != "" && len(r.Options.Mirrors) > 0 {
		today, err := c.open(ctx, "")
		if err != nil {
			return got, err
		}
		r.Options.Spare = source.FS{Store: today}
	}
	r.Options.Isolate = isolate.Run
	switch r.Job {
	case buildJob:
		recorder := source.Record(store)
		result, err := build(ctx, source.FS{Store: recorder}, r.Recipe, r.Options)
		if err != nil {
			return got, err
		}
		got.Built = Built{Result: *result, Reads: recorder.Reads()}
	case locateJob:
		got.Places = locate(ctx, source.FS{Store: store}, r.Recipe, r.Options, r.Queries)
	case lintJob:
		if c.engine == nil {
			if c.engine, err = lint.New(r.Policies); err != nil {
				return got, err
			}
		}
		got.Result, err = c.engine.Lint(ctx, r.Input, r.Skip...)
	case testJob:
		got.Tests, err = lint.Test(ctx, r.Policies)
	}
	return got, err
}
