package policies_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// crowd reads a file of testdata/growth, which names a distro and rules. Its manifests.yaml and
// previous.yaml are repeated in one overlay and each.yaml in as many overlays, with NNN numbered.
func crowd(t testing.TB, file string, copies int) (in inventory.Input, ids []string) {
	t.Helper()
	for _, part := range txtar.Parse(readFile(t, file)).Files {
		var all []manifest.Object
		for i := 0; i < copies && strings.HasSuffix(part.Name, ".yaml"); i++ {
			objects, err := manifest.Read(file, []byte(strings.ReplaceAll(string(part.Data), "NNN", strconv.Itoa(i))))
			if err != nil {
				t.Fatal(err)
			}
			if all = append(all, objects...); part.Name == "each.yaml" {
				in.Units = append(in.Units, inventory.Unit{Name: "app" + strconv.Itoa(i), Objects: objects})
			}
		}
		switch part.Name {
		case "distro":
			in.Cluster = inventory.Cluster{Name: "crowd", Distro: strings.TrimSpace(string(part.Data)), Nodes: 3}
		case "rules":
			ids = strings.Fields(string(part.Data))
		case "manifests.yaml":
			in.Units = append(in.Units, inventory.Unit{Name: "app", Objects: all})
		case "previous.yaml":
			in.Previous, in.Baseline = []inventory.Unit{{Name: "app", Objects: all}}, true
		}
	}
	return in, ids
}

// Allocations and the size of messages stand in for time, which a busy machine would blur.
func TestCrowdsCostLinearly(t *testing.T) {
	for _, file := range glob(t, "testdata/growth/*.txtar") {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			small, ids := crowd(t, file, 15)
			large, _ := crowd(t, file, 90)
			engine, err := libraryOf(t, ids...).New(nil)
			if err != nil {
				t.Fatal(err)
			}
			cost := func(in inventory.Input) (allocations, text float64) {
				var result check.Result
				allocations = testing.AllocsPerRun(1, func() { result, err = engine.Lint(t.Context(), in) })
				if err != nil || len(result.Findings) == 0 {
					t.Fatalf("want findings, got error %v", err)
				}
				for _, finding := range result.Findings {
					text += float64(len(finding.Message))
				}
				return allocations, text
			}
			fewAllocations, littleText := cost(small)
			if allocations, text := cost(large); allocations > 6.6*fewAllocations || text > 6.6*littleText {
				t.Errorf("6 times the objects take %.1f times the allocations and %.1f times the text",
					allocations/fewAllocations, text/littleText)
			}
		})
	}
}
