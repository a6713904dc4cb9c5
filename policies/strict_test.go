package policies_test

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/ensemblectl/ensemblectl/policies"
)

func regoFiles(t *testing.T) []string {
	t.Helper()
	return append(glob(t, "lib/*.rego"), glob(t, "rules/*/*.rego")...)
}

func parse(t *testing.T, file, source string) *ast.Module {
	t.Helper()
	module, err := ast.ParseModuleWithOpts(file, source, ast.ParserOptions{ProcessAnnotation: true})
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// compileStrictly runs every check of the compiler, which the engine leaves out for speed.
func compileStrictly(t *testing.T, modules map[string]*ast.Module) ast.Errors {
	t.Helper()
	var schema any
	if err := json.Unmarshal(policies.InputSchema, &schema); err != nil {
		t.Fatal(err)
	}
	schemas := ast.NewSchemaSet()
	schemas.Put(ast.SchemaRootRef, schema)
	input := &ast.Builtin{Name: "ensemble.input", Decl: types.NewFunction(types.Args(types.A), types.A)}
	capabilities := ast.CapabilitiesForThisVersion()
	capabilities.Builtins = append(capabilities.Builtins, input)
	compiler := ast.NewCompiler().WithStrict(true).WithSchemas(schemas).WithUseTypeCheckAnnotations(true).WithCapabilities(capabilities)
	compiler.Compile(modules)
	return compiler.Errors
}

func TestStrict(t *testing.T) {
	modules := map[string]*ast.Module{}
	for _, file := range regoFiles(t) {
		modules[file] = parse(t, file, string(readFile(t, file)))
	}
	for _, err := range compileStrictly(t, modules) {
		t.Error(err)
	}
}

func TestStrictRefusesAMisspeltInputKey(t *testing.T) {
	for _, ref := range []string{"input.object", "input.cluster.volumeZone", "input.changes[_].befor"} {
		errs := compileStrictly(t, map[string]*ast.Module{"a.rego": parse(t, "a.rego", "package a\nx if "+ref)})
		if !strings.Contains(errs.Error(), "undefined ref") {
			t.Errorf("%s: got %v", ref, errs)
		}
	}
}

// The type checker cannot see into objects, and the engine loads only what is imported.
func TestReferences(t *testing.T) {
	var schema struct {
		Definitions map[string]struct{ Properties map[string]json.RawMessage }
	}
	if err := json.Unmarshal(policies.InputSchema, &schema); err != nil {
		t.Fatal(err)
	}
	for _, file := range slices.DeleteFunc(regoFiles(t), isTestFile) {
		for _, rule := range parse(t, file, string(readFile(t, file))).Rules {
			ast.WalkRefs(rule, func(ref ast.Ref) bool {
				switch {
				case ref.HasPrefix(ast.MustParseRef("data.ensemble.tables")):
				case ref.HasPrefix(ast.DefaultRootRef):
					t.Errorf("%s:%d: import the library of %v by name", file, rule.Location.Row, ref)
				case len(ref) > 2 && ref[len(ref)-2].Equal(ast.StringTerm("ensemble")):
					key, ok := ref[len(ref)-1].Value.(ast.String)
					if ok && schema.Definitions["ensemble"].Properties[string(key)] == nil {
						t.Errorf("%s:%d: there is no %v", file, rule.Location.Row, ref)
					}
				}
				return false
			})
		}
	}
}

func isTestFile(file string) bool { return strings.HasSuffix(file, "_test.rego") }

func TestEverythingButTestsIsEmbedded(t *testing.T) {
	for _, file := range append(glob(t, "lib/*"), glob(t, "rules/*/*")...) {
		if _, err := fs.Stat(policies.FS, filepath.ToSlash(file)); (err == nil) == isTestFile(file) {
			t.Errorf("%s: embedded is %v; see the patterns in embed.go", file, err == nil)
		}
	}
}
