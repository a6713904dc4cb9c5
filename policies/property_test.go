package policies_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

var (
	seed      = flag.Uint64("seed", 1, "of the property tests")
	mutations = flag.Int("mutations", 10, "how many mistyped copies of each case to lint")
)

// outcome lints an input, and leaves out what depends on the order of objects.
func outcome(t *testing.T, engine *lint.Engine, in inventory.Input) check.Result {
	t.Helper()
	result, err := engine.Lint(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	for i, finding := range result.Findings {
		overlays := in.Units
		if finding.Removed {
			overlays = in.Previous
		}
		overlay := overlays[slices.IndexFunc(overlays, func(o inventory.Unit) bool { return o.Name == finding.Overlay })]
		if at := overlay.Objects[finding.Index].ID; at != finding.Object {
			t.Errorf("the index of a finding on %s leads to %s", finding.Object, at)
		}
		result.Findings[i].Index = 0
		if finding.Related != nil {
			finding.Related.Index = 0
		}
	}
	return result
}

func shuffled[T any](random *rand.Rand, list []T) []T {
	list = slices.Clone(list)
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

// withEveryList replaces each list of objects in an input.
func withEveryList(in inventory.Input, replace func([]manifest.Object) []manifest.Object) inventory.Input {
	in.Units, in.Previous, in.Context = slices.Clone(in.Units), slices.Clone(in.Previous), replace(in.Context)
	for _, overlays := range [][]inventory.Unit{in.Units, in.Previous} {
		for i := range overlays {
			overlays[i].Objects = replace(overlays[i].Objects)
		}
	}
	return in
}

func TestOrderChangesNoFinding(t *testing.T) {
	t.Parallel()
	engine, random, files := everyRule(t), rand.New(rand.NewPCG(*seed, 0)), caseFiles(t)
	for _, file := range files {
		// Another case's objects make a second overlay.
		in := readCase(t, file).input
		other := readCase(t, files[random.IntN(len(files))]).input.Units[0]
		in.Units = append(in.Units, inventory.Unit{Name: "other-case", Objects: other.Objects})

		mixed := withEveryList(in, func(objects []manifest.Object) []manifest.Object { return shuffled(random, objects) })
		slices.Reverse(mixed.Units)
		mixed.Cluster.ComputeZones = shuffled(random, in.Cluster.ComputeZones)
		mixed.Cluster.VolumeZones = shuffled(random, in.Cluster.VolumeZones)
		if diff := cmp.Diff(outcome(t, engine, in), outcome(t, engine, mixed)); diff != "" {
			t.Errorf("%s (-in order +shuffled):\n%s", file, diff)
		}
	}
}

// The needs in a rule's metadata only save time.
func TestNeedsHideNoFinding(t *testing.T) {
	t.Parallel()
	fsys := fstest.MapFS{}
	for _, file := range append(glob(t, "lib/*"), glob(t, "rules/*/rule.rego")...) {
		source := bytes.Replace(readFile(t, file), []byte("#   needs:"), []byte("#   ignored:"), 1)
		fsys[filepath.ToSlash(file)] = &fstest.MapFile{Data: source}
	}
	library, err := lint.Open(fsys)
	if err != nil {
		t.Fatal(err)
	}
	thorough, err := library.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	quick := everyRule(t)
	for _, file := range caseFiles(t) {
		in := readCase(t, file).input
		if diff := cmp.Diff(outcome(t, thorough, in), outcome(t, quick, in)); diff != "" {
			t.Errorf("%s (-without needs +with):\n%s", file, diff)
		}
	}
}

var wrongValues = []string{
	`null`, `true`, `false`, `0`, `-1`, `1.5`, `99999999999999999999`, `""`, `"1000"`, `"("`, `"${VAR}"`,
	`[]`, `[null]`, `[1]`, `["a"]`, `[[]]`, `[{}]`, `{}`, `{"a":"b"}`, `{"a":{}}`,
}

// mistype replaces one value at random, and says which.
func mistype(t *testing.T, random *rand.Rand, object manifest.Object) (manifest.Object, string) {
	t.Helper()
	var root any
	if err := json.Unmarshal(object.JSON, &root); err != nil {
		t.Fatal(err)
	}
	wrong := json.RawMessage(wrongValues[random.IntN(len(wrongValues))])
	var edits []func() string
	var walk func(value any, path string)
	walk = func(value any, path string) {
		switch value := value.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				edits = append(edits, func() string { value[key] = wrong; return path + "." + key })
				walk(value[key], path+"."+key)
			}
		case []any:
			for i := range value {
				edits = append(edits, func() string { value[i] = wrong; return fmt.Sprintf("%s[%d]", path, i) })
				walk(value[i], fmt.Sprintf("%s[%d]", path, i))
			}
		}
	}
	walk(root, "")
	path := edits[random.IntN(len(edits))]()
	data, err := json.Marshal(root)
	if err != nil {
		t.Fatal(err)
	}
	object.JSON = data
	return object, fmt.Sprintf("%s %s: %s", object.ID, path, wrong)
}

func TestMistypedFieldsNeverAbort(t *testing.T) {
	t.Parallel()
	engine, random := everyRule(t), rand.New(rand.NewPCG(*seed, 1))
	reported := map[string]bool{}
	for _, file := range caseFiles(t) {
		sound := readCase(t, file).input
		for range *mutations {
			var edits []string
			in := withEveryList(sound, func(objects []manifest.Object) []manifest.Object {
				if objects = slices.Clone(objects); len(objects) > 0 {
					i, edit := random.IntN(len(objects)), ""
					objects[i], edit = mistype(t, random, objects[i])
					edits = append(edits, edit)
				}
				return objects
			})
			if _, err := engine.Lint(t.Context(), in); err != nil && !reported[err.Error()] {
				reported[err.Error()] = true
				t.Errorf("%v\n%s with %v", err, file, edits)
			}
		}
	}
}
