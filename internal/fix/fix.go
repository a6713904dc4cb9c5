// Package fix applies the repairs that findings carry, as patches in the
// affected overlays.
//
// [Plan] only reads. It keeps a repair once a build shows that the patch changes
// exactly what the repair asks for, and a lint shows that the finding is gone and
// nothing worse has come. [Result.Write] then saves the kustomizations.
package fix

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/gate"
	"github.com/ensemblectl/ensemblectl/internal/report"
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

// Plan works out the repairs for what [gate.Lint] would check with these
// options. An error means that something could not be checked.
func Plan(ctx context.Context, opts gate.Options) (*Result, error) {
	if opts.Staged || slices.Contains(opts.Paths, "-") {
		return nil, errors.New("fix patches overlays in the work tree; name an overlay's directory")
	}
	first, err := gate.Lint(ctx, opts)
	if err != nil {
		return nil, err
	}
	result := &Result{Report: first}
	offered := slices.DeleteFunc(slices.Clone(first.Findings), func(f report.Finding) bool {
		return len(f.Repair) == 0 || f.Removed || !slices.Contains(first.Checked.Overlays, f.Overlay)
	})
	if len(offered) == 0 {
		return result, nil
	}

	p, err := openWorkspace(ctx, opts, first, offered)
	if err != nil {
		return nil, err
	}
	s := search{workspace: p, reasons: map[repairID]string{}}
	if err := s.run(ctx); err != nil {
		return nil, err
	}

	result.root, result.Repaired = p.root.Dir, s.repaired
	if len(s.edits) > 0 {
		opts.Edits = contents(s.edits)
		if result.Report, err = gate.Lint(ctx, opts); err != nil {
			return nil, err
		}
	}
	for _, file := range slices.Sorted(maps.Keys(s.edits)) {
		result.Edits = append(result.Edits, s.edits[file])
	}
	for i, f := range result.Report.Findings {
		if reason := cmp.Or(s.reasons[repairOf(f)], p.refused[f.Overlay]); reason != "" && len(f.Repair) > 0 {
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
