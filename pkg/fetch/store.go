package fetch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
)

// A Store says where fetched content lies, each piece under its digest. Many
// processes may share one. The zero Store holds content until [Client.Close].
type Store struct {
	// Run is a directory for one run, which its owner removes. All the clients
	// that share it get the same answer for a branch or a range.
	Run string
	// Kept is a directory that outlives the run. What is missing or damaged there,
	// or cannot be written, only costs time.
	Kept     string
	ReadOnly bool // Kept is not written
	// MaxAge is how long a later run believes what a branch or a range led to.
	MaxAge time.Duration
}

// Recent is the MaxAge for what is only checked, and never written out.
const Recent = time.Hour

const maxKeptSize = 2 << 30

// A Request names something to fetch, for [Client.Remember].
type Request struct {
	Name  []string // all that decides the content
	Fixed bool     // the content never changes
	// Keep returns as much of the content as may outlive the run, if any.
	Keep func(content []byte) []byte
}

// Whole is the Keep of content that holds no secret.
func Whole(content []byte) []byte { return content }

// A pin says what a request led to.
type pin struct {
	Digest string
	Time   time.Time
	Via    []string // the URLs that had to be allowed
}

// Remember returns what the store has for a request, or else calls get and stores that.
func (c *Client) Remember(ctx context.Context, request Request, get func() ([]byte, error)) ([]byte, error) {
	// What get asks on the way, such as an index, does not make a fixed thing move.
	defer func(moving bool) { c.moving = moving }(c.moving || !request.Fixed)
	run, err := c.runDir()
	if err != nil {
		return nil, err
	}
	name := "pin-" + digestOf(fmt.Appendf(nil, "%q", request.Name))
	lock := flock.New(filepath.Join(run, name+".lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, Failed(request.Name[0], err)
	}
	defer lock.Close()

	if _, content, ok := c.recall(run, name); ok {
		return content, nil
	}
	found, content, ok := c.recall(c.Store.Kept, name)
	if age := time.Since(found.Time); ok && (request.Fixed || age >= 0 && age < c.Store.MaxAge) {
		return content, storeError(request, writePin(run, name, found))
	}

	first := len(c.visited)
	if content, err = get(); err != nil {
		return nil, err
	}
	found = pin{Time: time.Now(), Via: c.visited[first:]}
	if c.Store.Kept != "" && !c.Store.ReadOnly && request.Keep != nil && (request.Fixed || c.Store.MaxAge > 0) {
		if kept := request.Keep(content); kept != nil && save(c.Store.Kept, name, found, kept) == nil {
			trim(c.Store.Kept, maxKeptSize)
		}
	}
	return content, storeError(request, save(run, name, found, content))
}

func storeError(request Request, err error) error {
	if err != nil {
		return Failed(request.Name[0], err)
	}
	return nil
}

// Moving reports whether the client was asked for something that may differ in another run.
func (c *Client) Moving() bool { return c.moving }

func (c *Client) runDir() (string, error) {
	if c.Store.Run == "" {
		dir, err := c.newTempDir()
		if err != nil {
			return "", err
		}
		c.Store.Run = dir.Name()
	}
	return c.Store.Run, os.MkdirAll(c.Store.Run, 0o700)
}

// recall reads a pin and its content. It passes over what could not be fetched
// today, so that a run gives the same result with the store as without.
func (c *Client) recall(dir, name string) (found pin, content []byte, ok bool) {
	if dir == "" {
		return pin{}, nil, false
	}
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil || json.Unmarshal(text, &found) != nil || slices.ContainsFunc(found.Via, func(url string) bool { return c.Allow(url) != nil }) {
		return pin{}, nil, false
	}
	for _, home := range []string{dir, cmp.Or(c.Store.Kept, dir)} {
		file := filepath.Join(home, "sha256-"+filepath.Base(found.Digest))
		if content, err := os.ReadFile(file); err == nil && digestOf(content) == found.Digest {
			for _, used := range []string{file, filepath.Join(dir, name)} {
				if !c.Store.ReadOnly {
					_ = os.Chtimes(used, time.Time{}, time.Now()) // only trim reads it
				}
			}
			c.visited = append(c.visited, found.Via...)
			return found, content, true
		}
	}
	return pin{}, nil, false
}

func save(dir, name string, found pin, content []byte) error {
	found.Digest = digestOf(content)
	if err := writeWhole(dir, "sha256-"+found.Digest, content); err != nil {
		return err
	}
	return writePin(dir, name, found)
}

func writePin(dir, name string, found pin) error {
	text, err := json.Marshal(found)
	if err != nil {
		return err
	}
	return writeWhole(dir, name, text)
}

// writeWhole lets no other process see part of a file.
func writeWhole(dir, name string, content []byte) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "part-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err := cmp.Or(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(dir, name))
}

// trim removes what was used longest ago.
func trim(dir string, maxSize int64) {
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if maxSize -= file.Size(); maxSize < 0 {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}

func digestOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

var fixedRef = lazyregexp.New(`^([0-9a-f]{40}|(sha256:)?[0-9a-f]{64}|refs/tags/.*\d+\.\d+\.\d+.*|v?\d+\.\d+\.\d+([-+_][\w.+-]+)?)$`)

// IsFixed reports whether a ref or a version is one that nobody moves: a commit,
// a digest, or a whole version such as v1.2.3.
func IsFixed(ref string) bool { return fixedRef().MatchString(ref) }
