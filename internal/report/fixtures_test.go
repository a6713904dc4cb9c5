package report_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name, got string) {
	t.Helper()
	file := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", file, diff)
	}
}

func write(t *testing.T, r *report.Report, format string, style report.Style) string {
	t.Helper()
	var out strings.Builder
	if err := report.Write(&out, r, format, style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func writeDiff(t *testing.T, r *report.Report, changes []report.Change, format string) string {
	t.Helper()
	var out strings.Builder
	if err := report.WriteDiff(&out, r, changes, format, report.Style{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func object(t *testing.T, text string) manifest.Object {
	t.Helper()
	objects, err := manifest.Read("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return objects[0]
}

func changed(t *testing.T, before, after string) report.Change {
	t.Helper()
	change := report.Change{Cluster: "prod", Overlay: "overlays/prod", Action: report.Changed}
	if before == "" {
		change.Action = report.Added
	} else {
		change.Before = object(t, before)
	}
	if after == "" {
		change.Action = report.Removed
	} else {
		change.After = object(t, after)
	}
	return change
}

var zookeeper = manifest.ID{Group: "apps", Kind: "StatefulSet", Namespace: "zk", Name: "zookeeper"}

func fixedUID(cluster, overlay string) report.Finding {
	return report.Finding{
		Finding: check.Finding{
			Rule: "fixed-uid", Level: check.Error, Overlay: overlay, Object: zookeeper, APIVersion: "apps/v1",
			Message: "OpenShift will reject these pods unless UID 1000 is in the namespace's range",
			Help:    "remove runAsUser in this overlay; OpenShift assigns one",
			Path:    manifest.Path{manifest.Key("spec"), manifest.Key("containers"), manifest.Index(0), manifest.Key("runAsUser")},
		},
		Cluster:  cluster,
		Location: manifest.Location{File: "base/statefulset.yaml", Line: 24, Column: 20},
		Excerpt:  "        runAsUser: 1000 # the image's user",
	}
}

func prunedClaim() report.Finding {
	return report.Finding{
		Finding: check.Finding{
			Rule: "prune-data-loss", Level: check.Error, Overlay: "overlays/prod", APIVersion: "v1", Change: true, Removed: true,
			Object:  manifest.ID{Kind: "PersistentVolumeClaim", Namespace: "zk", Name: "data"},
			Message: "pruning this claim deletes its volume", Help: "commit prune protection first",
		},
		Cluster:  "prod",
		Location: manifest.Location{File: "overlays/prod/kustomization.yaml"},
	}
}

func passing(findings ...report.Finding) *report.Report {
	return &report.Report{
		Findings: findings,
		Checked:  report.Coverage{Clusters: []string{"dev", "prod"}, Overlays: []string{"overlays/dev", "overlays/prod"}, Objects: 12, Workloads: 2},
		Baseline: report.Baseline{Kind: report.GitBaseline, Ref: "origin/main", Commit: "0123456789abcdef0123456789abcdef01234567"},
		Rules: []check.Rule{
			{ID: "fixed-uid", Title: "Fixed UID on OpenShift", Description: "No SCC admits it.", Help: "Remove runAsUser.", Level: check.Error},
			{ID: "prune-data-loss", Title: "A removal deletes data", Level: check.Error, Baseline: true},
		},
	}
}

func withOutput(r *report.Report, output report.Output) *report.Report {
	output.Dir = "rendered"
	r.Output = &output
	return r
}

var staleFiles = []report.FileChange{
	{Path: "rendered/my app/configmap-a.yaml", Action: report.Added},
	{Path: "rendered/my app/service-b.yaml", Action: report.Changed},
	{Path: "rendered/other/service-c.yaml", Action: report.Removed},
}

// everything has one of each thing that a report can hold.
func everything() *report.Report {
	unused := report.Finding{
		Finding:  check.Finding{Rule: report.UnusedWaiver, Level: check.Warning, Message: "this waiver excuses nothing", Help: "remove it"},
		Location: manifest.Location{File: "ensemble.yaml", Line: 112, Column: 5},
		Excerpt:  "  - rule: quorum-size",
	}
	waived := fixedUID("prod", "overlays/prod")
	waived.Object.Name, waived.Reason = "legacy", "The vendor image\nneeds UID 1001.\n"
	r := passing(unused, fixedUID("dev", "overlays/prod"), fixedUID("prod", "overlays/prod"), prunedClaim())
	r.Waived = []report.Finding{waived}
	for _, name := range []string{"fast", "slow"} {
		class := manifest.ID{Group: "storage.k8s.io", Kind: "StorageClass", Name: name}
		r.Undecided = append(r.Undecided, report.Undecided{Undecided: check.Undecided{Rule: "cinder-topology", Fact: "computeZones", Overlay: "overlays/prod", Object: class}, Cluster: "prod"})
	}
	release := manifest.ID{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease", Namespace: "kafka", Name: "kafka"}
	r.Unseen = []report.Unseen{{Unseen: check.Unseen{Overlay: "overlays/prod", Object: release}, Cluster: "prod"}}
	r.Notes = []string{"overlays/dev: 'bases' is deprecated"}
	r.GitPrefix = "deploy/"
	return withOutput(r, report.Output{Check: true, Files: staleFiles, Orphans: []string{"rendered/gone"}})
}

func fleet() *report.Report {
	r := passing()
	for i := range 200 {
		r.Findings = append(r.Findings, fixedUID(fmt.Sprintf("edge-%03d", i), fmt.Sprintf("sites/%03d", i)))
	}
	return withOutput(r, report.Output{})
}
