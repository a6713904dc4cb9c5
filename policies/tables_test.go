package policies_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// rowReporter is a rule that reports all that a table's rows find, as "row target#key:port=held,keys".
const rowReporter = `# METADATA
# title: Rows
package ensemble.rules.rows

import data.ensemble.lib.references

found := {
	"references": references.all,
	"makers": references.made(input.kinds, {to | some row in data.ensemble.tables.makers; some to in array.flatten([row.to])}),
}

findings contains {"object": named.object, "message": concat("", parts)} if {
	some named in found[%[1]q]
	some i, row in data.ensemble.tables.%[1]s
	row == named.row
	parts := array.flatten([
		sprintf("%%d %%s", [i, named.target]),
		[sprintf("#%%v", [key.value]) | some key in named.keys],
		[sprintf(":%%v", [port.value]) | some port in named.ports],
		[sprintf("=%%s", [concat(",", held)]) | held := named.holds],
	])
}
`

// A rowExample is some fields of an object called shop/it, and all that they name.
type rowExample struct {
	Kind  string
	Has   map[string]any
	Names string
}

func (e rowExample) object(t *testing.T) []manifest.Object {
	t.Helper()
	group, kind, _ := strings.Cut(e.Kind, "/")
	metadata := map[string]any{"name": "it", "namespace": "shop"}
	if own, ok := e.Has["metadata"].(map[string]any); ok {
		maps.Copy(metadata, own)
	}
	fields := map[string]any{"apiVersion": strings.TrimPrefix(group+"/v1", "/"), "kind": kind}
	maps.Copy(fields, e.Has)
	fields["metadata"] = metadata
	data, err := json.Marshal(fields)
	if err != nil {
		t.Fatal(err)
	}
	objects, err := manifest.Read(e.Kind, data)
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

// TestRows checks each table against its examples, and that every row has one.
func TestRows(t *testing.T) {
	for _, table := range []string{"references", "makers"} {
		t.Run(table, func(t *testing.T) {
			var rows []json.RawMessage
			if err := json.Unmarshal(readFile(t, "lib/"+table+".data.json"), &rows); err != nil {
				t.Fatal(err)
			}
			var examples []rowExample
			if err := yaml.Unmarshal(readFile(t, "testdata/"+table+".yaml"), &examples); err != nil {
				t.Fatal(err)
			}
			engine, err := libraryOf(t).New([]lint.Module{{File: "rows.rego", Source: fmt.Sprintf(rowReporter, table)}})
			if err != nil {
				t.Fatal(err)
			}
			in := inventory.Input{Cluster: inventory.Cluster{Name: "rows", Distro: "kubernetes"}}
			for i, example := range examples {
				in.Units = append(in.Units, inventory.Unit{Name: strconv.Itoa(i), Objects: example.object(t)})
			}
			result, err := engine.Lint(t.Context(), in)
			if err != nil {
				t.Fatal(err)
			}
			named, used := map[string][]string{}, map[string]bool{}
			for _, finding := range result.Findings {
				row, target, _ := strings.Cut(finding.Message, " ")
				named[finding.Overlay], used[row] = append(named[finding.Overlay], target), true
			}
			for i, example := range examples {
				if diff := cmp.Diff(sortedSet(strings.Fields(example.Names)), sortedSet(named[strconv.Itoa(i)])); diff != "" {
					t.Errorf("%s %v (-want +got):\n%s", example.Kind, example.Has, diff)
				}
			}
			for i, row := range rows {
				if !used[strconv.Itoa(i)] {
					t.Errorf("testdata/%s.yaml has no example of %s", table, row)
				}
			}
		})
	}
}
