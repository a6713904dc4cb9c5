package baseline

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
)

// A Comparison is a selection whose clusters know what they had deployed.
type Comparison struct {
	selection.Selection
	Main *Baseline // nil if what is deployed is unknown

	ownBranch map[string]*Baseline // by cluster
}

// BaselineOf returns what one cluster is judged against.
func (c Comparison) BaselineOf(cluster selection.Cluster) *Baseline {
	if own := c.ownBranch[cluster.Name]; own != nil && cluster.Origin == selection.Declared {
		return own
	}
	return c.Main
}

// A Plan is all that a change is judged against.
type Plan struct {
	Comparison
	Reported report.Baseline
	Former   []Alternative // what is found against these stands too
	Doubts   []Alternative // these might be what is deployed
	// Outputs holds the rendered trees that were searched for orphans, by their roots.
	Outputs map[string]*tree.Listing

	history *history
	today   selection.Sources
	bare    selection.Selection // before any baseline
}

// Find works out what is deployed. rev is the base that the user named, if any,
// and output holds the rendered tree that the run would compare or write.
func Find(ctx context.Context, p *project.Project, chosen selection.Selection, rev string, output source.Store) (Plan, error) {
	today := p.Sources()
	plan := Plan{
		Comparison: Comparison{Selection: chosen}, Reported: report.Baseline{Kind: report.NoBaseline},
		history: &history{project: p, opened: map[string]*Baseline{}}, today: today, bare: chosen,
	}
	onlyPlainFiles := !chosen.Everything && len(chosen.Named())+len(chosen.Deployed) == 0
	if onlyPlainFiles || chosen.Request.OneOverlay && rev == "" {
		return plan, nil
	}
	first, err := plan.openMain(ctx, rev)
	if err != nil {
		return Plan{}, err
	}
	plan.Selection = selection.WithBaseline(chosen, today, plan.Main.forSelection())
	if plan.Main.BadConfig {
		plan.Notes = append(plan.Notes, "the baseline's "+config.File+" cannot be read, so this one is used in its place")
	}
	if chosen.Request.Output && chosen.CoversTree() {
		if err := plan.findOrphans(output); err != nil {
			return Plan{}, err
		}
	}
	if p.Repo == nil {
		return plan, nil
	}
	if err := plan.addBranches(ctx, first, rev); err != nil {
		return Plan{}, err
	}
	var removed []string
	for _, c := range plan.Linted() {
		for _, gone := range c.Gone() {
			removed = append(removed, gone.Path)
		}
	}
	return plan, p.CheckRemoved(ctx, removed)
}

func (plan *Plan) openMain(ctx context.Context, rev string) (first branch, err error) {
	p := plan.history.project
	if p.Repo == nil {
		plan.Reported.Kind = report.DiskBaseline
		plan.Main, err = ofTree(p.Today)
		return branch{}, err
	}
	linted := plan.Linted()
	if first, err = findBranch(ctx, p, linted, rev, firstBranch(p.Today.Config, linted), true); err != nil {
		return branch{}, err
	}
	if first.Commit != "" {
		if err := checkOutputIsTracked(ctx, p); err != nil {
			return branch{}, err
		}
	}
	plan.Reported = report.Baseline{Kind: report.GitBaseline, Ref: first.Ref, Commit: first.Commit}
	plan.Main, err = plan.history.open(ctx, first.Commit)
	return first, err
}

func (plan *Plan) findOrphans(store source.Store) (err error) {
	var outputs []selection.Output
	plan.Outputs = map[string]*tree.Listing{}
	for _, settings := range []*config.Config{plan.today.Config, plan.Main.Config} {
		if plan.Outputs[settings.Output] != nil {
			continue
		}
		listing, err := tree.List(store, settings.Output)
		if err != nil {
			return err
		}
		plan.Outputs[settings.Output] = listing
		outputs = append(outputs, selection.Output{Config: settings, Folders: listing.Folders(), IsOutput: listing.IsOutput})
	}
	var workTree fs.FS
	if p := plan.history.project; p.Staged {
		workTree = os.DirFS(p.Root.Dir)
	}
	plan.Selection, err = selection.WithOrphans(plan.Selection, plan.today, plan.Main.forSelection(), outputs, workTree)
	return err
}

// addBranches gives each cluster that has a branch of its own what that branch deployed.
func (plan *Plan) addBranches(ctx context.Context, first branch, rev string) error {
	branches, linted := []branch{first}, plan.Linted()
	plan.ownBranch = map[string]*Baseline{}
	dropped := map[string][]selection.Dropped{first.Commit: plan.Dropped}
	for _, c := range linted {
		if slices.ContainsFunc(branches, func(b branch) bool { return b.deploys(c.Name) }) {
			continue
		}
		b, err := findBranch(ctx, plan.history.project, linted, rev, plan.today.Config.BranchOf(c.Name), false)
		if err != nil {
			return fmt.Errorf("cluster %s: %w", c.Name, err)
		}
		if branches = append(branches, b); b.Commit == first.Commit {
			continue
		}
		other, err := plan.Against(ctx, Alternative{appliesTo: b.deploys}, b.Commit)
		if err != nil {
			return err
		}
		dropped[b.Commit] = other.Dropped
		for i, own := range other.Clusters {
			if own.Linted && own.Origin == selection.Declared {
				plan.Clusters[i].Previous, plan.ownBranch[own.Name] = own.Previous, other.Main
				plan.Notes = append(plan.Notes, fmt.Sprintf("the baseline of cluster %s is %s", own.Name, Describe(b.Base)))
			}
		}
	}
	for _, b := range branches {
		plan.Former, plan.Doubts = slices.Concat(plan.Former, b.former(), b.asBefore(dropped[b.Commit])), append(plan.Doubts, b.doubts()...)
	}
	return nil
}

// Against compares the clusters that an alternative applies to with a commit.
func (plan *Plan) Against(ctx context.Context, alternative Alternative, commit string) (Comparison, error) {
	base, err := plan.history.open(ctx, commit)
	if err != nil {
		return Comparison{}, err
	}
	deployed := base.forSelection()
	deployed.Kept = alternative.Dropped
	chosen := selection.WithBaseline(plan.bare, plan.today, deployed)
	for i, c := range chosen.Clusters {
		// Orphans may have brought further clusters into the run.
		linted := c.Linted || c.Origin == selection.Declared && plan.Clusters[i].Linted
		chosen.Clusters[i].Linted = linted && alternative.appliesTo(c.Name)
	}
	return Comparison{Selection: chosen, Main: base}, nil
}
