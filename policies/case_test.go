package policies_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/validate"
)

// A testCase is a file in the format of testdata/cases/README.md.
type testCase struct {
	input  inventory.Input
	want   []string // such as "error fixed-uid StatefulSet/db"
	judged []string // rule IDs
}

// caseFiles lists the cases and the rules' examples.
func caseFiles(t testing.TB) []string {
	t.Helper()
	return append(glob(t, "../testdata/cases/*/*.txtar"), glob(t, "rules/*/*.txtar")...)
}

func glob(t testing.TB, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return files
}

func readFile(t testing.TB, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readCase(t testing.TB, file string) testCase {
	t.Helper()
	c := testCase{input: inventory.Input{Baseline: true}}
	var owners []manifest.Object
	for _, part := range txtar.Parse(readFile(t, file)).Files {
		objects := func() []manifest.Object {
			read, err := manifest.Read(part.Name, part.Data)
			if err != nil {
				t.Fatal(err)
			}
			return read
		}
		switch part.Name {
		case "cluster.yaml":
			c.input.Cluster = readCluster(t, part.Data)
		case "context.yaml":
			c.input.Context = objects()
		case "owner.yaml":
			owners = objects()
		case "previous.yaml":
			c.input.Previous = []inventory.Unit{{Name: "app", Objects: objects()}}
		case "manifests.yaml":
			c.input.Units = append(c.input.Units, inventory.Unit{Name: "app", Objects: objects()})
		case "want":
			for line := range strings.Lines(strings.TrimSpace(string(part.Data))) {
				c.want = append(c.want, strings.TrimSpace(line))
				c.judged = append(c.judged, strings.Fields(line)[1])
			}
		case "want-not":
			c.judged = append(c.judged, strings.Fields(string(part.Data))...)
		default:
			name, ok := strings.CutSuffix(part.Name, ".yaml")
			if !ok {
				t.Fatalf("%s: unknown part %q", file, part.Name)
			}
			c.input.Units = append(c.input.Units, inventory.Unit{Name: name, Objects: objects()})
		}
	}
	if owners != nil {
		c.input = withOwner(t, c.input, owners)
	}
	c.want, c.judged = sortedSet(c.want), sortedSet(c.judged)
	return c
}

func readCluster(t testing.TB, data []byte) inventory.Cluster {
	t.Helper()
	var facts struct {
		Distro         string
		Version        string
		Nodes          int
		Controller     string
		ComputeZones   []string `yaml:"computeZones"`
		VolumeZones    []string `yaml:"volumeZones"`
		IgnoreVolumeAZ bool     `yaml:"ignoreVolumeAZ"`
		Enforced       *bool    `yaml:"ownerReferencesEnforced"`
	}
	decoder := yaml.NewDecoder(strings.NewReader(string(data)))
	decoder.KnownFields(true)
	if err := decoder.Decode(&facts); err != nil {
		t.Fatal(err)
	}
	cluster := inventory.Cluster{
		Name: "case", Distro: facts.Distro, Version: facts.Version, Nodes: facts.Nodes, Controller: facts.Controller,
		ComputeZones: facts.ComputeZones, VolumeZones: facts.VolumeZones, IgnoreVolumeAZ: facts.IgnoreVolumeAZ,
	}
	if facts.Enforced != nil {
		cluster.OwnerReferencesEnforced = map[bool]inventory.Switch{true: inventory.Yes, false: inventory.No}[*facts.Enforced]
	}
	return cluster
}

func sortedSet(list []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

func checkerOf(t *testing.T, id string) check.Checker {
	t.Helper()
	if slices.ContainsFunc(validate.Checker{}.Rules(), func(rule check.Rule) bool { return rule.ID == id }) {
		return validate.Checker{}
	}
	engine, err := libraryOf(t, id).New(nil)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

// TestCases runs testdata/cases/<topic> and the examples in rules/<id>.
func TestCases(t *testing.T) {
	checkers := map[string]check.Checker{}
	for _, file := range caseFiles(t) {
		t.Run(filepath.Base(filepath.Dir(file))+"/"+strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			c := readCase(t, file)
			if len(c.judged) == 0 {
				t.Fatal("the case judges no rule")
			}
			var got []string
			for _, id := range c.judged {
				if checkers[id] == nil {
					checkers[id] = checkerOf(t, id)
				}
				result, err := checkers[id].Check(t.Context(), inventory.New(c.input), nil)
				if err != nil {
					t.Fatal(err)
				}
				for _, f := range slices.DeleteFunc(result.Findings, func(f check.Finding) bool { return f.Rule != id }) {
					got = append(got, string(f.Level)+" "+f.Rule+" "+f.Object.Kind+"/"+f.Object.Name)
					t.Logf("%s at %s: %s", got[len(got)-1], f.Path, f.Message)
				}
			}
			if diff := cmp.Diff(c.want, sortedSet(got)); diff != "" {
				t.Errorf("findings (-want +got):\n%s", diff)
			}
		})
	}
}
