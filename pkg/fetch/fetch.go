// Package fetch downloads files, Git repositories and OCI artifacts, from allowed
// URLs or their mirrors only, and within limits of time and size.
//
// Every URL is checked before it is asked for, including those that a redirect
// or a submodule leads to. One that is not allowed gives a [*NotAllowedError],
// and one that cannot be had an [*Error]. No error shows a URL's credentials or
// query. What was fetched is kept in a [Store], but for files that hold secrets.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"
)

// A Client fetches for one build. It is not safe for concurrent use.
type Client struct {
	// The limits on one download, clone or run of a program.
	Timeout time.Duration
	MaxSize int64 // on disk; one downloaded file has manifest.MaxFileSize

	Store Store
	// Mirrors says where to fetch each URL prefix from instead: a URL, or a directory in Root.
	Mirrors map[string]string
	Root    fs.FS
	// Spare, if set, has the mirrors that Root lacks, as when Root is a commit from before they were added.
	Spare fs.FS

	allowed  []string
	visited  []string // each URL that was requested, as errors show it
	moving   bool
	tempDirs []*os.Root
	clones   map[Repository]fs.FS
}

// New returns a client that may fetch what lies under the URL prefixes.
func New(allowed []string) *Client {
	return &Client{Timeout: 45 * time.Second, MaxSize: 512 << 20, allowed: slices.Clip(allowed), clones: map[Repository]fs.FS{}}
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
