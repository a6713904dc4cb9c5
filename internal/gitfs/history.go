package gitfs

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
)

// A history answers questions about commits and keeps the first error, so that
// the choice of a base can be written down without error handling between.
type history struct {
	ctx  context.Context
	repo *Repo
	err  error
}

func (h *history) fail(err error) {
	h.err = cmp.Or(h.err, err)
}

// ask returns what a command prints, or "" if its answer is no.
func (h *history) ask(args ...string) string {
	if h.err != nil {
		return ""
	}
	out, err := h.repo.run(h.ctx, "", args...)
	if !errors.Is(err, errNo) {
		h.fail(err)
	}
	return strings.TrimSuffix(out, "\n")
}

// resolve returns the commit that a revision names, or "".
func (h *history) resolve(rev string) string {
	if rev == "" || strings.HasPrefix(rev, "-") {
		return ""
	}
	return h.ask("rev-parse", "--quiet", "--verify", rev+"^{commit}")
}

// mergeBase returns the newest commit that is in tip and in one of the others, or "".
func (h *history) mergeBase(tip string, others ...string) string {
	if len(others) == 0 || others[0] == tip {
		return tip
	}
	return h.ask(append([]string{"merge-base", tip}, others...)...)
}

func (h *history) isAncestor(older, newer string) bool {
	return h.mergeBase(older, newer) == older
}

// list returns commits, newest first.
func (h *history) list(args ...string) []string {
	return strings.Fields(h.ask(append([]string{"rev-list"}, args...)...))
}

// parents returns those of the commit that would be made now.
func (h *history) parents(env []string) (commits []string) {
	revs := []string{"HEAD", "MERGE_HEAD"}
	for _, variable := range env {
		// Git runs pre-merge-commit before it writes MERGE_HEAD, but by then it has
		// set GITHEAD_<commit> for each one that it merges (cmd_merge in builtin/merge.c).
		name, _, _ := strings.Cut(variable, "=")
		if merged, ok := strings.CutPrefix(name, "GITHEAD_"); ok {
			revs = append(revs, merged)
		}
	}
	for _, rev := range revs {
		if commit := h.resolve(rev); commit != "" {
			commits = append(commits, commit)
		}
	}
	return commits
}

// file returns a file of a commit, if it has one.
func (h *history) file(commit, name string) (content []byte, ok bool) {
	id := h.ask("rev-parse", "--quiet", "--verify", commit+":./"+name)
	if id == "" {
		return nil, false
	}
	content, err := h.repo.readBlob(name, id)
	h.fail(err)
	return content, err == nil
}

// FirstParents returns up to n commits before one, newest first, as far as the clone goes.
func (r *Repo) FirstParents(ctx context.Context, commit string, n int) ([]string, error) {
	out, err := r.line(ctx, "rev-list", "--first-parent", "--skip=1", "--max-count="+strconv.Itoa(n), commit, "--")
	return strings.Fields(out), err
}

// Published returns the commit that a controller would find at a branch, tag or
// commit, or "". The remote's branch outranks a local one of its name.
func (r *Repo) Published(ctx context.Context, rev string) (string, error) {
	h := &history{ctx: ctx, repo: r}
	commit := cmp.Or(h.resolve("refs/remotes/origin/"+strings.TrimPrefix(rev, "refs/heads/")), h.resolve(rev))
	return commit, h.err
}
