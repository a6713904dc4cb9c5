package report

import (
	"cmp"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

type jsonReport struct {
	Version   int             `json:"version"`
	Passed    bool            `json:"passed"`
	Counts    counts          `json:"counts"`
	Findings  []jsonFinding   `json:"findings"`
	Waived    []jsonFinding   `json:"waived"`
	Undecided []jsonUndecided `json:"undecided"`
	Unseen    []jsonUnseen    `json:"unseen"`
	Checked   jsonCoverage    `json:"checked"`
	Baseline  jsonBaseline    `json:"baseline"`
	Output    *jsonOutput     `json:"output,omitempty"`
	Notes     []string        `json:"notes"`
}

type jsonFinding struct {
	Rule        string            `json:"rule"`
	Level       check.Level       `json:"level"`
	Message     string            `json:"message"`
	Help        string            `json:"help"`
	Cluster     string            `json:"cluster"`
	Overlay     string            `json:"overlay"`
	Object      jsonObject        `json:"object"`
	Container   string            `json:"container,omitempty"`
	Path        manifest.Path     `json:"path"`
	Location    manifest.Location `json:"location"`
	Template    string            `json:"template,omitempty"`
	Value       string            `json:"valueKey,omitempty"`
	Related     *jsonRelated      `json:"related,omitempty"`
	Change      bool              `json:"change"`
	Fingerprint string            `json:"fingerprint"`
	Reason      string            `json:"reason,omitempty"`
}

type jsonRelated struct {
	Message  string            `json:"message"`
	Object   jsonID            `json:"object"`
	Location manifest.Location `json:"location"`
}

type jsonObject struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
}

type jsonID struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

type jsonUndecided struct {
	Rule    string        `json:"rule"`
	Fact    string        `json:"fact"`
	Cluster string        `json:"cluster"`
	Overlay string        `json:"overlay"`
	Object  jsonID        `json:"object"`
	Path    manifest.Path `json:"path,omitempty"`
}

type jsonUnseen struct {
	Cluster string `json:"cluster"`
	Overlay string `json:"overlay"`
	Object  jsonID `json:"object"`
	Reason  string `json:"reason"`
	Help    string `json:"help"`
}

type jsonCoverage struct {
	Clusters   []string       `json:"clusters"`
	Overlays   []string       `json:"overlays"`
	Objects    int            `json:"objects"`
	Workloads  int            `json:"workloads"`
	Siblings   int            `json:"siblings"`
	Schemaless int            `json:"schemaless"`
	Followed   []jsonFollowed `json:"followed"`
}

type jsonFollowed struct {
	Cluster string `json:"cluster"`
	Overlay string `json:"overlay"`
	Owner   jsonID `json:"owner"`
	Source  string `json:"source"`
	Objects int    `json:"objects"`
}

type jsonBaseline struct {
	Kind   BaselineKind `json:"kind"`
	Ref    string       `json:"ref,omitempty"`
	Commit string       `json:"commit,omitempty"`
}

type jsonOutput struct {
	Dir      string     `json:"dir"`
	Written  bool       `json:"written"`
	Files    []jsonFile `json:"files"`
	Orphans  []string   `json:"orphans"`
	Unstaged []string   `json:"unstaged"`
}

type jsonFile struct {
	Path   string `json:"path"`
	Action Action `json:"action"`
}

func newJSONReport(r *Report) jsonReport {
	c := r.Checked
	followed := convert(c.Followed, func(f Followed) jsonFollowed {
		return jsonFollowed{f.Cluster, f.Overlay, jsonID(f.Owner), f.Source, f.Objects}
	})
	out := jsonReport{
		Version:  1,
		Passed:   !r.Failed(),
		Counts:   countFaults(r),
		Findings: jsonFindings(r.Findings),
		Waived:   jsonFindings(r.Waived),
		Undecided: convert(r.Undecided, func(u Undecided) jsonUndecided {
			return jsonUndecided{u.Rule, u.Fact, u.Cluster, u.Overlay, jsonID(u.Object), u.Path}
		}),
		Unseen:   convert(r.Unseen, func(u Unseen) jsonUnseen { return jsonUnseen{u.Cluster, u.Overlay, jsonID(u.Object), u.Reason, u.Help} }),
		Checked:  jsonCoverage{orEmpty(c.Clusters), orEmpty(c.Overlays), c.Objects, c.Workloads, c.Siblings, len(c.Schemaless), followed},
		Baseline: jsonBaseline{cmp.Or(r.Baseline.Kind, NoBaseline), r.Baseline.Ref, r.Baseline.Commit},
		Notes:    orEmpty(r.Notes),
	}
	if o := r.Output; o != nil {
		files := convert(o.Files, func(f FileChange) jsonFile { return jsonFile(f) })
		out.Output = &jsonOutput{o.Dir, o.Written, files, orEmpty(o.Orphans), orEmpty(o.Untracked)}
	}
	return out
}

func jsonFindings(findings []Finding) []jsonFinding {
	prints := fingerprints{}
	return convert(findings, func(f Finding) jsonFinding {
		var related *jsonRelated
		if f.Related != nil {
			related = &jsonRelated{f.relatedText(), jsonID(f.Related.Object), f.RelatedAt}
		}
		return jsonFinding{
			Rule: f.Rule, Level: f.Level, Message: f.Message, Help: f.Help,
			Cluster: f.Cluster, Overlay: f.Overlay,
			Object:    jsonObject{f.APIVersion, f.Object.Kind, f.Object.Namespace, f.Object.Name},
			Container: f.Container, Path: orEmpty(f.Path), Location: f.Location, Template: f.Template, Value: f.Value,
			Related: related,
			Change:  f.Change, Fingerprint: prints.next(f), Reason: f.Reason,
		}
	})
}

// convert maps items in order, to a list that never encodes as null.
func convert[From, To any](items []From, one func(From) To) []To {
	out := make([]To, len(items))
	for i, item := range items {
		out[i] = one(item)
	}
	return out
}

func orEmpty[T any](items []T) []T {
	return append([]T{}, items...)
}
