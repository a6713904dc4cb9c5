package fix

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/report"
)

// maxRounds bounds a chain of findings that each repair uncovers for the next.
const maxRounds = 8

// A state is a set of repairs, and what the rules make of it.
type state struct {
	changes  changes
	edits    map[string]Edit // by file
	repaired []report.Finding
	report   *report.Report
}

// A search grows a state, one checked group of repairs at a time.
type search struct {
	*workspace
	state
	rules   wanted
	reasons map[repairID]string // why a repair was last turned down
}

func (s *search) run(ctx context.Context) (err error) {
	if err := s.survey(ctx); err != nil || len(s.overlays) == 0 {
		return err
	}
	if s.report, err = s.lint(ctx, nil); err != nil {
		return err
	}
	// One repair can make another safe, and a second run must find nothing to do.
	for range maxRounds {
		done := len(s.repaired)
		if err := s.settle(ctx, s.repairable(s.report)); err != nil || len(s.repaired) == done {
			return err
		}
	}
	return nil
}

// repairable returns the findings whose repairs are wanted and allowed.
func (s *search) repairable(r *report.Report) (findings []report.Finding) {
	asked := requestsIn(r)
	for _, f := range r.Findings {
		o := s.overlays[f.Overlay]
		if o == nil || !s.rules.patches(f) || s.opts.Cluster != "" && f.Cluster != s.opts.Cluster {
			continue
		}
		if reason := asked.objection(o, f, s.hiddenValues); reason != "" {
			s.reasons[repairOf(f)] = reason
		} else {
			findings = append(findings, f)
		}
	}
	return findings
}

// settle keeps what it can of a group. Most groups pass whole, which also
// serves repairs that need each other; the others are split.
func (s *search) settle(ctx context.Context, group []report.Finding) error {
	standing := repairsIn(s.report)
	group = slices.DeleteFunc(slices.Clone(group), func(f report.Finding) bool { return !standing[repairOf(f)] })
	if len(group) == 0 {
		return nil
	}
	next, faults, err := s.attempt(ctx, group)
	if err != nil {
		return err
	}
	if len(faults) == 0 {
		s.state = next
		return nil
	}

	parts := split(group, faults)
	if len(parts) == 0 {
		reasons := map[subject]string{}
		for _, f := range slices.Backward(faults) {
			reasons[f.subject] = f.reason
		}
		for _, f := range group {
			s.reasons[repairOf(f)] = cmp.Or(reasons[subjectOf(f)], faults[0].reason)
		}
	}
	for _, part := range parts {
		if err := s.settle(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

// split divides a group that failed, or returns nothing if each of its repairs is to blame.
// Each attempt lints whole clusters, so the parts stay few however many repairs fail.
func split(group []report.Finding, faults []fault) [][]report.Finding {
	blamed, suspects := map[subject]bool{}, map[string]bool{}
	for _, f := range faults {
		if f.vague {
			suspects[f.subject.overlay] = true
		} else {
			blamed[f.subject] = true
		}
	}
	var cleared, atFault []report.Finding
	var turns [][]report.Finding // each subject's first repair, then its second, and so on
	order, count := map[subject]int{}, map[subject]int{}
	for _, f := range group {
		at := subjectOf(f)
		if blamed[at] || suspects[f.Overlay] {
			atFault = append(atFault, f)
		} else {
			cleared = append(cleared, f)
		}
		if count[at] == 0 {
			order[at] = len(order)
		}
		if count[at] == len(turns) {
			turns = append(turns, nil)
		}
		turns[count[at]] = append(turns[count[at]], f)
		count[at]++
	}
	switch {
	case len(cleared) > 0 && len(atFault) > 0:
		return [][]report.Finding{cleared, atFault}
	case len(order) > 1 && (len(atFault) == 0 || len(suspects) > 0):
		halves := make([][]report.Finding, 2)
		for _, f := range group {
			half := 2 * order[subjectOf(f)] / len(order)
			halves[half] = append(halves[half], f)
		}
		return halves
	case len(turns) > 1:
		return turns
	}
	return nil
}

// attempt adds a group's repairs to the state, with those of any findings that
// they uncover, and returns what speaks against the result.
func (s *search) attempt(ctx context.Context, group []report.Finding) (next state, faults []fault, err error) {
	next = state{changes: maps.Clone(s.changes), edits: maps.Clone(s.edits)}
	known := repairsIn(s.report)
	for round := 0; len(group) > 0 && round < maxRounds; round++ {
		dirs := map[string]bool{}
		for _, f := range group {
			if err := next.changes.add(s.overlays[f.Overlay], f); err != nil {
				faults = append(faults, fault{subject: subjectOf(f), reason: "the rule's repair does not fit this object as it is built; edit the source by hand"})
			}
			if _, changed := next.changes[subjectOf(f)]; changed {
				dirs[f.Overlay] = true
			}
			known[repairOf(f)] = true
		}
		next.repaired = append(next.repaired, group...)
		if len(faults) == 0 {
			faults, err = s.compose(ctx, next.changes, slices.Sorted(maps.Keys(dirs)), next.edits)
		}
		if err != nil || len(faults) > 0 {
			return next, faults, err
		}
		if next.report, err = s.lint(ctx, contents(next.edits)); err != nil {
			return next, nil, err
		}
		group = slices.DeleteFunc(s.repairable(next.report), func(f report.Finding) bool { return known[repairOf(f)] })
	}
	faults = judge(s.report, next)
	next.repaired = slices.Concat(s.repaired, next.repaired)
	return next, faults, nil
}
