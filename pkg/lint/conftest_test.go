package lint_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

const conftestObjects = "testdata/conftest/objects.yaml"

// lintWithFolders runs folders of testdata/conftest on its objects.
func lintWithFolders(t *testing.T, folders ...string) check.Result {
	t.Helper()
	readFile := func(file string) string {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	var sources []string
	for _, folder := range folders {
		files, err := filepath.Glob("testdata/conftest/" + folder + "/*.rego")
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range files {
			sources = append(sources, readFile(file))
		}
	}
	return mustLint(t, app(t, readFile(conftestObjects)), sources...)
}

func TestConftestPoliciesInBothSyntaxes(t *testing.T) {
	wantEqual(t, []string{
		"warning conftest web: web has 3 replicas",
		"error conftest web: web runs app as root",
		"error conftest-latest-tag web: web uses the latest tag",
		"error conftest db: db has the key password",
		"error conftest web: web starts with w",
		`warning conftest-labels web: web has the keys ["apiVersion", "kind", "metadata", "spec"]`,
		"warning conftest-null web: web has a null selector",
	}, summary(lintWithFolders(t, "policy", "old")))
}

func TestConftestSeesOverlaysOnly(t *testing.T) {
	in := inventory.Input{
		Cluster: kubernetes,
		Units:   []inventory.Unit{{Name: "apps/a", Objects: read(t, named("a", "x"))}, {Name: "apps/b", Objects: read(t, named("b", "x"))}},
		Context: read(t, widget),
	}
	result := lintWithout(t, "conftest-off", in, `package main
warn contains concat(" ", [data.conftest.file.dir, data.conftest.file.name])
deny_off contains "switched off"
deny_nothing contains ""
deny_all := true # a helper, despite its name
warn_about(x) := x`)
	wantEqual(t, []string{"warning conftest a: apps a", "warning conftest b: apps b"}, summary(result))
}

func TestConftestSeesMasksForSecrets(t *testing.T) {
	in := app(t, secret(`data: {a: YQ==, b: ""}, stringData: {c: "`+encrypted+`", d: x}`))
	result := mustLint(t, in, "package main\ndeny contains json.marshal([base64.decode(input.data.a), input.data.b, input.stringData])")
	wantJSON(t, `["redacted", "", {"c": "ENC[AES256_GCM,data:redacted]", "d": "redacted"}]`, result.Findings[0].Message)
}

func TestMalformedConftestResults(t *testing.T) {
	for body, want := range map[string]string{
		`deny if true`:                   "deny is not a set",
		`deny_it[m] if m := "m"`:         "deny_it is not a set",
		`warn contains 1`:                "warn must hold strings",
		`deny contains {"message": "m"}`: "deny must hold strings",
	} {
		_, err := tryLint(t, app(t, configMap), "package main\n"+body)
		wantError(t, err, "on ConfigMap a: policy/a.rego: "+want)
	}
}

func TestReadingContentsIsNotAlwaysCombining(t *testing.T) {
	result := mustLint(t, app(t, named("a", "{contents: x}")), `package main
deny contains file.contents if some file in input.data
deny contains key if { some key in ["spec", "data"]; input[key] }
resource := input
deny_alias contains file.contents if { object := resource; some file in object.data }`)
	wantEqual(t, []string{"error conftest a: data", "error conftest a: x", "error conftest-alias a: x"}, summary(result))
}

func TestCombinedPoliciesSeeOneOverlayAtATime(t *testing.T) {
	in := inventory.Input{Cluster: kubernetes, Context: read(t, widget), Units: []inventory.Unit{
		{Name: "a", Objects: read(t, named("z", "x"), named("a", "x"))},
		{Name: "b", Objects: read(t, named("b", "x"))},
	}}
	for _, names := range []string{
		`[entry.contents.metadata.name | some entry in input]`,
		`[name(input[i]) | input[i]]`,
		`list(input)`,
	} {
		result := mustLint(t, in, `package main
import rego.v1
name(entry) := object.get(entry, "contents", {}).metadata.name
list(entries) := [name(entry) | some entry in entries]
deny contains concat(" ", `+names+`)
warn contains sprintf("%d in %s", [count(input), input[0].path])
warn_alone contains input.metadata.name if input.metadata.name == "b"`)
		wantEqual(t, []check.Finding{
			{Rule: "conftest", Level: check.Warning, Overlay: "a", Message: "2 in a"},
			{Rule: "conftest", Level: check.Error, Overlay: "a", Message: "z a"},
			{Rule: "conftest", Level: check.Warning, Overlay: "b", Message: "1 in b"},
			{Rule: "conftest", Level: check.Error, Overlay: "b", Message: "b"},
		}, result.Findings[:4])
		wantEqual(t, []string{"warning conftest-alone b: b"}, summary(result)[4:])
	}
}

func TestConftestLibrariesMayHaveUnusedFiles(t *testing.T) {
	result := mustLint(t, app(t, configMap),
		"package main\ndeny contains data.lib.core.name",
		"package lib.core\nname := input.metadata.name",
		"package lib.pods\ncontainers contains c if some c in input.spec.containers",
		"package main\nis_empty(x) if count(x) == 0")
	wantEqual(t, []string{"error conftest a: a"}, summary(result))
}

func TestHowARuleIsKnownToBeForCombine(t *testing.T) {
	in := app(t, "{apiVersion: example.com/v1, kind: Node, metadata: {name: a}, spec: {contents: x, files: [{contents: x}]}}")
	const helpers = `package main
import rego.v1
files(object) := object.spec.files
get(object, key) := object[key]
resource := input.review.object if input.review else := input
entries contains entry if some entry in input
`
	for body, combined := range map[string]bool{
		`some file in files(input); file.contents == "x"`:                         false,
		`some file in object.get(input, ["spec", "files"], []); file.contents`:    false,
		`object.get(input, "spec", {}).contents == "x"`:                           false,
		`get(input, "spec").contents == "x"`:                                      false,
		`some key in ["spec", "status"]; input[key].contents == "x"`:              false,
		`resource.kind == "Node"; input[_].contents == "x"`:                       false,
		`walk(input, [_, value]); value.contents == "x"`:                          false,
		`some file in object.remove(input, ["status"]).spec.files; file.contents`: false,

		`input[_].contents.kind == "Node"`:                                        true,
		`resource[_].contents.kind == "Node"`:                                     true,
		`some entry in entries; get(entry, "contents").kind == "Node"`:            true,
		`entries[entry]; entry.contents.kind == "Node"`:                           true,
		`some {"contents": object, "path": _} in input; object.kind == "Node"`:    true,
		`every entry in input { object.get(entry, ["contents", "kind"], false) }`: true,
		`array.slice([e | some e in input], 0, 1)[0].contents.kind == "Node"`:     true,
		`some entry in input; some object in entry; object.apiVersion`:            true,
	} {
		// A rule that only passes the input on must not be silenced by its neighbour.
		got := mustLint(t, in, helpers+`deny contains "found" if { `+body+` }
warn contains "neighbour" if count(files(input)) == 1`).Findings
		if len(got) != 2 {
			t.Errorf("%s: got %v", body, got)
		}
		for _, finding := range got {
			if (finding.Object.Name == "") != (combined && finding.Message == "found") {
				t.Errorf("%s: %q is about %q", body, finding.Message, finding.Object.Name)
			}
		}
	}
}

func TestConftestPoliciesInOtherPackages(t *testing.T) {
	got := summary(lintWithFolders(t, "packages"))
	slices.Sort(got)
	wantEqual(t, []string{
		"error conftest-team-workloads web: web is a workload",
		`warning conftest-parsing-named db: db: [{"a":1},{"b":2}]`,
		`warning conftest-parsing-named db: db: {"a":true,"a2":8}`,
		`warning conftest-parsing-named db: db: {"b":[1]}`,
		"warning conftest-team-workloads-named canary: canary has a name",
	}, got)
}

func TestARuleThatAnotherPackageCallsRunsOnlyThere(t *testing.T) {
	result := mustLint(t, app(t, named("a", "x"), named("b", "x")),
		"package main\ndeny contains m if { input.metadata.name == \"a\"; some m in data.other.deny }",
		"package other\ndeny contains \"called\"\nwarn contains \"not called\" if input.metadata.name == \"b\"")
	wantEqual(t, []string{"error conftest a: called", "warning conftest-other b: not called"}, summary(result))
}

func TestWhatParseConfigCannotDoStopsTheRun(t *testing.T) {
	for call, want := range map[string]string{
		`parse_config("toml", "a = 1")`:           `cannot read "toml"`,
		`parse_config_file("a.yaml")`:             "policies cannot read files",
		`parse_combined_config_files(["a.yaml"])`: "policies cannot read files",
	} {
		_, err := tryLint(t, app(t, configMap), "package main\ndeny contains \"m\" if "+call+".a")
		wantError(t, err, want)
	}
}

func TestDataInARegoFileMayLackWhatARuleReads(t *testing.T) {
	result := mustLint(t, app(t, configMap),
		"package team\ndeny contains \"m\" if not data.inventory.exempt[input.metadata.name]",
		"package inventory\nzones := [\"a\"]")
	wantEqual(t, []string{"error conftest-team a: m"}, summary(result))
}
