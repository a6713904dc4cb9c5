package policies_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/internal/facts"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// TestSnapshotKeepsWhatRulesRead judges each case twice: with its classes, grants and
// the like on the cluster whole, and as a snapshot would save them. So a rule that
// starts to read another field fails here as soon as a case depends on that field.
func TestSnapshotKeepsWhatRulesRead(t *testing.T) {
	engine, err := lint.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	compared := 0
	for _, file := range caseFiles(t) {
		in := readCase(t, file).input
		inputs := []inventory.Input{in}
		if moved := movedToContext(in); len(moved.Context) > len(in.Context) {
			inputs = append(inputs, moved)
		}
		for _, whole := range inputs {
			saved := whole
			if saved.Context = asSaved(whole.Context); cmp.Equal(whole.Context, saved.Context) {
				continue
			}
			want, err := engine.Lint(t.Context(), whole)
			if err != nil {
				t.Fatal(err)
			}
			got, err := engine.Lint(t.Context(), saved)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s: a rule reads a field that internal/facts/kinds.go drops (-whole +saved):\n%s", file, diff)
			}
			compared++
		}
	}
	if t.Logf("compared %d inputs", compared); compared == 0 {
		t.Error("no case has an object that a snapshot would cut down")
	}
}

// TestSnapshotKeepsWhatRegoTestsNeed runs the Rego tests that have a context again, with
// that cut down as in a snapshot. If only this run fails, add the field to internal/facts/kinds.go.
func TestSnapshotKeepsWhatRegoTestsNeed(t *testing.T) {
	t.Parallel()
	hasContext := func(file string) bool { return bytes.Contains(readFile(t, file), []byte(`"context":`)) }
	for _, suite := range regoSuites(t) {
		if !slices.ContainsFunc(suite.files, hasContext) {
			continue
		}
		t.Run(suite.name, func(t *testing.T) {
			library := libraryOf(t, suite.rules...)
			library.TestContext = asSaved
			runRego(t, library, suite.files...)
		})
	}
}

// movedToContext takes the objects of saved kinds out of the overlays, as if they had been applied by hand.
func movedToContext(in inventory.Input) inventory.Input {
	in.Context, in.Units = slices.Clone(in.Context), slices.Clone(in.Units)
	for i, unit := range in.Units {
		in.Units[i].Objects = nil
		for _, object := range unit.Objects {
			if _, saved := facts.KindOf(object.ID); saved {
				in.Context = append(in.Context, object)
			} else {
				in.Units[i].Objects = append(in.Units[i].Objects, object)
			}
		}
	}
	return in
}

func asSaved(objects []manifest.Object) (saved []manifest.Object) {
	for _, object := range objects {
		kept := true
		if kind, ok := facts.KindOf(object.ID); ok {
			object, kept = kind.Trim(object)
		}
		if kept {
			saved = append(saved, object)
		}
	}
	return saved
}
