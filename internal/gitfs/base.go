package gitfs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// A Query says what is known of the deployed branch before Git is asked.
type Query struct {
	Rev    string   // the base that the user named, if any
	Branch string   // the branch that the configuration names, if any
	Env    []string // as [os.Environ] gives it

	// File is the configuration, and BranchesIn gives what an earlier version of
	// it had in the place of Branch: several names if clusters differed, and "" for none.
	File       string
	BranchesIn func(content []byte) []string
}

// A Base is a commit that is taken to be deployed.
type Base struct {
	Ref    string // what the commit was found from, such as "origin/main"
	Commit string // empty before the first commit
}

// Bases are all the commits that a change is judged against.
type Bases struct {
	Base   // the one to report
	Former []Former
	Doubts []Doubt
}

// A Former is the base that `branch` gave before the change edited it. What is
// found against it stands too.
type Former struct {
	Base
	Branch string // as BranchesIn gave it
}

// A Doubt is a commit that might be the deployed one. If the change fails only
// against it, the verdict is unknown, and the run must stop with the advice.
type Doubt struct {
	Base
	Advice string
	// Since is set where the commit is likelier to be work in progress. Then only
	// the deletion of data counts, and only of what that commit neither holds nor waives.
	Since string
}

// A finder chooses bases.
type finder struct {
	*history
	clone   clone
	job     job
	parents []string // of the commit that would be made now
}

// FindBases returns what is deployed. That is the merge base with the named
// revision, else with a pull request's target, else with the configured branch,
// else with the one that the clone shows; after a push to that branch it is the
// commit before the push.
func FindBases(ctx context.Context, repo *Repo, q Query) (Bases, error) {
	h := &history{ctx: ctx, repo: repo}
	f := &finder{history: h, clone: readClone(h), parents: h.parents(q.Env)}
	if q.Rev != "" {
		base, err := f.named(q.Rev)
		return Bases{Base: base}, cmp.Or(h.err, err)
	}
	job, err := readJob(q.Env)
	if err != nil {
		return Bases{}, err
	}
	var bases Bases
	if f.job = job.about(h, f.clone); f.job.target != "" {
		bases, err = f.ofPullRequest()
	} else if bases, err = f.deployed(q.Branch); err == nil {
		bases.Former = f.former(q, bases.Base)
	}
	return bases, cmp.Or(h.err, err)
}

func (f *finder) head() string {
	if len(f.parents) == 0 {
		return ""
	}
	return f.parents[0]
}

func (f *finder) named(rev string) (Base, error) {
	tip := f.resolve(rev)
	switch {
	case rev == "HEAD":
		return Base{rev, tip}, nil
	case tip != "":
		return f.forkPoint(shortName(rev), tip, "name another with --base")
	}
	advice := "fetch it (in a shallow clone, run `git fetch --unshallow`)"
	if remote, branch := splitRef(remotes + shortName(rev)); remote == "origin" && branch != "" {
		advice = "run " + f.clone.fetchCommand(branch, true)
	}
	return Base{}, fmt.Errorf("the base %s is not in this clone, so what is deployed is unknown; %s, or name another with --base", shortName(rev), advice)
}

// forkPoint returns the newest commit of a branch that the change holds.
func (f *finder) forkPoint(name, tip, advice string) (Base, error) {
	if commit := f.mergeBase(tip, f.parents...); commit != "" {
		return Base{name, commit}, nil
	}
	if f.clone.shallow {
		advice = "it is shallow, so run `git fetch --unshallow` (in CI, fetch the whole history)"
	}
	return Base{}, fmt.Errorf("HEAD and the base %s have no common commit in this clone; %s", name, advice)
}

func (f *finder) ofPullRequest() (Bases, error) {
	const advice = "name another with --base"
	commits := f.job.targetCommits
	if len(commits) == 0 {
		return f.ofBranch(f.job.target, f.clone.onRemotes(f.job.target), advice)
	}
	for _, commit := range commits {
		if tip := f.resolve(commit); tip != "" {
			base, err := f.forkPoint(f.job.target, tip, advice)
			return Bases{Base: base}, err
		}
	}
	last := commits[len(commits)-1]
	if f.clone.shallow {
		return Bases{}, fmt.Errorf("the base %s (%s) is not in this shallow clone; run `git fetch --unshallow` (in CI, fetch the whole history)", f.job.target, last)
	}
	return Bases{}, fmt.Errorf("the base %s (%s) is not in this clone; fetch that commit from the pull request's target, or %s", f.job.target, last, advice)
}

// deployed finds the bases for a configured branch, or for none.
func (f *finder) deployed(branch string) (Bases, error) {
	switch {
	case branch == "":
		return f.shown()
	case f.job.pushed == branch:
		return f.beforePush()
	case f.clone.lone && f.head() == "":
		return Bases{Base: Base{Ref: branch}}, nil
	default:
		return f.ofBranch(branch, f.clone.refsOf(branch), "correct `branch` in ensemble.yaml")
	}
}

// ofBranch chooses among the remotes' copies of a branch. A fork may lag behind
// its upstream or hold the change already, and nothing shows which is deployed.
func (f *finder) ofBranch(branch string, refs []string, advice string) (Bases, error) {
	switch {
	case len(refs) == 0 && f.clone.lone && len(f.clone.urls) == 0:
		return Bases{}, fmt.Errorf("the base %s is not a branch of this repository, so what is deployed is unknown; %s", branch, advice)
	case len(refs) == 0:
		return Bases{}, fmt.Errorf("the base %s is not in this clone, so what is deployed is unknown; run %s (in CI, fetch the whole history), or %s",
			branch, f.clone.fetchCommand(branch, true), advice)
	}
	base, err := f.forkPoint(shortName(refs[0]), f.clone.tips[refs[0]], advice)
	bases := Bases{Base: base}
	if remote, _ := splitRef(refs[0]); err != nil || remote == f.clone.chosen {
		return bases, err
	}
	const chooseRemote = "several remotes have this `branch`; name the deployed one with `git config checkout.defaultRemote REMOTE`"
	for _, ref := range refs[1:] {
		other := Base{shortName(ref), f.mergeBase(f.clone.tips[ref], f.parents...)}
		switch remote, _ := splitRef(ref); {
		case other.Commit == "" || other.Commit == bases.Commit:
		case remote != "upstream":
			f.suspect(&bases, other, chooseRemote)
		case f.isAncestor(bases.Commit, other.Commit):
			bases.Base, bases.Doubts = other, append(bases.Doubts, Doubt{Base: bases.Base, Advice: chooseRemote})
		default:
			bases.Doubts = append(bases.Doubts, Doubt{Base: other, Advice: chooseRemote})
		}
	}
	return bases, nil
}

// suspect adds a doubt about the data that a commit holds beyond the base.
func (f *finder) suspect(bases *Bases, other Base, advice string) {
	if other.Commit == "" || other.Commit == bases.Commit || slices.ContainsFunc(bases.Doubts, func(d Doubt) bool { return d.Commit == other.Commit }) {
		return
	}
	if since := f.mergeBase(other.Commit, bases.Commit); since != other.Commit {
		bases.Doubts = append(bases.Doubts, Doubt{Base: other, Advice: advice, Since: cmp.Or(since, bases.Commit)})
	}
}
