package fetch

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/ensemblectl/ensemblectl/internal/cache"
	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
)

// A Store says where fetched content lies, each piece sealed and under its digest.
// Many processes may share one. The zero Store holds content until [Client.Close].
type Store struct {
	// Run is a directory for one run, which its owner removes. All the clients that
	// share it and a MaxAge get the same answer for a branch or a range.
	Run string
	// Kept outlives the run. What is missing or damaged there, or cannot be written, only costs time.
	Kept     cache.Box
	ReadOnly bool // Kept is not written
	// MaxAge is how long a later run believes what a branch or a range led to.
	MaxAge time.Duration
}

// Recent is the MaxAge for what is only checked, and never written out.
const Recent = time.Hour

// The limits on what is kept.
const (
	maxKeptSize    = 2 << 30
	maxKeptEntries = 16_000
)

// A Request names something to fetch, for [Client.Remember].
type Request struct {
	Name  []string // all that decides the content
	Fixed bool     // the content never changes
	// Moves, if set, says whether the content shows that it may change after all.
	Moves func(content []byte) bool
	// OneRun keeps the content for this run alone.
	OneRun bool
}

// A pin says what a request led to.
type pin struct {
	Digest string
	Fixed  bool
	Time   time.Time
	Via    []string // the URLs that had to be allowed
}

// An answer is a pin with its content.
type answer struct {
	pin
	content []byte
}

func (s Store) run() cache.Box { return cache.Box{Dir: s.Run, Secret: s.Kept.Secret} }

// answer returns what the store has under a name, or else calls get. It passes
// over a pin that is not usable, so that a run is refused the same with the store as without.
func (s Store) answer(name string, oneRun bool, usable func(pin) bool, get func() (answer, error)) (answer, error) {
	// What an earlier run believed has a name of its own, so that it never reaches a client that must ask again.
	believed := "believed " + name
	if s.MaxAge > 0 {
		if found, ok := s.recall(s.run(), believed); ok && usable(found.pin) {
			return found, nil
		}
	}
	if found, ok := s.recall(s.run(), name); ok && usable(found.pin) {
		return found, nil
	}
	found, ok := s.recall(s.Kept, name)
	if age := time.Since(found.Time); ok && usable(found.pin) && (found.Fixed || age >= 0 && age < s.MaxAge) {
		return found, writePin(s.run(), believed, found.pin)
	}

	found, err := get()
	if err != nil {
		return answer{}, err
	}
	found.Digest, found.Time = fmt.Sprintf("%x", sha256.Sum256(found.content)), time.Now()
	if s.Kept.Dir != "" && !s.ReadOnly && !oneRun && (found.Fixed || s.MaxAge > 0) && save(s.Kept, name, found) == nil {
		s.Kept.Trim(maxKeptSize, maxKeptEntries)
	}
	return found, save(s.run(), name, found)
}

// recall reads a pin from a box, and its content from there or from what is kept.
func (s Store) recall(box cache.Box, name string) (found answer, ok bool) {
	text, ok := box.Read(name)
	if !ok || json.Unmarshal(text, &found.pin) != nil {
		return answer{}, false
	}
	for _, home := range []cache.Box{box, s.Kept} {
		if found.content, ok = home.Read(found.Digest); ok {
			if !s.ReadOnly {
				box.Touch(name)
				home.Touch(found.Digest)
			}
			return found, true
		}
	}
	return answer{}, false
}

func save(box cache.Box, name string, found answer) error {
	if err := box.Write(found.Digest, found.content); err != nil {
		return &saveError{err}
	}
	return writePin(box, name, found.pin)
}

func writePin(box cache.Box, name string, found pin) error {
	text, err := json.Marshal(found)
	if err == nil {
		err = box.Write(name, text)
	}
	if err != nil {
		return &saveError{err}
	}
	return nil
}

// A saveError says that a directory could not take what was fetched.
type saveError struct{ error }

var fixedRef = lazyregexp.New(`^([0-9a-f]{40}|(sha256:)?[0-9a-f]{64}|refs/tags/.*\d+\.\d+\.\d+.*|v?\d+\.\d+\.\d+([-+_][\w.+-]+)?)$`)

// IsFixed reports whether a ref or a version is one that nobody moves: a commit,
// a digest, or a whole version such as v1.2.3.
func IsFixed(ref string) bool { return fixedRef().MatchString(ref) }
