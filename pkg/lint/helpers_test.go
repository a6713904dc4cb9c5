package lint_test

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"

var kubernetes = inventory.Cluster{Name: "prod", Distro: "kubernetes"}

func read(t testing.TB, documents ...string) []manifest.Object {
	t.Helper()
	objects, err := manifest.Read("test.yaml", []byte(strings.Join(documents, "\n---\n")))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

// app is a cluster with one overlay.
func app(t testing.TB, documents ...string) inventory.Input {
	t.Helper()
	return inventory.Input{Cluster: kubernetes, Units: []inventory.Unit{{Name: "app", Objects: read(t, documents...)}}}
}

// ruleSource puts metadata and a package above a rule's Rego, which starts on line 5.
func ruleSource(id, custom, body string) string {
	return "# METADATA\n# title: A title\n# custom: {" + custom + "}\npackage ensemble.rules[\"" + id + "\"]\n" + body + "\n"
}

// open makes a library of files, so that these tests do not depend on the real rules.
func open(t testing.TB, files map[string]string) *lint.Library {
	t.Helper()
	fsys := fstest.MapFS{}
	for name, source := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(source)}
	}
	library, err := lint.Open(fsys)
	if err != nil {
		t.Fatal(err)
	}
	return library
}

func modules(sources ...string) []lint.Module {
	var all []lint.Module
	for i, source := range sources {
		all = append(all, lint.Module{File: "policy/" + string(rune('a'+i)) + ".rego", Source: source})
	}
	return all
}

// tryLint runs only the user's policies.
func tryLint(t testing.TB, in inventory.Input, sources ...string) (check.Result, error) {
	t.Helper()
	engine, err := open(t, nil).New(modules(sources...))
	if err != nil {
		return check.Result{}, err
	}
	return engine.Lint(t.Context(), in)
}

func lintWithout(t testing.TB, id string, in inventory.Input, source string) check.Result {
	t.Helper()
	engine, err := open(t, nil).New(modules(source))
	if err != nil {
		t.Fatal(err)
	}
	result, err := engine.Lint(t.Context(), in, id)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func mustLint(t testing.TB, in inventory.Input, sources ...string) check.Result {
	t.Helper()
	result, err := tryLint(t, in, sources...)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// probe gives, as JSON, what a Rego expression is to a built-in rule.
func probe(t testing.TB, in inventory.Input, expression string) string {
	t.Helper()
	body := `findings contains {"object": input.objects[0], "message": json.marshal(` + expression + `)}`
	engine, err := open(t, map[string]string{"rules/probe/rule.rego": ruleSource("probe", "", body)}).New(nil)
	if err != nil {
		t.Fatal(err)
	}
	result, err := engine.Lint(t.Context(), in)
	if err != nil || len(result.Findings) != 1 {
		t.Fatalf("%s: got %v, %v", expression, result.Findings, err)
	}
	return result.Findings[0].Message
}

func wantJSON(t testing.TB, want, got string) {
	t.Helper()
	var values [2]any
	for i, text := range []string{want, got} {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&values[i]); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
	}
	wantEqual(t, values[0], values[1])
}

func wantEqual[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

// summary gives each finding as "level rule name: message".
func summary(result check.Result) []string {
	var lines []string
	for _, f := range result.Findings {
		lines = append(lines, string(f.Level)+" "+f.Rule+" "+f.Object.Name+": "+f.Message)
	}
	return lines
}
