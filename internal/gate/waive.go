package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/edit"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/internal/waiver"
	"github.com/ensemblectl/ensemblectl/pkg/check"
)

// Waive adds waivers to ensemble.yaml for the findings that stand, of some rules
// or of all. It returns how many it added, and the report of what stands then.
func Waive(ctx context.Context, opts Options, reason string, rules []string) (added int, _ *report.Report, _ error) {
	reason = strings.Join(strings.Fields(reason), " ")
	switch {
	case reason == "" || config.IsPlaceholder(reason):
		return 0, nil, errors.New("--reason must say why these findings are acceptable")
	case !utf8.ValidString(reason):
		return 0, nil, errors.New("--reason is not UTF-8")
	}
	stdin, err := opts.readStdin(ctx)
	if err != nil {
		return 0, nil, err
	}
	added, result, err := addWaivers(ctx, opts, stdin, reason, rules)
	if err != nil || added == 0 {
		return 0, result, err
	}
	opts.Stdin = bytes.NewReader(stdin)
	result, err = Lint(ctx, opts)
	return added, result, err
}

func addWaivers(ctx context.Context, opts Options, stdin []byte, reason string, rules []string) (added int, _ *report.Report, _ error) {
	p, err := opts.Open(ctx, project.Options{Write: true})
	if err != nil {
		return 0, nil, err
	}
	defer p.Close()
	if !p.Today.Configured {
		return 0, nil, fmt.Errorf("there is no %s to hold waivers; run `ensemblectl init` first", config.File)
	}
	change, err := savedConfig(ctx, p)
	if err != nil {
		return 0, nil, err
	}
	judged, err := judge(ctx, p, opts, purpose{Request: selection.Request{AllowPlain: true}, stdin: stdin})
	if err != nil {
		return 0, nil, err
	}
	if err := checkKnown(rules, judged.report.Rules); err != nil {
		return 0, nil, err
	}

	request := waiver.Request{Reason: reason, Existing: p.Today.Config.Waivers, Now: time.Now()}
	request.Clusters, request.Followed = placeUnits(judged)
	for _, f := range judged.report.Findings {
		asked := slices.Contains(rules, f.Rule) || len(rules) == 0 && !f.Change && !f.NoWaiverOffer
		if asked && f.Waivable() && !f.Sibling {
			request.Wanted = append(request.Wanted, f.Subject())
		}
	}
	for _, f := range judged.report.Waived {
		request.Excused = append(request.Excused, f.Subject())
	}
	waivers := waiver.Propose(request)
	if len(waivers) == 0 {
		return 0, judged.report, nil
	}
	if change.After, err = waiver.AppendTo(change.Before, waivers); err != nil {
		return 0, nil, err
	}
	return len(waivers), nil, edit.Save(p.Root.Dir, []edit.Change{change})
}

// savedConfig reads ensemble.yaml as it is on disk, behind any link.
func savedConfig(ctx context.Context, p *project.Project) (change edit.Change, err error) {
	files, err := p.AsSaved(ctx)
	if err != nil {
		return change, err
	}
	if change.File, _, err = files.Resolve(config.File); err == nil {
		change.Before, err = files.ReadFile(change.File)
	}
	return change, err
}

func checkKnown(ids []string, rules []check.Rule) error {
	known := make([]string, len(rules))
	for i, rule := range rules {
		known[i] = rule.ID
	}
	for _, id := range ids {
		if !slices.Contains(known, id) {
			return fmt.Errorf("--rule: %s", config.UnknownRule(id, known))
		}
	}
	return nil
}

// placeUnits says which clusters each unit is on, as far as the run saw them all, and which units are followed.
func placeUnits(judged judgement) (clusters map[string][]string, followed map[string]bool) {
	chosen := judged.plan.Selection
	clusters, followed = map[string][]string{}, map[string]bool{}
	for _, c := range judged.clusters {
		for _, unit := range c.Units {
			followed[unit.Name] = unit.Followed
			if chosen.Request.Cluster == "" && (chosen.Everything || !unit.Followed) {
				clusters[unit.Name] = append(clusters[unit.Name], c.Chosen.Name)
			}
		}
	}
	return clusters, followed
}
