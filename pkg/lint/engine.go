package lint

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// workloadsFile is the library whose list of workloads is counted in every result.
const workloadsFile = "lib/workloads.rego"

// A Module is one of the user's Rego files.
type Module struct {
	File   string // relative to the root
	Source string
}

// An Engine judges clusters. It is safe for concurrent use.
type Engine struct {
	library *Library
	custom  *customPolicies

	lock     sync.Mutex
	programs map[string]program // by the library's files that they are made of
}

// A program gives compiled Rego, which it compiles when it is first called.
type program func() (*ast.Compiler, error)

// New makes an engine of the built-in rules and the user's policies. It
// compiles the latter at once, and the former only when they are needed.
func New(custom []Module) (*Engine, error) {
	library, err := builtIn()
	if err != nil {
		return nil, err
	}
	return library.New(custom)
}

// Rules implements [check.Checker].
func (e *Engine) Rules() []check.Rule {
	var all []check.Rule
	for _, r := range slices.Concat(e.library.rules, e.custom.rules, e.custom.conftest.rules) {
		all = append(all, r.Rule)
	}
	return all
}

// Prepare loads what any cluster of a distro will need, for a caller that is
// still waiting for its objects. [Engine.Check] reports whatever fails here.
func (e *Engine) Prepare(distro string) {
	always := slices.DeleteFunc(slices.Clone(e.library.rules), func(r *rule) bool { return !r.appliesTo(distro) || len(r.needs) > 0 })
	_, _ = e.library.precompiledModules(programFiles(always))
	_, _ = e.library.tables()
}

// programFiles gives the files of some rules, and workloadsFile.
func programFiles(rules []*rule) []string {
	files := []string{workloadsFile}
	for _, r := range rules {
		files = append(files, r.file)
	}
	return files
}

// programFor gives the compiled form of some rules.
func (e *Engine) programFor(rules []*rule) program {
	files := programFiles(rules)
	e.lock.Lock()
	defer e.lock.Unlock()
	key := strings.Join(files, " ")
	if e.programs[key] == nil {
		e.programs[key] = sync.OnceValues(func() (*ast.Compiler, error) { return e.library.compile(files) })
	}
	return e.programs[key]
}

// Lint is [Engine.Check] for a cluster whose objects are not yet placed.
func (e *Engine) Lint(ctx context.Context, in inventory.Input, skip ...string) (check.Result, error) {
	return e.Check(ctx, inventory.New(in), skip)
}

// Check implements [check.Checker].
func (e *Engine) Check(ctx context.Context, cluster *inventory.Inventory, skip []string) (check.Result, error) {
	if err := checkDistro(cluster.Input.Cluster.Distro); err != nil {
		return check.Result{}, err
	}
	all := newSubjects(cluster, len(e.custom.rules) > 0)
	document, err := all.document()
	if err != nil {
		return check.Result{}, err
	}
	tables, err := e.library.tables()
	if err != nil {
		return check.Result{}, err
	}
	run := &run{subjects: all, skip: skip, evaluator: evaluator{
		store: newStore(tables, conftestFile("")), input: document, cache: topdown.NewVirtualCache(),
	}}
	if err := e.judgeBuiltIn(ctx, run); err != nil {
		return check.Result{}, err
	}
	if err := e.custom.judge(ctx, run, tables); err != nil {
		return check.Result{}, err
	}
	return check.Merge(run.result), nil
}

func (e *Engine) judgeBuiltIn(ctx context.Context, run *run) error {
	rules := run.enabled(e.library.rules)
	compiler, err := e.programFor(rules)()
	if err != nil {
		return err
	}
	if err := run.countWorkloads(ctx, compiler); err != nil {
		return err
	}
	for _, r := range rules {
		if err := run.judge(ctx, compiler, r); err != nil {
			return err
		}
	}
	return nil
}

func checkDistro(distro string) error {
	if !slices.Contains(inventory.Distros, distro) {
		return fmt.Errorf("unknown distro %q; use %s", distro, strings.Join(inventory.Distros, ", "))
	}
	return nil
}
