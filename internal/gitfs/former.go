package gitfs

import (
	"slices"
	"strconv"
)

// former returns the bases that the configuration named before this change, so
// that a change cannot choose its own.
func (f *finder) former(q Query, base Base) (former []Former) {
	if q.BranchesIn == nil || base.Commit == "" || f.head() == "" {
		return nil
	}
	// The new branch may agree with the edit all along, so the change's own commits are read too.
	settled := nonEmpty(base.Commit, f.head(), f.resolve(f.job.before))
	var edits []string
	if base.Commit != f.head() {
		edits = f.list("--first-parent", "--max-count="+strconv.Itoa(maxDoubts), f.head(), "^"+base.Commit, "--", q.File)
	} else {
		settled = append(settled, nonEmpty(f.resolve("HEAD^"))...) // the edit may have been pushed to the branch that it names
	}
	// A branch that is only here has deployed nothing, so the default one has the last word.
	if name, _ := f.clone.defaultBranch(); heads+base.Ref == f.clone.current {
		for _, ref := range f.clone.refsOf(name) {
			settled = append(settled, nonEmpty(f.mergeBase(f.clone.tips[ref], f.parents...))...)
		}
	}

	seen := map[string]bool{q.Branch: true}
	for _, commit := range slices.Compact(slices.Concat(settled, edits)) {
		content, ok := f.file(commit, q.File)
		if !ok {
			continue
		}
		for _, branch := range q.BranchesIn(content) {
			if seen[branch] {
				continue
			}
			seen[branch] = true
			old, err := f.deployed(branch)
			if err != nil && slices.Contains(settled, commit) {
				// The old branch may be gone for good. The commit that named it stands in.
				old.Base = Base{commit, commit}
			}
			if old.Commit != "" && old.Commit != base.Commit {
				former = append(former, Former{old.Base, branch})
			}
		}
	}
	return former
}
