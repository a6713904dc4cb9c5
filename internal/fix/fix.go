// Package fix applies the repairs that findings carry, as entries in kustomizations.
//
// [Plan] only reads. It keeps a repair once a build shows that the patch changes
// exactly what the repair asks for, and a lint shows that the finding is gone and
// nothing worse has come. [Result.Write] then saves the kustomizations.
package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/filecheck"
	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/report"
	"github.com/ensemblectl/ensemblectl/pkg/check"
)

// A Result is what can be repaired, and what cannot.
type Result struct {
	Edits    []Edit           // sorted by file
	Repaired []report.Finding // as they were before the edits
	// Report is what stands once the edits are made. Where a repair was turned
	// down, the finding's help starts with the reason.
	Report *report.Report

	root string
}

// wanted is the rules that were asked for. None stands for all but unlisted-file,
// since only its author knows whether a file is meant to be deployed.
type wanted []string

func (rules wanted) patches(f report.Finding) bool {
	return len(f.Repair) > 0 && !f.Removed && (len(rules) == 0 || slices.Contains(rules, f.Rule))
}

func (rules wanted) lists(f report.Finding) bool {
	return f.Rule == filecheck.UnlistedFile && slices.Contains(rules, f.Rule)
}

func (rules wanted) check(known []check.Rule) error {
	ids := make([]string, len(known))
	for i, rule := range known {
		ids[i] = rule.ID
	}
	for _, id := range rules {
		if !slices.Contains(ids, id) {
			return fmt.Errorf("unknown rule %q; %s", id, cmp.Or(config.Suggest(id, ids), "`ensemblectl rules` lists them"))
		}
	}
	return nil
}

// Plan works out the repairs for what [gate.Lint] would check with these
// options, of the given rules if there are any. An error means that something
// could not be checked.
func Plan(ctx context.Context, opts gate.Options, only ...string) (*Result, error) {
	if opts.Staged || slices.Contains(opts.Paths, "-") {
		return nil, errors.New("fix patches overlays in the work tree; name an overlay's directory")
	}
	rules := wanted(only)
	last, err := inspect(ctx, opts)
	if err != nil {
		return nil, err
	}
	if err := rules.check(last.shown.Rules); err != nil {
		return nil, err
	}
	result := &Result{Report: last.shown}
	offered, unlisted := last.named(rules.patches), last.named(rules.lists)
	if len(offered)+len(unlisted) == 0 {
		return result, nil
	}

	p, err := openWorkspace(ctx, opts, last, offered, unlisted)
	if err != nil {
		return nil, err
	}
	s := search{workspace: p, rules: rules, reasons: map[repairID]string{}, state: state{changes: changes{}, edits: map[string]Edit{}}}
	if err := s.run(ctx); err != nil {
		return nil, err
	}
	listed, err := listFiles(ctx, p, s.state, unlisted)
	if err != nil {
		return nil, err
	}

	result.root, result.Repaired = p.root.Dir, listed.repaired
	if len(listed.edits) > 0 {
		opts.Edits = contents(listed.edits)
		if last, err = inspect(ctx, opts); err != nil {
			return nil, err
		}
	}
	for _, file := range slices.Sorted(maps.Keys(listed.edits)) {
		made := listed.edits[file]
		made.hidden = p.hiddenFiles[file]
		result.Edits = append(result.Edits, made)
	}
	result.Report = last.shown
	for i, f := range last.byDirectory.Findings {
		var reason string
		if rules.patches(f) {
			reason = cmp.Or(s.reasons[repairOf(f)], p.refused[f.Overlay])
		} else if rules.lists(f) {
			reason = listed.reasons[f.Location.File]
		}
		if reason != "" {
			result.Report.Findings[i].Help = notRepaired(reason, f.Help)
		}
	}
	return result, nil
}

// notRepaired keeps to one line, since a report escapes line breaks.
func notRepaired(reason, help string) string {
	if help == "" {
		return "not repaired: " + reason
	}
	return "not repaired: " + reason + ". The rule's remedy: " + help
}

func contents(edits map[string]Edit) map[string][]byte {
	files := make(map[string][]byte, len(edits))
	for file, edit := range edits {
		files[file] = edit.After
	}
	return files
}
