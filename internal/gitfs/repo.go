// Package gitfs reads a commit or the index as a file tree, through the git
// command, and finds the commit that is deployed. It changes no ref, index or file.
package gitfs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Repo is a Git work tree, seen from one directory in it. Every path that it
// takes or gives is relative to that directory.
type Repo struct {
	dir   string
	env   []string
	blobs blobReader

	isPartial func() bool
}

// Top returns the top of the work tree that holds an absolute directory. It
// runs no program, so it also answers where Git is not installed.
func Top(dir string) (top string, ok bool) {
	if tree, err := filepath.Abs(os.Getenv("GIT_WORK_TREE")); err == nil && os.Getenv("GIT_WORK_TREE") != "" {
		if below, err := filepath.Rel(tree, dir); err == nil && filepath.IsLocal(below) {
			return tree, true
		}
	}
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

// Open returns the repository as seen from an absolute directory. The caller
// must close it.
func Open(dir string) *Repo {
	env := []string{"GIT_OPTIONAL_LOCKS=0"}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if name == "GIT_DIR" || name == "GIT_WORK_TREE" {
			// A hook in a linked worktree gets GIT_DIR alone, under which Git
			// would take dir for the top. Left to itself it finds the right one.
			absolute, err := filepath.Abs(value)
			if err != nil || os.Getenv("GIT_WORK_TREE") == "" {
				continue
			}
			variable = name + "=" + absolute
		}
		env = append(env, variable)
	}
	return newRepo(dir, env)
}

// Close ends the process that reads blobs.
func (r *Repo) Close() {
	r.blobs.close()
}

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = r.dir, r.env
	return cmd
}

// errNo is Git's quiet exit status 1: no such revision, merge base or match.
var errNo = errors.New("git found nothing")

func (r *Repo) run(ctx context.Context, stdin string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := r.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	err := cmd.Run()
	switch {
	case err == nil:
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("this is a Git repository, but git is not on PATH; install it, so that the baseline can be read")
	case cmd.ProcessState.ExitCode() == 1:
		return "", errNo
	default:
		return "", fmt.Errorf("git %s failed (%w), so check the repository with `git status`: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
}

// records runs a command whose output is a list of NUL-terminated records.
func (r *Repo) records(ctx context.Context, stdin string, args ...string) ([]string, error) {
	out, err := r.run(ctx, stdin, args...)
	records := strings.Split(out, "\x00")
	return records[:len(records)-1], err
}

// line runs a command that prints one line, or nothing if its answer is no.
func (r *Repo) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.run(ctx, "", args...)
	if errors.Is(err, errNo) {
		return "", nil
	}
	return strings.TrimSpace(out), err
}
