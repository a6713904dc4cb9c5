// Package gate is the one pipeline behind every command that judges: choose the
// overlays, build them, check each cluster against what is deployed, and only
// then write. The function judge runs the stages in order.
//
// A finding is a result and goes into the report. An error means that something
// could not be checked, and then nothing is written.
package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// Lint only reports. Besides overlays, its paths may name files, directories
// of files, or "-".
func Lint(ctx context.Context, opts Options) (*report.Report, error) {
	result, _, err := Inspect(ctx, opts)
	return result, err
}

// Inspect is [Lint], and also returns the clusters. Only their builds can still be read.
func Inspect(ctx context.Context, opts Options) (*report.Report, []load.Cluster, error) {
	stdin, err := opts.readStdin(ctx) // before the lock, which what feeds the pipe may be waiting for
	if err != nil {
		return nil, nil, err
	}
	p, err := opts.Open(ctx, project.Options{})
	if err != nil {
		return nil, nil, err
	}
	defer p.Close()
	judged, err := judge(ctx, p, opts, purpose{Request: selection.Request{AllowPlain: true}, stdin: stdin})
	return judged.report, judged.clusters, err
}

// Render brings the rendered tree in step with the overlays if no error stands.
func Render(ctx context.Context, opts Options) (*report.Report, error) {
	p, err := opts.Open(ctx, project.Options{Write: !opts.Check, Exact: true})
	if err != nil {
		return nil, err
	}
	defer p.Close()
	// What is written is compared with the disk, even if it was built from the index.
	output := p.Today.Files
	if opts.Staged && !opts.Check {
		if output, err = p.WorkTree(ctx); err != nil {
			return nil, err
		}
	}
	judged, err := judge(ctx, p, opts, purpose{Request: selection.Request{Output: true, Prune: opts.Prune}, commits: true, output: output.Store})
	if err != nil {
		return nil, err
	}
	if len(writtenUnits(judged.clusters))+len(judged.plan.Orphans) == 0 {
		judged.report.Notes = append(judged.report.Notes, "no overlay is declared, so nothing is rendered")
		return judged.report, nil
	}
	judged.report.Output, err = settleOutput(ctx, p, judged, output.Store, opts.Check)
	return judged.report, err
}

// Print returns the bytes that `kustomize build` prints for one overlay, or none
// if an error stands in it. It writes no file, and a sibling cannot stop it.
func Print(ctx context.Context, opts Options) ([]byte, *report.Report, error) {
	if len(opts.Paths) != 1 {
		return nil, nil, errors.New("--stdout prints one overlay; name exactly one")
	}
	// A controller's checkout is thrown away, its machine is shared, and it may have no Git.
	p, err := opts.Open(ctx, project.Options{ReadOnly: true, Exact: true, NoGit: !opts.Staged && opts.Base == ""})
	if err != nil {
		return nil, nil, err
	}
	defer p.Close()
	judged, err := judge(ctx, p, opts, purpose{Request: selection.Request{OneOverlay: true}, commits: opts.Committed})
	if err != nil || judged.report.Blocked() {
		return nil, judged.report, err
	}
	printed := writtenUnits(judged.clusters)
	if len(printed) == 0 {
		return nil, nil, fmt.Errorf("%s: is a bootstrap path, which is never rendered; name an overlay", opts.Paths[0])
	}
	objects, err := printed[0].Output.Content.Objects()
	return manifest.Stream(objects), judged.report, err
}

// Diff lints, and also returns each object that differs from the baseline.
func Diff(ctx context.Context, opts Options) ([]report.Change, *report.Report, error) {
	p, err := opts.Open(ctx, project.Options{})
	if err != nil {
		return nil, nil, err
	}
	defer p.Close()
	judged, err := judge(ctx, p, opts, purpose{diffs: true})
	if err != nil {
		return nil, nil, err
	}
	changes, notes, err := compare(judged)
	if err != nil {
		return nil, nil, err
	}
	hidden, err := secretsInDiff(ctx, p, judged)
	hidden.addTo(judged.report)
	judged.report.Notes = append(judged.report.Notes, notes...)
	judged.report.Inflated = inflatedCharts(p, judged, changes)
	return changes, judged.report, err
}

// Rules lists the built-in rules and the project's own, with the level that
// ensemble.yaml gives each.
func Rules(ctx context.Context, opts Options) ([]check.Rule, error) {
	p, err := opts.Open(ctx, project.Options{NoGit: true})
	if err != nil {
		return nil, err
	}
	defer p.Close()
	rules, err := loadRules(p, false)
	for i, rule := range rules.list {
		rules.list[i].Level = cmp.Or(rules.levels[rule.ID], rule.Level)
	}
	return rules.list, err
}

// Test runs the Rego tests among the project's policies.
func Test(ctx context.Context, opts Options) ([]lint.TestResult, error) {
	p, err := opts.Open(ctx, project.Options{NoGit: true})
	if err != nil {
		return nil, err
	}
	defer p.Close()
	rules, err := loadRules(p, false)
	if err != nil {
		return nil, err
	}
	if len(rules.policies) == 0 {
		return nil, fmt.Errorf("nothing to test: no policies are declared; list their directory under `policies:` in %s", config.File)
	}
	return p.Workers.Test(ctx, rules.policies)
}
