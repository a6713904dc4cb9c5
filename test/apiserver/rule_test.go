//go:build integration

package apiserver

import (
	"cmp"
	"os/exec"
	"regexp"
	"sync"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/validate"
	"github.com/ensemblectl/ensemblectl/test/internal/harness"
)

// A rule is the checkers with all of their other rules switched off.
type rule struct {
	checkers []check.Checker
	others   []string
}

func loadRule(t *testing.T, id string, custom ...lint.Module) rule {
	t.Helper()
	engine, err := lint.New(custom)
	harness.Must(t, err)
	r := rule{checkers: []check.Checker{engine, validate.Checker{}}}
	all := check.Rules(r.checkers...)
	for _, known := range all {
		if known.ID != id {
			r.others = append(r.others, known.ID)
		}
	}
	if len(r.others) == len(all) {
		t.Fatalf("there is no rule %s", id)
	}
	return r
}

// findings judges the input for a cluster like the one that the suite starts.
func (r rule) findings(t *testing.T, in inventory.Input) []check.Finding {
	t.Helper()
	version, err := serverVersion()
	harness.Must(t, err)
	// Flux applies on the server, and unlike Argo CD never recreates a binding unasked.
	controller := cmp.Or(in.Cluster.Controller, "flux")
	in.Cluster = inventory.Cluster{Name: "test", Distro: "kubernetes", Version: version, OwnerReferencesEnforced: inventory.Yes, Controller: controller}
	result, err := check.Run(t.Context(), inventory.New(in), r.checkers, r.others)
	harness.Must(t, err)
	return result.Findings
}

// serverVersion is the minor of the server on the PATH, such as "1.34".
var serverVersion = sync.OnceValues(func() (string, error) {
	output, err := exec.Command("kube-apiserver", "--version").Output()
	return regexp.MustCompile(`1\.\d+`).FindString(string(output)), err
})

func overlay(objects ...manifest.Object) []inventory.Unit {
	return []inventory.Unit{{Name: "app", Objects: objects}}
}
