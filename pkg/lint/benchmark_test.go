package lint_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
	"github.com/ensemblectl/ensemblectl/policies"
)

// fleet is a cluster of copies of testdata/app.yaml, each an overlay and a namespace.
func fleet(t testing.TB, distro string, objects int) inventory.Input {
	t.Helper()
	template, err := os.ReadFile("testdata/app.yaml")
	if err != nil {
		t.Fatal(err)
	}
	in := inventory.Input{Cluster: inventory.Cluster{Name: distro, Distro: distro}}
	for objects > 0 {
		name := fmt.Sprintf("app%d", len(in.Units))
		overlay := inventory.Unit{Name: name, Objects: read(t, strings.ReplaceAll(string(template), "APP", name))}
		in.Units = append(in.Units, overlay)
		objects -= len(overlay.Objects)
	}
	return in
}

func freshEngine(t testing.TB) *lint.Engine {
	t.Helper()
	library, err := lint.Open(policies.FS)
	if err != nil {
		t.Fatal(err)
	}
	engine, err := library.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

// BenchmarkRules is all that a fully cached run asks of the engine.
func BenchmarkRules(b *testing.B) {
	for b.Loop() {
		freshEngine(b).Rules()
	}
}

// BenchmarkCold parses, compiles and evaluates for one overlay.
func BenchmarkCold(b *testing.B) {
	for _, distro := range inventory.Distros {
		b.Run(distro, func(b *testing.B) {
			in := fleet(b, distro, 1)
			for b.Loop() {
				if _, err := freshEngine(b).Lint(b.Context(), in); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkLint(b *testing.B) {
	for _, distro := range inventory.Distros {
		for _, objects := range []int{500, 5000} {
			b.Run(fmt.Sprintf("%s/%d", distro, objects), func(b *testing.B) {
				engine, in := freshEngine(b), fleet(b, distro, objects)
				for b.Loop() {
					if _, err := engine.Lint(b.Context(), in); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// Allocations stand in for time, which a busy machine would blur.
func TestCostGrowsLinearly(t *testing.T) {
	engine := freshEngine(t)
	for _, distro := range inventory.Distros {
		cost := func(objects int) float64 {
			in := fleet(t, distro, objects)
			in.Previous, in.Units = in.Units, in.Units[:len(in.Units)/2]
			return testing.AllocsPerRun(1, func() {
				if _, err := engine.Lint(t.Context(), in); err != nil {
					t.Fatal(err)
				}
			})
		}
		if small, large := cost(100), cost(600); large > 7*small {
			t.Errorf("%s: 6 times the objects take %.1f times the allocations", distro, large/small)
		}
	}
}
