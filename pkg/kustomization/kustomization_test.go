package kustomization

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/api/builtins" //nolint:staticcheck // the only way to the plugins' types
	"sigs.k8s.io/kustomize/api/types"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

var update = flag.Bool("update", false, "rewrite testdata/fields.txt")

// keysOf lists the keys that JSON can give a type, at any depth, as "a.b".
func keysOf(t reflect.Type) (keys []string) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return keysOf(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if key == "" && field.Anonymous {
				keys = append(keys, keysOf(field.Type)...)
			} else if field.IsExported() && key != "-" {
				if key == "" {
					key = field.Name
				}
				keys = append(keys, key)
				for _, inner := range keysOf(field.Type) {
					keys = append(keys, key+"."+inner)
				}
			}
		}
	}
	slices.Sort(keys)
	return keys
}

func TestFieldsAreKustomizes(t *testing.T) {
	want := slices.DeleteFunc(keysOf(reflect.TypeFor[types.Kustomization]()), func(key string) bool { return strings.Contains(key, ".") })
	var got []string
	for _, field := range Fields {
		got = append(got, field.Key)
	}
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("give each of Kustomize's fields a row in Fields, at its place in Kustomize's order:\n%s", diff)
	}
}

// A new key inside a field, or in a plugin's configuration, may name a file too.
func TestNestedKeysAreKnown(t *testing.T) {
	var got strings.Builder
	for _, value := range []any{
		types.Kustomization{},
		builtins.AnnotationsTransformerPlugin{}, builtins.ConfigMapGeneratorPlugin{}, builtins.HashTransformerPlugin{},
		builtins.HelmChartInflationGeneratorPlugin{}, builtins.IAMPolicyGeneratorPlugin{}, builtins.ImageTagTransformerPlugin{},
		builtins.LabelTransformerPlugin{}, builtins.NamespaceTransformerPlugin{}, builtins.PatchJson6902TransformerPlugin{},
		builtins.PatchStrategicMergeTransformerPlugin{}, builtins.PatchTransformerPlugin{}, builtins.PrefixTransformerPlugin{},
		builtins.ReplacementTransformerPlugin{}, builtins.ReplicaCountTransformerPlugin{}, builtins.SecretGeneratorPlugin{},
		builtins.SuffixTransformerPlugin{}, builtins.ValueAddTransformerPlugin{},
	} {
		for _, key := range keysOf(reflect.TypeOf(value)) {
			fmt.Fprintln(&got, reflect.TypeOf(value).Name(), key)
		}
	}
	const file = "testdata/fields.txt"
	if *update {
		if err := os.WriteFile(file, []byte(got.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(got.String(), "\n")); diff != "" {
		t.Errorf("Kustomize's keys changed; add those that name a file to this package, then run with -update:\n%s", diff)
	}
}

func TestEachListReadsAndTruncatesItsOwnKey(t *testing.T) {
	for _, field := range Fields {
		if field.Truncate == nil {
			continue
		}
		whole := Read([]byte(field.Key + ": [null, null, null]"))
		short := *whole
		field.Truncate(&short, 1)
		if all, kept := field.Entries(whole), field.Entries(&short); len(all) != 3 || len(kept) != 1 {
			t.Errorf("%s: %d entries, and %d once truncated", field.Key, len(all), len(kept))
		}
	}
}

func TestRefsComeInKustomizesOrderAndCanBeSet(t *testing.T) {
	spec := Read([]byte(`
validators: [l]
replacements: [{path: k}, {source: {}}]
patches: [{path: i, patch: " "}, {patch: j}]
components: [h]
secretGenerator: [{env: g, envs: [f], files: [e], literals: [d]}]
namePrefix: [of the wrong type]
Bases: [c]
resources: [b]
openapi: {path: a}`))
	for _, ref := range Refs(spec) {
		ref.Set(strings.ToUpper(ref.Text))
	}
	var texts string
	var roles []Role
	for _, ref := range Refs(spec) {
		texts, roles = texts+ref.Text, append(roles, ref.Role)
	}
	want := []Role{SchemaFile, Resource, Resource, Literal, DataFile, EnvFile, EnvFile, Component, PatchFile, PatchText, SettingsFile, Plugin}
	if texts != "ABCDEFGHIJKL" || !slices.Equal(want, roles) {
		t.Errorf("got %s with roles %v", texts, roles)
	}
}

func TestPluginRefsIgnoreLetterCase(t *testing.T) {
	documents, err := manifest.Documents("", []byte("{kind: ReplacementTransformer, Replacements: [{PATH: a}, {path: null}, {path: b}]}"))
	if err != nil {
		t.Fatal(err)
	}
	refs := PluginRefs(documents[0])
	if len(refs) != 2 || refs[0].Node.Value != "a" || refs[1].Node.Value != "b" || refs[0].Role != SettingsFile {
		t.Errorf("got %+v", refs)
	}
}
