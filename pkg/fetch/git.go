package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
)

const maxSubmoduleDepth = 8

// A Repository is one revision of a Git repository.
type Repository struct {
	URL        string
	Ref        string // a branch, a tag or a commit; empty for the default branch
	Submodules bool
}

// Clone returns the files of a repository, which a run fetches at most once.
func (c *Client) Clone(ctx context.Context, repo Repository) (fs.FS, error) {
	if files, ok := c.clones[repo]; ok {
		return files, nil
	}
	to, err := c.Route(repo.URL)
	switch {
	case err != nil:
		return nil, err
	case to.Path != "":
		return c.openMirrored(repo.URL, to.Path, repo.Ref)
	case strings.HasPrefix(repo.Ref, "-"):
		return nil, errors.New("a ref cannot start with a dash; name a branch, a tag or a commit")
	}
	files, err := c.rememberTree(ctx, []string{to.URL, "git", strconv.FormatBool(repo.Submodules)}, repo.Ref, func() ([]byte, error) {
		return c.clone(ctx, Repository{to.URL, repo.Ref, repo.Submodules})
	})
	if err == nil {
		c.clones[repo] = files
	}
	return files, err
}

// clone returns a packed tree.
func (c *Client) clone(ctx context.Context, repo Repository) ([]byte, error) {
	target, err := c.newCheckout(repo)
	if err != nil {
		return nil, err
	}
	ctx, cancel := withTimeout(ctx, c.Timeout) // for all its commands together
	defer cancel()
	if err := target.fill(ctx, ".", repo.URL, cmp.Or(repo.Ref, "HEAD"), 0); err != nil {
		return nil, err
	}
	fetched, err := target.git.Dir.ReadFile(".git/FETCH_HEAD")
	if err != nil {
		return nil, Failed(repo.URL, err)
	}
	comment := ""
	if strings.Contains(string(fetched), "\tbranch '") {
		comment = ofBranch
	}
	packed, err := packDir(target.git.Dir.FS(), comment)
	if err != nil {
		return nil, Failed(repo.URL, err)
	}
	return packed, nil
}

func (c *Client) newCheckout(repo Repository) (checkout, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return checkout{}, &MissingProgramError{Name: "git", Needs: "a remote repository", Advice: "install it"}
	}
	git, err := c.NewProgram("git")
	if err != nil {
		return checkout{}, err
	}
	git.Env = gitEnv(repo.URL)
	return checkout{client: c, git: git, submodules: repo.Submodules}, c.visit(repo.URL)
}

// gitTags lists the tags of the repository at a routed URL.
func (c *Client) gitTags(ctx context.Context, remote string) (tags []string, err error) {
	target, err := c.newCheckout(Repository{URL: remote})
	if err != nil {
		return nil, err
	}
	list, err := target.ask(ctx, ".", remote, func(from string) []string { return []string{"ls-remote", "--tags", "--refs", "--", from} })
	for line := range strings.Lines(list) {
		_, tag, _ := strings.Cut(strings.TrimSpace(line), "refs/tags/")
		tags = append(tags, tag)
	}
	return tags, err
}

// inheritedGitVariable matches those that say how to reach a server. All others
// are dropped: in a hook they name the user's repository and index.
var inheritedGitVariable = lazyregexp.New(
	`^GIT_(SSH|SSL_|PROXY_SSL_|ASKPASS=|EXEC_PATH=|HTTP_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_))`)

func gitEnv(remote string) []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(strings.ToUpper(variable), "GIT_") && !inheritedGitVariable().MatchString(variable)
	})
	protocols := "http:https:ssh"
	if strings.HasPrefix(remote, "file:") {
		protocols += ":file"
	}
	return append(env, "GIT_ALLOW_PROTOCOL="+protocols, "GIT_TERMINAL_PROMPT=0", "GIT_LFS_SKIP_SMUDGE=1", "LC_ALL=C")
}

// A checkout fills a temporary directory with a repository and its submodules.
type checkout struct {
	client     *Client
	git        *Program
	submodules bool
}

func (c checkout) run(ctx context.Context, dir string, args ...string) (string, error) {
	options := []string{"-C", dir}
	for _, setting := range []string{
		"http.followRedirects=false", // Git cannot check where they lead
		"http.lowSpeedLimit=1", "http.lowSpeedTime=" + strconv.Itoa(int(c.client.Timeout.Seconds())+1),
		"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "core.autocrlf=false", "core.eol=lf",
		"gc.auto=0", "maintenance.auto=false", "submodule.recurse=false",
	} {
		options = append(options, "-c", setting)
	}
	out, err := c.git.Run(ctx, append(options, args...)...)
	if failed, ok := errors.AsType[*ExitError](err); ok {
		cause := gitCause().FindStringSubmatch(failed.Stderr + "\nfatal: git failed")[1]
		return "", errors.New(strings.ReplaceAll(cause, c.git.Dir.Name(), "."))
	}
	return string(out), err
}

var gitCause = lazyregexp.New(`(?m)^(?:fatal|error|ssh): (.{1,300})`)

// ask runs a command that talks to a remote, in a new repository.
func (c checkout) ask(ctx context.Context, dir, remote string, args func(remote string) []string) (string, error) {
	if _, err := c.run(ctx, dir, "init", "--quiet", "--template="); err != nil {
		return "", Failed(remote, err)
	}
	out, err := c.run(ctx, dir, args(remote)...)
	if err != nil && strings.Contains(err.Error(), "returned error: 30") {
		moved, redirectErr := c.followRedirects(ctx, remote)
		if redirectErr != nil {
			return "", redirectErr
		}
		out, err = c.run(ctx, dir, args(moved)...)
	}
	if err != nil {
		return "", Failed(remote, err)
	}
	return out, nil
}

func (c checkout) fill(ctx context.Context, dir, remote, ref string, depth int) error {
	_, err := c.ask(ctx, dir, remote, func(from string) []string {
		return []string{"fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", from, ref}
	})
	if err != nil {
		return err
	}
	if _, err := c.run(ctx, dir, "checkout", "--quiet", "FETCH_HEAD"); err != nil {
		return Failed(remote, err)
	}
	if _, err := os.Lstat(filepath.Join(c.git.Dir.Name(), dir, ".gitmodules")); err == nil && c.submodules {
		return c.fillSubmodules(ctx, dir, remote, depth)
	}
	return nil
}

// followRedirects asks as Git first does, and returns where the repository is.
func (c checkout) followRedirects(ctx context.Context, remote string) (string, error) {
	const refs = "/info/refs?service=git-upload-pack"
	response, err := c.client.get(ctx, strings.TrimSuffix(remote, "/")+refs)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	moved := *response.Request.URL
	if first, err := url.Parse(remote); err == nil && first.Host == moved.Host && first.Scheme == moved.Scheme {
		moved.User = first.User
	}
	return strings.TrimSuffix(moved.String(), refs), nil
}

// fillSubmodules fetches each submodule as a repository of its own, so that its
// URL is checked like any other.
func (c checkout) fillSubmodules(ctx context.Context, dir, remote string, depth int) error {
	if depth == maxSubmoduleDepth {
		return fmt.Errorf("%s nests submodules more than %d deep; add ?submodules=false to the URL", Display(remote), depth)
	}
	var out [5]string
	for i, args := range [len(out)][]string{
		{"remote", "add", "--", "origin", remote},
		{"submodule", "--quiet", "init"}, // resolves relative URLs into the configuration
		{"config", "--local", "--list", "-z"},
		{"config", "--blob", "HEAD:.gitmodules", "--no-includes", "--list", "-z"},
		{"ls-files", "--stage", "-z"},
	} {
		var err error
		if out[i], err = c.run(ctx, dir, args...); err != nil {
			return Failed(remote, err)
		}
	}
	configured, urls := parseGitConfig(out[2]), map[string]string{}
	for key, value := range parseGitConfig(out[3]) {
		if name, ok := strings.CutSuffix(key, ".path"); ok && configured[name+".update"] != "none" {
			urls[value] = configured[name+".url"]
		}
	}
	for record := range strings.SplitSeq(out[4], "\x00") {
		about, name, _ := strings.Cut(record, "\t")
		if !strings.HasPrefix(about, "160000 ") || urls[name] == "" {
			continue
		}
		to, err := c.client.Route(urls[name])
		if to.Path != "" {
			err = errors.New("its mirror is a directory, and only a URL can serve a submodule")
		} else if err == nil {
			err = c.client.visit(to.URL)
		}
		if err != nil {
			return fmt.Errorf("%s has a submodule, which ?submodules=false would skip: %w", Display(remote), err)
		}
		if err := c.fill(ctx, filepath.Join(dir, name), to.URL, strings.Fields(about)[1], depth+1); err != nil {
			return err
		}
	}
	return nil
}

func parseGitConfig(list string) map[string]string {
	settings := map[string]string{}
	for record := range strings.SplitSeq(list, "\x00") {
		key, value, _ := strings.Cut(record, "\n")
		settings[key] = value
	}
	return settings
}
