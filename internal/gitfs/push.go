package gitfs

import (
	"fmt"
	"strconv"
)

// longestPush is how many commits a push is taken to hold, at most, where the
// CI system does not say.
const longestPush = 10

// beforePush finds the bases after a push to the deployed branch. There is no
// merge base in it: what a force push dropped was deployed too.
func (f *finder) beforePush() (Bases, error) {
	switch {
	case f.job.before != "":
		commit := f.resolve(f.job.before)
		if commit == "" {
			return Bases{}, fmt.Errorf("the commit before this push is not in this clone, so what was deployed is unknown; run %s, or name another with --base",
				f.clone.fetchCommand(f.job.before, false))
		}
		return Bases{Base: Base{commit, commit}}, nil
	case f.job.created:
		return f.beforeNewBranch()
	}

	// The system does not say where the push began, so each recent commit might be its first.
	pushed := f.pushedCommit()
	parent := f.resolve(pushed + "^")
	if parent == "" && f.clone.shallow {
		return Bases{}, fmt.Errorf("the commit before this push is not in this shallow clone; run %s (in CI, fetch the whole history)",
			f.clone.fetchCommand(f.job.pushed, false))
	}
	bases := Bases{Base: Base{parent, parent}}
	if parent == "" {
		return bases, nil
	}
	states := f.list("--first-parent", "--max-count="+strconv.Itoa(longestPush), parent, "--", ".")
	for i := 1; i < len(states); i++ {
		bases.Doubts = append(bases.Doubts, Doubt{
			Base: Base{"an earlier commit", states[i]}, Since: states[i-1],
			Advice: "this CI system does not say where a push began; name that commit with --base, or waive the finding",
		})
	}
	return bases, nil
}

func (f *finder) pushedCommit() string {
	if len(f.job.commits) > 0 && f.resolve(f.job.commits[0]) != "" {
		return f.job.commits[0]
	}
	return "HEAD"
}

// beforeNewBranch takes a branch that the push made to follow on from the default one.
func (f *finder) beforeNewBranch() (Bases, error) {
	name := f.job.defaultBranch
	if name == "" || name == f.job.pushed {
		return Bases{Base: Base{"HEAD", f.head()}}, nil // nothing was deployed
	}
	return f.ofBranch(name, f.clone.refsOf(name), "name another with --base")
}

// pushedOver returns where a branch other than the base may have stood before this push.
func (f *finder) pushedOver(base string) []string {
	switch {
	case f.job.pushed == "" || f.job.created:
		return nil
	case f.job.before != "":
		return nonEmpty(f.resolve(f.job.before))
	default:
		return f.list("--first-parent", "--skip=1", "--max-count="+strconv.Itoa(longestPush), f.pushedCommit(), "^"+base, "--")
	}
}
