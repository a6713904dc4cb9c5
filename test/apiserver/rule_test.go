//go:build integration

package apiserver

import (
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/test/internal/harness"
)

// A rule is the engine with all of its other rules switched off.
type rule struct {
	engine *lint.Engine
	others []string
}

func loadRule(t *testing.T, id string, custom ...lint.Module) rule {
	t.Helper()
	engine, err := lint.New(custom)
	harness.Must(t, err)
	r := rule{engine: engine}
	for _, known := range engine.Rules() {
		if known.ID != id {
			r.others = append(r.others, known.ID)
		}
	}
	if len(r.others) == len(engine.Rules()) {
		t.Fatalf("there is no rule %s", id)
	}
	return r
}

// findings judges the input for a cluster like the one that the suite starts.
func (r rule) findings(t *testing.T, in inventory.Input) []check.Finding {
	t.Helper()
	// Flux applies on the server, and unlike Argo CD never recreates a binding unasked.
	in.Cluster = inventory.Cluster{Name: "test", Distro: "kubernetes", OwnerReferencesEnforced: inventory.Yes, Controller: "flux"}
	result, err := r.engine.Lint(t.Context(), in, r.others...)
	harness.Must(t, err)
	return result.Findings
}

func overlay(objects ...manifest.Object) []inventory.Unit {
	return []inventory.Unit{{Name: "app", Objects: objects}}
}
