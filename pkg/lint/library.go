package lint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"golang.org/x/sync/errgroup"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/policies"
)

const (
	tableSuffix = ".data.json"
	ownPrefix   = "\x00" // keeps our modules' names apart from the user's
)

// A Library is a set of built-in rules with the Rego that they share, laid out
// like package policies. It parses a file only when a rule needs it.
type Library struct {
	// TestContext, if set, edits the context that a Rego test passes to ensemble.input.
	TestContext func([]manifest.Object) []manifest.Object

	fsys        fs.FS
	rules       []*rule // sorted by ID
	libs        []string
	parsed      map[string]func() (*ast.Module, error) // by file
	precompiled map[string]func() (precompiled, error) // likewise
	tables      func() (*ast.Term, error)
}

var builtIn = sync.OnceValues(func() (*Library, error) { return Open(policies.FS) })

// Open reads a library's list of rules. [New] and [Test] use the embedded one.
func Open(fsys fs.FS) (*Library, error) {
	library := &Library{
		fsys:        fsys,
		precompiled: map[string]func() (precompiled, error){},
		parsed:      map[string]func() (*ast.Module, error){},
		tables:      sync.OnceValues(func() (*ast.Term, error) { return readTables(fsys) }),
	}
	libs, libsErr := fs.Glob(fsys, "lib/*.rego")
	rules, rulesErr := fs.Glob(fsys, "rules/*/rule.rego")
	if err := errors.Join(libsErr, rulesErr); err != nil {
		return nil, err
	}
	library.libs = slices.DeleteFunc(libs, func(file string) bool { return strings.HasSuffix(file, "_test.rego") })
	for _, file := range slices.Concat(library.libs, rules) {
		library.precompiled[file] = sync.OnceValues(func() (precompiled, error) { return readPrecompiled(fsys, file) })
		library.parsed[file] = sync.OnceValues(func() (*ast.Module, error) {
			source, err := fs.ReadFile(fsys, file)
			if err != nil {
				return nil, err
			}
			module, err := ast.ParseModuleWithOpts(file, string(source), ast.ParserOptions{Capabilities: capabilities()})
			return module, regoError(err)
		})
	}
	for _, file := range rules {
		rule, err := readRule(fsys, file)
		if err != nil {
			return nil, err
		}
		library.rules = append(library.rules, rule)
	}
	return library, nil
}

// fileOf gives the library's file that holds a document, or "".
func (l *Library) fileOf(ref ast.Ref) string {
	if len(ref) < 4 || !ref[0].Equal(ast.DefaultRootDocument) || text(ref[1]) != "ensemble" {
		return ""
	}
	file := map[string]string{"lib": "lib/%s.rego", "rules": "rules/%s/rule.rego"}[text(ref[2])]
	file = strings.Replace(file, "%s", text(ref[3]), 1)
	if l.parsed[file] == nil {
		return ""
	}
	return file
}

// importsOf lists the library's files that a module imports.
func (l *Library) importsOf(module *ast.Module) (files []string) {
	for _, imported := range module.Imports {
		ref, _ := imported.Path.Value.(ast.Ref)
		if file := l.fileOf(ref); file != "" {
			files = append(files, file)
		}
	}
	return files
}

// load parses files, and whatever they import, into modules.
func (l *Library) load(modules map[string]*ast.Module, files []string) error {
	var (
		lock  sync.Mutex
		group errgroup.Group
		visit func(file string)
	)
	visit = func(file string) {
		lock.Lock()
		defer lock.Unlock()
		if _, seen := modules[ownPrefix+file]; seen || l.parsed[file] == nil {
			return
		}
		modules[ownPrefix+file] = nil
		group.Go(func() error {
			module, err := l.parsed[file]()
			if err != nil {
				return err
			}
			for _, imported := range l.importsOf(module) {
				visit(imported)
			}
			lock.Lock()
			defer lock.Unlock()
			modules[ownPrefix+file] = module
			return nil
		})
	}
	for _, file := range files {
		visit(file)
	}
	return group.Wait()
}

// readTables gives the value of data.ensemble.tables.
func readTables(fsys fs.FS) (*ast.Term, error) {
	files, err := fs.Glob(fsys, "lib/*"+tableSuffix)
	if err != nil {
		return nil, err
	}
	var tables []item
	decoder := newDecoder()
	decoder.plain = true
	for _, file := range files {
		data, err := fs.ReadFile(fsys, file)
		if err != nil {
			return nil, err
		}
		var compact bytes.Buffer
		if err := json.Compact(&compact, data); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		table, err := decoder.decode(compact.Bytes(), "")
		if err != nil {
			return nil, fmt.Errorf("%s %w", file, err)
		}
		tables = append(tables, entry(strings.TrimSuffix(path.Base(file), tableSuffix), table))
	}
	return ast.ObjectTerm(tables...), nil
}

// New is like the function [New], with this library's rules.
func (l *Library) New(custom []Module) (*Engine, error) {
	policies, err := l.compileCustom(custom)
	if err != nil {
		return nil, err
	}
	return &Engine{library: l, custom: policies, programs: map[string]program{}}, nil
}
