package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/baseline"
	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/filecheck"
	"github.com/ensemblectl/ensemblectl/internal/follow"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/internal/source"
)

// A purpose is what a command will do with its verdict.
type purpose struct {
	selection.Request
	commits bool         // the overlays' objects go into Git
	diffs   bool         // the objects of every named unit are shown
	output  source.Store // holds the rendered tree, if the command compares or writes it
	stdin   []byte
}

// published lists the builds whose objects others will read.
func (use purpose) published(clusters []load.Cluster) (builds []*project.Build) {
	for _, c := range clusters {
		for _, unit := range c.Units {
			if use.diffs && unit.Named {
				builds = append(builds, unit.Content.Builds...)
			} else if use.commits && unit.Output != nil {
				builds = append(builds, unit.Output)
			}
		}
	}
	return builds
}

// A judgement is a report, and what it was made from.
type judgement struct {
	report   *report.Report
	plan     baseline.Plan
	clusters []load.Cluster
	private  secret.PrivateFiles
}

// judge is the pipeline.
func judge(ctx context.Context, p *project.Project, opts Options, use purpose) (judgement, error) {
	rules, err := loadRules(p, opts.KeepChangeRules)
	if err != nil {
		return judgement{}, err
	}
	chosen, err := Choose(p, opts, use.Request)
	if err != nil {
		return judgement{}, err
	}
	plain, err := load.Plain(ctx, p.Today.Files, chosen.Plain, use.stdin)
	if err != nil {
		return judgement{}, err
	}

	// Builds take longest, so they start before Git is asked anything.
	p.StartBuilds(ctx, chosen.Named())
	p.Go(ctx, func(ctx context.Context) { rules.prepare(ctx, p.CacheMissed(), chosen.Linted()) })
	plan, err := baseline.Find(ctx, p, chosen, opts.Base, use.output)
	if err != nil {
		return judgement{}, err
	}

	checker := checker{project: p, rules: rules, strict: opts.Strict, printing: use.OneOverlay && !opts.Committed}
	clusters, err := follow.Clusters(ctx, p, plan.Comparison, plain)
	if err != nil {
		return judgement{}, err
	}
	if err := checkNotEmpty(plan.Selection, clusters, p.Today.Configured, !opts.Check && opts.Prune); err != nil {
		return judgement{}, err
	}
	if use.commits || use.OneOverlay {
		if err := checkWhole(writtenUnits(clusters)); err != nil {
			return judgement{}, err
		}
	}
	verdicts, err := checker.verdicts(ctx, clusters)
	if err != nil {
		return judgement{}, err
	}
	inFiles, err := filecheck.Run(ctx, p, plan.Comparison, clusters, rules.off)
	if err != nil {
		return judgement{}, err
	}
	result, err := checker.assemble(ctx, plan.Comparison, verdicts, inFiles)
	if err != nil {
		return judgement{}, err
	}
	result.Baseline = plan.Reported
	if result, err = judgeAlternatives(ctx, checker, plan, result); err != nil {
		return judgement{}, err
	}

	judged := judgement{report: result, plan: plan, clusters: clusters}
	if use.commits || use.diffs {
		judged.private, err = guardSecrets(ctx, p, use.published(clusters))
	}
	return judged, err
}

// Choose works out which clusters and overlays a command is about.
func Choose(p *project.Project, opts Options, request selection.Request) (selection.Selection, error) {
	chosen, err := selection.Make(p.Sources(), opts.complete(request, p.Root))
	if _, missing := errors.AsType[selection.MissingError](err); missing {
		err = p.Today.ExplainMissing(err)
	}
	return chosen, err
}

// checkNotEmpty refuses a pass that would have seen nothing.
func checkNotEmpty(chosen selection.Selection, clusters []load.Cluster, configured, prunes bool) error {
	isEmptied := func(c load.Cluster) bool { return len(c.Units) == 0 && len(c.Previous)+len(c.Chosen.Previous) > 0 }
	hasNamed := func(c load.Cluster) bool {
		return slices.ContainsFunc(c.Units, func(unit load.Unit) bool { return unit.Named })
	}
	removes := len(chosen.Orphans) > 0 || slices.ContainsFunc(clusters, isEmptied)
	switch {
	case slices.ContainsFunc(clusters, hasNamed):
		return checkHasObjects(clusters)
	// With no ensemble.yaml, a pass on what was removed would hide that nothing else is checked.
	case removes && (configured || prunes):
		return nil
	case !configured:
		return fmt.Errorf("nothing to check: there is no %s; name an overlay, or run `ensemblectl init` to declare them", config.File)
	case chosen.Request.Cluster != "":
		return fmt.Errorf("nothing to check: cluster %s lists no overlay, and no owner in sight deploys to it; add its overlays or bootstrap in %s", chosen.Request.Cluster, config.File)
	default:
		return fmt.Errorf("nothing to check: %s declares no overlay; add a cluster with its overlays, or name one with --distro", config.File)
	}
}

// checkHasObjects refuses a run that is only about bootstrap paths which are empty, and were before.
func checkHasObjects(clusters []load.Cluster) (err error) {
	for _, c := range clusters {
		if slices.ContainsFunc(c.Previous, func(unit load.Unit) bool { return len(unit.Content.Files) > 0 }) {
			return nil
		}
		for _, unit := range c.Units {
			if unit.Named && !isEmptyBootstrap(unit) {
				return nil
			} else if unit.Named {
				err = fmt.Errorf("nothing to check: %s", emptyBootstrap(c, unit))
			}
		}
	}
	return err
}

func isEmptyBootstrap(unit load.Unit) bool {
	return !unit.Followed && unit.Folder == "" && unit.Source != "" && len(unit.Content.Files)+len(unit.Generators) == 0
}

func emptyBootstrap(c load.Cluster, unit load.Unit) string {
	if unit.Chart {
		return unit.Name + " renders no object with its own values; name the Application that gives it others under bootstrap"
	}
	if c.Chosen.Controller == "argocd" {
		return unit.Name + " holds no object, and Argo CD reads no subdirectory; name the root Application's directory under bootstrap"
	}
	return unit.Name + " holds no object; name the controller's entry point under bootstrap"
}

// writtenUnits lists each overlay that the run is about, and that has an output folder, once.
func writtenUnits(clusters []load.Cluster) (written []load.Unit) {
	seen := map[string]bool{}
	for _, c := range clusters {
		for _, unit := range c.Units {
			if unit.Output != nil && !seen[unit.Name] {
				seen[unit.Name] = true
				written = append(written, unit)
			}
		}
	}
	return written
}
