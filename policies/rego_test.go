// These tests read Rego from disk, so a binary from `go test -c` sees every edit.
package policies_test

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ensemblectl/ensemblectl/pkg/lint"
)

// libraryOf holds only the named rules, so that a broken one fails only its own tests.
func libraryOf(t testing.TB, ids ...string) *lint.Library {
	t.Helper()
	files := glob(t, "lib/*.*")
	for _, id := range ids {
		files = append(files, "rules/"+id+"/rule.rego")
	}
	fsys := fstest.MapFS{}
	for _, file := range files {
		fsys[filepath.ToSlash(file)] = &fstest.MapFile{Data: readFile(t, file)}
	}
	library, err := lint.Open(fsys)
	if err != nil {
		t.Fatal(err)
	}
	return library
}

// A regoSuite is the Rego tests of one rule, or those of one library as lib/<name>.
type regoSuite struct {
	name         string
	rules, files []string
}

func regoSuites(t *testing.T) (suites []regoSuite) {
	t.Helper()
	for _, file := range glob(t, "rules/*/rule.rego") {
		dir := filepath.Dir(file)
		id := filepath.Base(dir)
		suites = append(suites, regoSuite{name: id, rules: []string{id}, files: glob(t, dir+"/*_test.rego")})
	}
	for _, file := range glob(t, "lib/*_test.rego") {
		suites = append(suites, regoSuite{name: strings.TrimSuffix(filepath.ToSlash(file), "_test.rego"), files: []string{file}})
	}
	return suites
}

func TestRego(t *testing.T) {
	t.Parallel()
	for _, suite := range regoSuites(t) {
		t.Run(suite.name, func(t *testing.T) { runRego(t, libraryOf(t, suite.rules...), suite.files...) })
	}
}

func runRego(t *testing.T, library *lint.Library, files ...string) {
	t.Helper()
	var modules []lint.Module
	for _, file := range files {
		modules = append(modules, lint.Module{File: file, Source: string(readFile(t, file))})
	}
	results, err := library.Test(t.Context(), modules)
	if err != nil || len(results) == 0 {
		t.Fatalf("no test ran: %v", err)
	}
	for _, result := range results {
		if !result.Passed {
			t.Errorf("%s:%d: %s failed\n%s", result.File, result.Line, result.Name, result.Detail)
		}
	}
}
