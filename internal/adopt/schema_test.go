package adopt_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ensemblectl/ensemblectl/internal/adopt"
	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

const schemaFile = "../../ensemble.schema.json"

// A shape is the part of a JSON Schema that describes a map's keys.
type shape struct {
	Description string
	Enum        []string
	Properties  map[string]shape
	Definitions map[string]shape
}

// A place is a map with fixed keys. Its document has a hole for them.
type place struct {
	document string
	required map[string]string
	shape    shape
}

func places(t *testing.T) map[string]place {
	t.Helper()
	var top shape
	if text, err := os.ReadFile(schemaFile); err != nil || json.Unmarshal(text, &top) != nil {
		t.Fatalf("cannot read the schema: %v", err)
	}
	return map[string]place{
		"file":    {"{HOLE}", map[string]string{}, top},
		"cluster": {"clusters: {a: {HOLE}}", map[string]string{"distro": "minikube"}, top.Definitions["cluster"]},
		"overlay": {"clusters: {a: {distro: minikube, overlays: [{HOLE}]}}", map[string]string{"path": "a"}, top.Definitions["overlay"]},
		"waiver":  {"waivers: [{HOLE}]", map[string]string{"rule": "a", "object": "A/a", "reason": "a"}, top.Definitions["waiver"]},
	}
}

// with gives the document with one key set, or removed if the value is empty.
func (p place) with(key, value string) string {
	values := maps.Clone(p.required)
	values[key] = value
	var pairs []string
	for key, value := range values {
		if value != "" {
			pairs = append(pairs, key+": "+value)
		}
	}
	return strings.Replace(p.document, "HOLE", strings.Join(pairs, ", "), 1)
}

// choices returns the words that the parser offers in place of an unknown one.
func choices(document string) []string {
	_, err := config.Parse([]byte(document))
	if err == nil {
		return nil
	}
	if _, words, ok := strings.Cut(err.Error(), "use one of: "); ok {
		return slices.Sorted(strings.SplitSeq(words, ", "))
	}
	return nil
}

func TestSchemaNamesWhatTheParserDoes(t *testing.T) {
	const unknown = "qqqqqqqqqqqq"
	for name, p := range places(t) {
		if diff := cmp.Diff(choices(p.with(unknown, "1")), slices.Sorted(maps.Keys(p.shape.Properties))); diff != "" {
			t.Errorf("keys of a %s (-parser +schema):\n%s", name, diff)
		}
		for key, property := range p.shape.Properties {
			if property.Description == "" {
				t.Errorf("%s of a %s has no description", key, name)
			}
			words := slices.DeleteFunc(property.Enum, func(word string) bool { return word == "" })
			if diff := cmp.Diff(choices(p.with(key, unknown)), words); diff != "" {
				t.Errorf("values of %s (-parser +schema):\n%s", key, diff)
			}
		}
	}
}

func validator(t *testing.T) func(document string) error {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	return func(document string) error {
		nodes, err := manifest.Documents(config.File, []byte(document))
		if err != nil {
			t.Fatal(err)
		}
		text, _ := manifest.ToJSON(nodes[0])
		value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		return schema.Validate(value)
	}
}

func TestSchemaAcceptsWhatTheParserDoes(t *testing.T) {
	validate := validator(t)
	values := []string{
		"", "null", "true", "0", "3", "1.33", `""`, `" "`, "word", "a/b", "a/", "/a", ".", "..", "../a", "C:/a", `a\b`, "a/.git",
		"openshift", "flux", `"2030-01-31"`, `"2030-02-31"`, "[]", "[a/*]", "[/a]", "[null]", "[[a]]", "[{path: a}]", "{}",
		"{a: null}", "{a: off}", `{"*": warning}`, "{a: error}", "{a: loud}", "{a: false}", "{a: {distro: kubernetes}}", `{"": {distro: kubernetes}}`,
		"[{rule: a, object: A/a, reason: a}]",
	}
	for _, p := range places(t) {
		for _, key := range append(slices.Collect(maps.Keys(p.shape.Properties)), "unknown") {
			accepted := false
			for _, value := range values {
				document := p.with(key, value)
				_, parseErr := config.Parse([]byte(document))
				if schemaErr := validate(document); (parseErr == nil) != (schemaErr == nil) {
					t.Errorf("%s\nparser: %v\nschema: %v", document, parseErr, schemaErr)
				}
				accepted = accepted || parseErr == nil && value != "" && value != "null"
			}
			if accepted == (key == "unknown") {
				t.Errorf("%s in %s: a sample value was accepted: %t", key, p.document, accepted)
			}
		}
	}
}

func TestSchemaAcceptsWhatInitWrites(t *testing.T) {
	result := repository{}.app("a", "prod", "big").plain(".").mustInit(t, adopt.Options{Distro: "minikube", Dump: dump(t, openshiftDump)})
	if err := validator(t)(read(t, result, config.File)); err != nil {
		t.Error(err)
	}
}
