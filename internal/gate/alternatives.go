package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/baseline"
	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/filecheck"
	"github.com/ensemblectl/ensemblectl/internal/follow"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/check"
)

// dataLoss is the rule that finds deleted data.
const dataLoss = "prune-data-loss"

// judgeAlternatives adds what is found against a former branch or below a former bootstrap path,
// and stops a pass that another commit, which might be the deployed one, would not give.
func judgeAlternatives(ctx context.Context, c checker, plan baseline.Plan, first *report.Report) (*report.Report, error) {
	result := *first
	for _, former := range plan.Former {
		for _, dropped := range former.Dropped {
			result.Notes = append(slices.Clip(result.Notes), dropped.Path+": has left bootstrap, which removes nothing from a cluster")
		}
		against, err := loadAgainst(ctx, c, plan, former, former.Commit)
		if err != nil {
			return nil, err
		}
		other, err := against.changeFindings(ctx)
		if err != nil {
			return nil, err
		}
		result.Findings = withoutWaiversUsedBy(other, result.Findings)
		if found, waived := newIn(other.Findings, result.Findings), newIn(other.Waived, result.Waived); len(found)+len(waived) > 0 {
			result.Findings, result.Waived = append(result.Findings, found...), slices.Concat(result.Waived, waived)
			secrets{objects: other.Secrets, texts: other.SecretTexts}.addTo(&result)
			if len(former.Dropped) == 0 {
				result.Notes = append(result.Notes, "this change edits `branch`, so it was also judged against "+baseline.Describe(former.Base))
			}
		}
		result.Sort()
	}
	if slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Level == check.Error }) {
		return &result, nil // no answer could change the verdict
	}
	for _, doubt := range plan.Doubts {
		other, err := settleDoubt(ctx, c, plan, doubt, result.Findings)
		if err != nil {
			return nil, err
		}
		result.Findings = withoutWaiversUsedBy(other, result.Findings)
	}
	return &result, nil
}

// settleDoubt fails if the change would not pass against a doubtful base. It returns the report against that base.
func settleDoubt(ctx context.Context, c checker, plan baseline.Plan, doubt baseline.Alternative, known []report.Finding) (*report.Report, error) {
	against, err := loadAgainst(ctx, c, plan, doubt, doubt.Commit)
	if err != nil {
		return nil, err
	}
	counts := func(f report.Finding) bool { return f.Level == check.Error || c.strict }
	if doubt.Since != "" {
		since, err := loadAgainst(ctx, c, plan, doubt, doubt.Since)
		if err != nil {
			return nil, err
		}
		added := against.touchedFilesNotIn(since)
		if len(added) == 0 {
			return &report.Report{}, nil
		}
		counts = func(f report.Finding) bool {
			waives := func(w config.Waiver) bool {
				return w.Rule == f.Rule && w.Kind == f.Object.Kind && w.Name == f.Object.Name && since.Main.Spent(w)
			}
			return f.Level == check.Error && f.Rule == dataLoss && added[tree.FileName(f.Object)] && !slices.ContainsFunc(since.Main.Config.Waivers, waives)
		}
	}
	other, err := against.changeFindings(ctx)
	if err != nil {
		return nil, err
	}
	for _, f := range newIn(other.Findings, known) {
		if counts(f) {
			return nil, fmt.Errorf("cannot tell what is deployed: against %s this change passes, but against %s it fails %s on %s/%s; %s",
				baseline.Describe(doubt.Reported), baseline.Describe(doubt.Base), f.Rule, f.Object.Kind, f.Object.Name, doubt.Advice)
		}
	}
	return other, nil
}

// A comparison is some of the run's clusters, loaded against another commit.
type comparison struct {
	baseline.Comparison
	clusters []load.Cluster
	checker  checker
}

func loadAgainst(ctx context.Context, c checker, plan baseline.Plan, alternative baseline.Alternative, commit string) (against comparison, err error) {
	if against.Comparison, err = plan.Against(ctx, alternative, commit); err != nil {
		return against, err
	}
	if against.checker = c; against.AsBefore { // the sources of a path may have left `remote` with it
		against.checker.project = c.project.Allowing(against.Main.Config)
	}
	against.clusters, err = follow.Clusters(ctx, against.checker.project, against.Comparison, nil)
	return against, err
}

// changeFindings reports only what is found by comparing.
func (a comparison) changeFindings(ctx context.Context) (*report.Report, error) {
	verdicts, err := a.checker.verdicts(ctx, a.clusters)
	if err != nil {
		return nil, err
	}
	for i := range verdicts {
		verdicts[i].Findings = slices.DeleteFunc(verdicts[i].Findings, func(f check.Finding) bool { return !f.Change })
	}
	return a.checker.assemble(ctx, a.Comparison, verdicts, filecheck.Result{})
}

// touchedFilesNotIn names the deployed objects, by their files, that the change
// edits or removes and that an older commit did not deploy.
func (a comparison) touchedFilesNotIn(older comparison) map[string]bool {
	type onCluster struct{ cluster, unit, file string }
	old, untouched, added := map[onCluster]bool{}, map[onCluster]string{}, map[string]bool{}
	for _, c := range older.clusters {
		eachFile(c.Previous, func(unit string, file tree.File) { old[onCluster{c.Chosen.Name, unit, file.Name}] = true })
	}
	for _, c := range a.clusters {
		eachFile(c.Units, func(unit string, file tree.File) { untouched[onCluster{c.Chosen.Name, unit, file.Name}] = file.Digest })
		eachFile(c.Previous, func(unit string, file tree.File) {
			if at := (onCluster{c.Chosen.Name, unit, file.Name}); !old[at] && untouched[at] != file.Digest {
				added[file.Name] = true
			}
		})
	}
	return added
}

func eachFile(units []load.Unit, visit func(unit string, file tree.File)) {
	for _, unit := range units {
		for _, file := range unit.Content.Files {
			visit(unit.Name, file)
		}
	}
}

// newIn returns the findings about the change that are not among the known ones.
func newIn(findings, known []report.Finding) []report.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool {
		return !f.Change || slices.ContainsFunc(known, func(k report.Finding) bool { return k.Compare(f) == 0 })
	})
}

// withoutWaiversUsedBy drops the complaints about waivers that are needed only against another commit.
func withoutWaiversUsedBy(other *report.Report, findings []report.Finding) []report.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool {
		return f.Rule == report.UnusedWaiver && slices.ContainsFunc(other.Waived, func(waived report.Finding) bool {
			return waived.Object.Kind == f.Object.Kind && waived.Object.Name == f.Object.Name
		})
	})
}
