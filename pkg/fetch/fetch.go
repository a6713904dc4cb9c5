// Package fetch downloads files, Git repositories and OCI artifacts, from allowed
// URLs or their mirrors only, and within limits of time and size.
//
// Every URL is checked before it is asked for, including those that a redirect
// or a submodule leads to. One that is not allowed gives a [*NotAllowedError],
// and one that cannot be had an [*Error]. No error shows a URL's credentials or
// query. What was fetched is kept in a [Store], sealed, since it may hold secrets.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// A Client fetches for one build. It is not safe for concurrent use.
type Client struct {
	// The limits on one download, clone or run of a program.
	Timeout time.Duration
	MaxSize int64 // on disk; one downloaded file has manifest.MaxFileSize

	Store Store
	Router

	tempDirs []*os.Root
	clones   map[Repository]fs.FS
}

// New returns a client that may fetch what lies under the URL prefixes.
func New(allowed []string) *Client {
	return &Client{Timeout: 45 * time.Second, MaxSize: 512 << 20, Router: Router{allowed: slices.Clip(allowed)}, clones: map[Repository]fs.FS{}}
}

// Close removes the client's temporary directories. It reports nothing,
// since a leftover in the temporary directory harms no result.
func (c *Client) Close() {
	for _, dir := range c.tempDirs {
		_ = dir.Close()
		_ = os.RemoveAll(dir.Name())
	}
}

func (c *Client) newTempDir() (*os.Root, error) {
	name, err := os.MkdirTemp("", "ensemblectl-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary directory: %w", err)
	}
	dir, err := os.OpenRoot(name)
	if err != nil {
		return nil, errors.Join(err, os.Remove(name))
	}
	c.tempDirs = append(c.tempDirs, dir)
	return dir, nil
}

func withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("took longer than the limit of %v", limit))
}

// NewProgram makes a directory for a program on PATH to run in.
func (c *Client) NewProgram(name string) (*Program, error) {
	dir, err := c.newTempDir()
	if err != nil {
		return nil, err
	}
	return &Program{Dir: dir, name: name, timeout: c.Timeout, maxSize: c.MaxSize}, nil
}

// Remember returns what the store has for a request, or else calls get and stores that.
func (c *Client) Remember(ctx context.Context, request Request, get func() ([]byte, error)) ([]byte, error) {
	if c.Store.Run == "" {
		dir, err := c.newTempDir()
		if err != nil {
			return nil, err
		}
		c.Store.Run = dir.Name()
	}
	if err := os.MkdirAll(c.Store.Run, 0o700); err != nil {
		return nil, Failed(request.Name[0], err)
	}
	name := fmt.Sprintf("%q", request.Name)
	lock := flock.New(c.Store.run().Path(name) + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, Failed(request.Name[0], err)
	}
	defer lock.Close()

	moving, first := c.moving, len(c.visited)
	isAllowed := func(found pin) bool {
		return !slices.ContainsFunc(found.Via, func(url string) bool { return c.Allow(url) != nil })
	}
	found, err := c.Store.answer(name, request.OneRun, isAllowed, func() (answer, error) {
		content, err := get()
		fixed := request.Fixed && (request.Moves == nil || !request.Moves(content))
		return answer{pin{Fixed: fixed, Via: c.visited[first:]}, content}, err
	})
	// What get asks on the way, such as an index, does not make a fixed thing move.
	c.moving, c.visited = moving || !found.Fixed, slices.Concat(c.visited[:first], found.Via)
	if _, unsaved := errors.AsType[*saveError](err); unsaved {
		err = Failed(request.Name[0], err)
	}
	return found.content, err
}
