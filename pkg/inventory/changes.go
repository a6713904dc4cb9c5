package inventory

import (
	"bytes"
	"slices"
)

// A Change is what became of one object in one unit. It has no Before if the
// object is new there, and no After if it has left.
type Change struct{ Before, After *Entry }

// A slot is an object's place in one unit.
type slot struct{ unit, key string }

// pair gives each deployed object its successor, and returns the pairs that differ.
func pair(previous, objects []*Entry) (changes []Change) {
	if len(previous) == 0 {
		return nil
	}
	now := make(map[slot][]*Entry, len(objects))
	for _, entry := range objects {
		at := slot{entry.Unit, entry.Key}
		now[at] = append(now[at], entry)
	}
	for _, before := range previous {
		candidates := now[slot{before.Unit, before.Key}]
		same := slices.IndexFunc(candidates, func(entry *Entry) bool { return bytes.Equal(entry.JSON, before.JSON) })
		switch {
		case same >= 0:
			before.Unchanged = candidates[same]
		case len(candidates) > 0:
			changes = append(changes, Change{before, candidates[0]})
		default:
			changes = append(changes, Change{Before: before})
		}
	}
	return changes
}

// Added returns a change for each object that its unit did not deploy before.
func (all *Inventory) Added() (changes []Change) {
	deployed := make(map[slot]bool, len(all.Previous))
	for _, entry := range all.Previous {
		deployed[slot{entry.Unit, entry.Key}] = true
	}
	for _, entry := range all.Objects {
		if !deployed[slot{entry.Unit, entry.Key}] {
			changes = append(changes, Change{After: entry})
		}
	}
	return changes
}

// HasChanges reports whether anything that is deployed differs now. An owner
// counts, since it may be on another cluster, and so does the name of a chart.
func (all *Inventory) HasChanges() bool {
	if len(all.Changes) > 0 {
		return true
	}
	charts := map[string]string{}
	for _, unit := range all.Input.Units {
		charts[unit.Name] = unit.ChartName
	}
	left := func(owner Owner) bool { return owner.After.JSON == nil || owner.Moved }
	return slices.ContainsFunc(all.Input.Previous, func(unit Unit) bool {
		return slices.ContainsFunc(unit.Owners, left) || unit.ChartName != charts[unit.Name]
	})
}
