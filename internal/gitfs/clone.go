package gitfs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	heads   = "refs/heads/"
	remotes = "refs/remotes/"
)

// usualNames are taken for the default branch where nothing names it.
var usualNames = []string{"main", "master"}

// A clone is what a repository knows of branches, its own and its remotes'.
type clone struct {
	tips     map[string]string // commits, by full ref
	tracking []string          // the remote-tracking refs
	remotes  []string          // the likeliest to be deployed first
	urls     []string
	defaults map[string]string // each remote's HEAD, by remote
	chosen   string            // checkout.defaultRemote
	current  string            // the ref that is checked out, if it has a commit
	upstream string
	bareHead string // the default branch of the bare repository that this is a work tree of
	shallow  bool
	lone     bool // it has taken nothing from another repository
}

func readClone(h *history) clone {
	c := clone{tips: map[string]string{}, defaults: map[string]string{}}
	c.shallow = h.ask("rev-parse", "--is-shallow-repository") == "true"
	settings := h.ask("config", "-z", "--get-regexp", `^(remote\..*\.url|checkout\.defaultremote|core\.bare)$`)
	for setting := range strings.SplitSeq(settings, "\x00") {
		switch key, value, _ := strings.Cut(setting, "\n"); {
		case key == "core.bare" && value == "true":
			c.bareHead = h.ask("symbolic-ref", "--quiet", "main-worktree/HEAD")
		case key == "checkout.defaultremote":
			c.chosen = value
		case strings.HasPrefix(key, "remote."):
			c.urls = append(c.urls, value)
			c.remotes = append(c.remotes, strings.TrimSuffix(strings.TrimPrefix(key, "remote."), ".url"))
		}
	}
	for line := range strings.Lines(h.ask("for-each-ref", "--format=%(refname)\t%(objectname)\t%(symref)\t%(upstream)\t%(HEAD)", heads, remotes)) {
		c.addRef(strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	rank := func(remote string) int { return slices.Index([]string{c.chosen, "origin", "upstream", remote}, remote) }
	slices.SortFunc(c.remotes, func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) })
	c.remotes = slices.Compact(c.remotes)

	if len(c.tracking) == 0 && c.bareHead == "" {
		// A remote that was only added, or a shallow history that was only inherited, shows nothing.
		hasRemote, onlyDetached := len(c.urls) > 0, len(c.tips) == 0 && h.resolve("HEAD") != ""
		taken := hasRemote && c.shallow || (hasRemote || c.shallow) && h.resolve("FETCH_HEAD") != ""
		c.lone = !taken && !onlyDetached
	}
	return c
}

func (c *clone) addRef(fields []string) {
	ref, commit, target, upstream, isCurrent := fields[0], fields[1], fields[2], fields[3], fields[4] == "*"
	remote, branch := splitRef(ref)
	if branch == "HEAD" && target != "" {
		_, c.defaults[remote] = splitRef(target)
		return
	}
	c.tips[ref] = commit
	if remote != "" {
		c.tracking, c.remotes = append(c.tracking, ref), append(c.remotes, remote)
	}
	if isCurrent {
		c.current, c.upstream = ref, upstream
	}
}

// splitRef gives no remote for a local branch.
func splitRef(ref string) (remote, branch string) {
	if rest, ok := strings.CutPrefix(ref, remotes); ok {
		remote, branch, _ = strings.Cut(rest, "/")
		return remote, branch
	}
	return "", strings.TrimPrefix(ref, heads)
}

func shortName(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, remotes), heads)
}

// onRemotes returns each remote's ref for a branch.
func (c *clone) onRemotes(branch string) (refs []string) {
	for _, remote := range c.remotes {
		if ref := remotes + remote + "/" + branch; c.tips[ref] != "" {
			refs = append(refs, ref)
		}
	}
	return refs
}

// refsOf returns the refs that could stand for a deployed branch.
func (c *clone) refsOf(branch string) []string {
	if refs := c.onRemotes(branch); len(refs) > 0 {
		return refs
	}
	// A job may check a change out under any name, so that name alone proves nothing.
	local := heads + branch
	if c.tips[local] != "" && (local != c.current || c.lone || c.bareHead != "" || len(c.defaults) > 0) {
		return []string{local}
	}
	return nil
}

// defaultBranch returns the name of the default branch, or "". It is guessed
// if only its name speaks for it.
func (c *clone) defaultBranch() (name string, guessed bool) {
	for _, remote := range c.remotes {
		if name := c.defaults[remote]; name != "" {
			return name, false
		}
		for _, name := range usualNames {
			if c.tips[remotes+remote+"/"+name] != "" {
				return name, true
			}
		}
	}
	if c.tips[c.bareHead] != "" {
		return shortName(c.bareHead), false
	}
	for _, name := range usualNames {
		if local := heads + name; c.tips[local] != "" && (c.lone || local != c.current) {
			return name, !c.lone
		}
	}
	return "", true
}

// hasRemote reports whether a remote is a repository, given as a URL or as owner/name.
func (c *clone) hasRemote(repository string) bool {
	plain := func(url string) string {
		return "/" + strings.TrimSuffix(strings.TrimRight(strings.ReplaceAll(strings.ToLower(url), ":", "/"), "/"), ".git")
	}
	return repository != "" && slices.ContainsFunc(c.urls, func(url string) bool { return strings.HasSuffix(plain(url), plain(repository)) })
}

// fetchCommand gives the command that brings a branch or a commit into the clone, with its history.
func (c *clone) fetchCommand(what string, isBranch bool) string {
	command, from, remote := "git fetch", "URL", "origin"
	if c.shallow {
		command += " --unshallow"
	}
	if len(c.urls) > 0 {
		from, remote = c.remotes[0], c.remotes[0]
	}
	if isBranch {
		what += ":" + remotes + remote + "/" + what
	}
	// Quote fails only on a NUL, which no name in Git can hold.
	from, _ = syntax.Quote(from, syntax.LangBash)
	what, _ = syntax.Quote(what, syntax.LangBash)
	return fmt.Sprintf("`%s %s %s`", command, from, what)
}
