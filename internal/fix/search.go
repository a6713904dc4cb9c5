package fix

import (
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
	reasons map[repairID]string // why a repair was last turned down
}

func (s *search) run(ctx context.Context) (err error) {
	if err := s.survey(ctx); err != nil || len(s.overlays) == 0 {
		return err
	}
	s.changes, s.edits = changes{}, map[string]Edit{}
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
		if o == nil || len(f.Repair) == 0 || f.Removed || s.opts.Cluster != "" && f.Cluster != s.opts.Cluster {
			continue
		}
		if reason := asked.objection(o, f); reason != "" {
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

	bySubject := map[subject][]report.Finding{}
	var subjects []subject
	for _, f := range group {
		if bySubject[subjectOf(f)] == nil {
			subjects = append(subjects, subjectOf(f))
		}
		bySubject[subjectOf(f)] = append(bySubject[subjectOf(f)], f)
	}
	if len(group) == 1 {
		s.reasons[repairOf(group[0])] = faults[0].reason
		return nil
	}
	for _, part := range split(group, subjects, bySubject, faults) {
		if err := s.settle(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

// split divides a group that failed into smaller ones: what no fault names and
// then each subject that one does, else halves, else one subject's single repairs.
func split(group []report.Finding, subjects []subject, bySubject map[subject][]report.Finding, faults []fault) [][]report.Finding {
	if len(subjects) == 1 {
		return slices.Collect(slices.Chunk(group, 1))
	}
	blamed := map[subject]bool{}
	for _, f := range faults {
		blamed[f.subject] = true
	}
	parts := [][]report.Finding{nil}
	for _, s := range subjects {
		if blamed[s] {
			parts = append(parts, bySubject[s])
		} else {
			parts[0] = append(parts[0], bySubject[s]...)
		}
	}
	if len(parts) > 1 {
		return parts
	}
	halves := make([][]report.Finding, 2)
	for i, s := range subjects {
		halves[2*i/len(subjects)] = append(halves[2*i/len(subjects)], bySubject[s]...)
	}
	return halves
}

// attempt adds a group's repairs to the state, with those of any findings that
// they uncover, and returns what speaks against the result.
func (s *search) attempt(ctx context.Context, group []report.Finding) (next state, faults []fault, err error) {
	next = state{changes: maps.Clone(s.changes), edits: maps.Clone(s.edits)}
	known := repairsIn(s.report)
	for round := 0; len(group) > 0 && round < maxRounds; round++ {
		var dirs []string
		for _, f := range group {
			if err := next.changes.add(s.overlays[f.Overlay], f); err != nil {
				return next, []fault{{subjectOf(f), "the rule's repair does not fit this object"}}, nil // A fault is a result.
			}
			if _, changed := next.changes[subjectOf(f)]; changed && !slices.Contains(dirs, f.Overlay) {
				dirs = append(dirs, f.Overlay)
			}
			known[repairOf(f)] = true
		}
		next.repaired = append(next.repaired, group...)

		failed, err := s.compose(ctx, next.changes, dirs, next.edits)
		for _, at := range failed {
			faults = append(faults, fault{at, "no patch in this overlay changes just this object's field; edit the source by hand"})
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
