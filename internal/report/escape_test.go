package report_test

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

const hostile = "x\x1b[2J\u009b\u202e\u2028\u200b\x7f\r\n::stop-commands::y\n ##[group]z ##vso[task]\n" +
	"section_start:1:a\r\x1b[0K\n```\n````\n</details><img src=x> @someone `[a](b) %0A,{0}\n/merge"

var (
	graphics = regexp.MustCompile("\x1b\\[[0-9;]*m")
	command  = regexp.MustCompile(`(?m)^[\s\p{Zs}]*::|##[a-z]*\[`)
)

func checkInert(t *testing.T, what, text string) {
	t.Helper()
	if i := strings.IndexFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsGraphic(r) }); i >= 0 || !utf8.ValidString(text) {
		t.Errorf("%s holds a control character or a bad byte: %q", what, text)
	}
	if found := command.FindString(text); found != "" {
		t.Errorf("%s holds the command %q", what, found)
	}
}

func hostileReport() *report.Report {
	id := manifest.ID{Group: hostile, Kind: hostile, Namespace: hostile, Name: hostile}
	f := report.Finding{
		Finding: check.Finding{
			Rule: hostile, Level: check.Error, Message: hostile, Help: hostile, Overlay: hostile, Object: id,
			APIVersion: hostile, Path: manifest.Path{manifest.Key(hostile)}, Container: hostile, Change: true,
		},
		Cluster: hostile, Location: manifest.Location{File: hostile, Line: 1, Column: 2}, Excerpt: hostile, Reason: hostile,
	}
	bare := f
	bare.Excerpt, bare.Location.Line = "", 0
	return &report.Report{
		Findings: []report.Finding{f, bare}, Waived: []report.Finding{f},
		Undecided: []report.Undecided{{Undecided: check.Undecided{Rule: hostile, Fact: hostile, Object: id}, Cluster: hostile}},
		Unseen:    []report.Unseen{{Unseen: check.Unseen{Object: id}}},
		Checked:   report.Coverage{Clusters: []string{hostile}, Overlays: []string{hostile}},
		Baseline:  report.Baseline{Kind: report.GitBaseline, Ref: hostile, Commit: "0123"},
		Output:    &report.Output{Dir: hostile, Check: true, Staged: true, Files: []report.FileChange{{Path: hostile, Action: report.Added}}, Orphans: []string{hostile}},
		Notes:     []string{hostile}, GitPrefix: hostile,
		Rules: []check.Rule{{ID: hostile, Title: hostile, Description: hostile, Help: hostile}},
	}
}

func TestUsersTextStaysTextInEveryFormat(t *testing.T) {
	onlyStale := hostileReport()
	onlyStale.Findings = nil
	ownCommand := regexp.MustCompile(`(?m)^::(error file=[^,:]+,line=1,col=\d+,endColumn=\d+,|notice )title=[^,:]+::`)
	for _, r := range []*report.Report{hostileReport(), onlyStale} {
		for _, format := range report.Formats {
			got := write(t, r, format, report.Style{Root: hostile, RenderArgs: []string{hostile}})
			if format == "github" {
				if lines := strings.Count(got, "\n"); len(ownCommand.FindAllString(got, -1)) != lines {
					t.Errorf("a line is not one of our commands:\n%s", got)
				}
				if strings.Contains(got, " %0A,") {
					t.Error("a percent sign was not escaped")
				}
				got = ownCommand.ReplaceAllString(got, "ours ")
			}
			checkInert(t, format, got)
		}
	}
}

func TestJSONKeepsTheExactText(t *testing.T) {
	var got struct {
		Notes []string `json:"notes"`
	}
	want := hostile + "\U000e0041"
	if err := json.Unmarshal([]byte(write(t, &report.Report{Notes: []string{want}}, "json", report.Style{})), &got); err != nil || got.Notes[0] != want {
		t.Errorf("got %q, %v", got.Notes, err)
	}
}

func TestSARIFHoldsNoLinkOrPlaceholder(t *testing.T) {
	got := write(t, hostileReport(), "sarif", report.Style{})
	for line := range strings.Lines(got) {
		if strings.Contains(line, `"text"`) && (strings.Contains(line, "](") || strings.Contains(line, ",{0}")) {
			t.Errorf("markup in %s", line)
		}
	}
}

func TestUsersTextStaysTextInADiff(t *testing.T) {
	configMap := "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: " + strconv.QuoteToASCII(hostile) + `, b: "x\n` + "```" + `\n@someone\n"}}`
	change := changed(t, "", configMap)
	change.Cluster, change.Overlay, change.After.ID = hostile, hostile, hostileReport().Findings[0].Object
	for _, format := range report.DiffFormats {
		checkInert(t, format, writeDiff(t, hostileReport(), []report.Change{change}, format))
	}

	markdown := writeDiff(t, hostileReport(), []report.Change{change}, "markdown")
	if n := strings.Count(markdown, "```"); n != 2 {
		t.Errorf("one block has %d fences:\n%s", n, markdown)
	}
	prose := regexp.MustCompile("(?s)```diff\n.*?\n```\n|`[^`\n]+`").ReplaceAllString(markdown, "")
	for _, markup := range []string{"@someone", "<img", "](", "/merge", "`"} {
		if strings.Contains(prose, markup) {
			t.Errorf("%q is outside code:\n%s", markup, prose)
		}
	}
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"plain: é 名前\n\tnext a::b": "plain: é 名前\n\tnext a::b",
		"a\r\nb\rc":                "a\nb\\x0dc",
		"\x1b[0m\xff\u202e":        `\x1b[0m\xff\u202e`,
		"a\n \u00a0::error::b":     "a\n \u00a0\\x3a:error::b",
		"#\ufe0f#[a] ##[b]":        `#\ufe0f#[a] ##\x5bb]`,
	} {
		if got := report.Printable(text); got != want {
			t.Errorf("Printable(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzPrintable(f *testing.F) {
	f.Add(hostile)
	f.Add(":::: ####[[")
	f.Fuzz(func(t *testing.T, text string) {
		checkInert(t, "Printable", report.Printable(text))
	})
}
