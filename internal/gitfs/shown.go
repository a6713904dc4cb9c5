package gitfs

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxDoubts bounds the work for a clone that does not show what is deployed.
// Past it the run stops, whatever the change.
const maxDoubts = 20

const nameBranch = "name the deployed branch in ensemble.yaml, as in `branch: main`"

// DefaultBranch returns the branch that a new configuration should name, or ""
// if the clone does not show it.
func DefaultBranch(ctx context.Context, repo *Repo) (string, error) {
	h := &history{ctx: ctx, repo: repo}
	c := readClone(h)
	name, guessed := c.defaultBranch()
	switch {
	case c.lone && name == "":
		return shortName(h.ask("symbolic-ref", "--quiet", "HEAD")), h.err
	case guessed && len(c.tracking) != 1:
		return "", h.err
	default:
		return name, h.err
	}
}

// shown finds the bases where no branch is configured.
func (f *finder) shown() (Bases, error) {
	name, guessed := f.clone.defaultBranch()
	if f.job.defaultBranch != "" {
		name, guessed = f.job.defaultBranch, false
	}
	switch {
	case name != "" && f.job.pushed == name:
		return f.beforePush()
	case f.clone.lone && f.job.defaultBranch == "":
		// What a merge brings in from the default branch is not this branch's change.
		if tip := f.clone.tips[heads+name]; slices.Index(f.parents, tip) > 0 {
			return Bases{Base: Base{name, tip}}, nil
		}
		return Bases{Base: Base{"HEAD", f.head()}}, nil
	case name == "":
		return f.anyAncestor()
	}

	bases, err := f.ofBranch(name, f.defaultRefs(name), nameBranch)
	if err != nil {
		return bases, err
	}
	// An environment's branch is the upstream, and a remote's HEAD may date from before a renaming.
	rivals := slices.Concat([]string{f.clone.upstream}, f.clone.onRemotes(usualNames[0]), f.clone.onRemotes(usualNames[1]))
	if guessed {
		rivals = append(rivals, f.sharingCommits(bases.Commit)...)
	}
	seen := map[string]bool{"": true, bases.Commit: true}
	for _, ref := range rivals {
		if remote, _ := splitRef(ref); remote == "" || f.clone.chosen != "" && remote != f.clone.chosen && ref != f.clone.upstream {
			continue
		}
		if tip := f.clone.tips[ref]; !seen[tip] && shortName(ref) != bases.Ref {
			seen[tip] = true
			f.suspect(&bases, Base{shortName(ref), f.mergeBase(tip, f.parents...)}, nameBranch)
		}
	}
	if len(bases.Doubts) > maxDoubts {
		return Bases{}, f.cannotTell("nothing says that " + bases.Ref + " is the default branch, and many others share this change's commits")
	}
	for _, commit := range f.pushedOver(bases.Commit) {
		f.suspect(&bases, Base{f.job.pushed + " before this push", commit}, nameBranch)
	}
	return bases, nil
}

// defaultRefs returns each remote's default branch, which a fork may name otherwise.
func (f *finder) defaultRefs(name string) []string {
	refs := f.clone.refsOf(name)
	if other := remotes + "upstream/" + f.clone.defaults["upstream"]; len(refs) > 0 && f.clone.tips[other] != "" && !slices.Contains(refs, other) {
		refs = append(refs, other)
	}
	return refs
}

// sharingCommits returns the remote branches that hold some commit of the change.
func (f *finder) sharingCommits(base string) []string {
	own := f.list(slices.Concat([]string{"--first-parent", "^" + base}, f.parents)...)
	if len(own) == 0 {
		return nil
	}
	return strings.Fields(f.ask("for-each-ref", "--format=%(refname)", "--contains", own[len(own)-1], remotes))
}

// anyAncestor serves a clone that lacks the default branch, where any commit
// of the history might be the last that is deployed.
func (f *finder) anyAncestor() (Bases, error) {
	bases := Bases{Base: Base{"HEAD", f.head()}}
	if tip := f.clone.tips[f.clone.upstream]; tip != "" {
		bases.Base = Base{shortName(f.clone.upstream), f.mergeBase(tip, f.parents...)}
	}
	if f.head() == "" {
		return bases, nil
	}
	commits := f.list(slices.Concat([]string{"--max-count=" + strconv.Itoa(maxDoubts+1)}, f.parents, []string{"--", "."})...)
	if f.clone.shallow || len(commits) > maxDoubts || bases.Commit == "" {
		return Bases{}, f.cannotTell("this clone does not show the remote's default branch")
	}
	for _, commit := range commits {
		if commit != bases.Commit {
			bases.Doubts = append(bases.Doubts, Doubt{Base: Base{"an earlier commit", commit}, Advice: nameBranch})
		}
	}
	return bases, nil
}

func (f *finder) cannotTell(why string) error {
	return fmt.Errorf("cannot tell which branch is deployed: %s; %s, or name a commit with --base", why, nameBranch)
}

// OriginURL returns the URL of the remote that is the likeliest to be deployed, or "".
func OriginURL(ctx context.Context, repo *Repo) (string, error) {
	h := &history{ctx: ctx, repo: repo}
	remotes := readClone(h).remotes
	if len(remotes) == 0 {
		return "", h.err
	}
	return h.ask("config", "--get", "remote."+remotes[0]+".url"), h.err
}
