package report_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

func TestEveryFormat(t *testing.T) {
	for _, format := range report.Formats {
		golden(t, "everything."+format, write(t, everything(), format, report.Style{Version: "1.2.3"}))
	}
	golden(t, "empty.json", write(t, &report.Report{}, "json", report.Style{}))
	if err := report.Write(io.Discard, passing(), "xml", report.Style{}); err == nil {
		t.Error("an unknown format was accepted")
	}
}

func TestTextOutcomes(t *testing.T) {
	strict := passing(fixedUID("prod", "overlays/prod"))
	strict.Findings[0].Level, strict.Findings[0].Container, strict.Findings[0].Excerpt = check.Warning, "zk", ""
	strict.Strict, strict.Baseline = true, report.Baseline{Kind: report.NoBaseline}
	plain := passing()
	plain.Checked = report.Coverage{Clusters: []string{"openshift"}, Overlays: []string{"pod.yaml"}, Plain: 1, Objects: 1, Workloads: 1, Siblings: 2, SiblingOverlays: 2}
	plain.Baseline = report.Baseline{Kind: report.DiskBaseline}
	below := report.Style{Program: "flux ensemble", Root: "deploy/", RenderArgs: []string{"--distro", "openshift", "deploy/my app"}}

	var all strings.Builder
	for _, test := range []struct {
		name   string
		report *report.Report
		style  report.Style
	}{
		{"clean lint", passing(), report.Style{}},
		{"plain file", plain, report.Style{}},
		{"current", withOutput(passing(), report.Output{Check: true}), report.Style{}},
		{"written", withOutput(passing(), report.Output{Written: true, Files: staleFiles}), report.Style{}},
		{"stale", withOutput(passing(), report.Output{Check: true, Files: staleFiles}), report.Style{}},
		{"stale in a commit, below the top", withOutput(passing(), report.Output{Check: true, Staged: true, Files: staleFiles}), below},
		{"only unstaged", withOutput(passing(), report.Output{Check: true, Staged: true, Files: staleFiles[:1], Untracked: []string{staleFiles[0].Path}}), report.Style{}},
		{"orphans", withOutput(passing(), report.Output{Orphans: []string{"rendered/gone"}}), report.Style{}},
		{"strict", strict, below},
		{"fleet", fleet(), report.Style{}},
	} {
		all.WriteString("== " + test.name + "\n" + write(t, test.report, "text", test.style))
	}
	golden(t, "outcomes.text", all.String())
}

func TestColorAddsOnlyGraphicsSequences(t *testing.T) {
	colored := write(t, everything(), "text", report.Style{Color: true})
	if !graphics.MatchString(colored) {
		t.Error("no color")
	}
	if diff := cmp.Diff(write(t, everything(), "text", report.Style{}), graphics.ReplaceAllString(colored, "")); diff != "" {
		t.Error(diff)
	}
}

func TestCaretsSitUnderTheToken(t *testing.T) {
	for _, test := range []struct {
		line   string
		column int
		want   string
	}{
		{`a: two words # why`, 4, `   ^^^^^^^^^`},
		{`spec: {a: 1, b: 2}`, 11, `          ^`},
		{`securityContext:`, 1, `^^^^^^^^^^^^^^^`},
		{`a: "x\": y", b`, 4, `   ^^^^^^^^`},
		{`a: zk:3.9,x`, 4, `   ^^^^^^^^`},
		{`名前: 値`, 5, `      ^^`},
		{"a:\t\x1b, b", 7, `            ^`},
		{strings.Repeat("x", 5000) + " y", 5002, strings.Repeat(" ", 83) + "^"},
	} {
		f := fixedUID("prod", "app")
		f.Excerpt, f.Location.Column = test.line, test.column
		got := strings.Split(write(t, passing(f), "text", report.Style{}), "\n")[4]
		if got != "   | "+test.want {
			t.Errorf("%.40q: carets %q, want %q", test.line, got, test.want)
		}
	}
}

func TestWaiverStanzaReadsBack(t *testing.T) {
	for _, name := range []string{"no", "0755", "a: b #c", "system:x", `"'\`, "1e3", "~", "é\u202e\n\x1b##[x]", "null"} {
		f := prunedClaim()
		f.Object.Name, f.Object.Namespace, f.Container, f.Overlay = name, name, name, name
		_, stanza, _ := strings.Cut(write(t, passing(f), "text", report.Style{}), "ensemble.yaml:\n")
		stanza, _, _ = strings.Cut(stanza, "\n\n")
		var got map[string][]map[string]any
		if err := yaml.Unmarshal([]byte(stanza), &got); err != nil {
			t.Fatalf("%v in\n%s", err, stanza)
		}
		want := map[string][]map[string]any{"waivers": {{
			"rule": f.Rule, "object": "PersistentVolumeClaim/" + strings.Replace(name, "[x]", `\[x\]`, 1), "container": name, "namespace": name, "overlay": name, "reason": "<why this is safe>",
		}}}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func fingerprints(t *testing.T, findings ...report.Finding) []string {
	t.Helper()
	var issues []struct {
		Fingerprint string `json:"fingerprint"`
	}
	if err := json.Unmarshal([]byte(write(t, passing(findings...), "gitlab", report.Style{})), &issues); err != nil {
		t.Fatal(err)
	}
	var prints []string
	for _, issue := range issues {
		prints = append(prints, issue.Fingerprint)
	}
	return prints
}

func TestFingerprintsSurviveMovesAndNeverMerge(t *testing.T) {
	f, moved := fixedUID("prod", "app"), fixedUID("prod", "app")
	moved.Location, moved.Message, moved.Path[2] = manifest.Location{File: "other.yaml", Line: 3}, "reworded", manifest.Index(4)
	if before, after := fingerprints(t, f), fingerprints(t, prunedClaim(), moved); before[0] != after[1] {
		t.Error("a move changed the fingerprint")
	}
	seen := map[string]bool{}
	for _, fingerprint := range fingerprints(t, f, f, fixedUID("dev", "app"), fixedUID("prod", "other")) {
		seen[fingerprint] = true
	}
	if len(seen) != 4 {
		t.Errorf("4 findings have %d fingerprints", len(seen))
	}
}

func TestFailingRunIsNeverAnEmptyReport(t *testing.T) {
	for rule, output := range map[string]report.Output{
		"stale-output":    {Check: true, Files: staleFiles[:1]},
		"orphaned-output": {Orphans: []string{"rendered/gone"}},
	} {
		for format, marker := range map[string]string{"sarif": `"ruleId": "`, "github": "title=", "gitlab": `"check_name": "`} {
			if got := write(t, withOutput(passing(), output), format, report.Style{}); !strings.Contains(got, marker+rule) {
				t.Errorf("%s lacks %s:\n%s", format, rule, got)
			}
		}
	}
	if got := write(t, withOutput(passing(), report.Output{Written: true, Files: staleFiles}), "gitlab", report.Style{}); got != "[]\n" {
		t.Errorf("files that were written are reported: %s", got)
	}
}

func TestManyReferencesToOneRemovedObjectAreFolded(t *testing.T) {
	for removed, want := range map[bool]int{true: 3, false: 10} {
		r := &report.Report{}
		for line := range 10 {
			r.Findings = append(r.Findings, report.Finding{
				Location: manifest.Location{File: "app.yaml", Line: line + 1},
				Finding: check.Finding{
					Rule: "dangling-reference", Level: check.Error, Message: "this object cannot be created",
					Related: &check.Related{Object: manifest.ID{Kind: "Namespace", Name: "shop"}, Removed: removed},
				},
			})
		}
		text := write(t, r, "text", report.Style{})
		if strings.Count(text, "-->") != want || strings.Contains(text, "the same in 7 more places") != removed || !strings.Contains(text, "10 errors") {
			t.Errorf("want %d of 10 errors in full, got:\n%s", want, text)
		}
	}
}
