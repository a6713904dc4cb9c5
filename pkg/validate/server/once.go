package server

import (
	"crypto/sha256"
	"sync"
)

// A byContent does a piece of work once in a process, since many clusters have the same large CRDs.
type byContent[T any] struct{ results sync.Map }

// do returns a result that other callers share. The setting holds all else that the work depends on.
func (c *byContent[T]) do(setting string, content []byte, work func() (T, error)) (T, error) {
	type key struct {
		setting string
		digest  [sha256.Size]byte
	}
	result, _ := c.results.LoadOrStore(key{setting, sha256.Sum256(content)}, sync.OnceValues(work))
	return result.(func() (T, error))()
}
