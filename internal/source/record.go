package source

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/ensemblectl/ensemblectl/internal/gitfs"
)

// A Read is one answer that a store gave.
type Read struct {
	Ask    Question
	Name   string
	Answer string
}

// A Question is a kind of thing to ask about a name.
type Question uint8

// The questions.
const (
	AskType Question = iota
	AskNames
	AskContent
)

// failed is the answer that no store is ever taken to repeat.
const failed = "?"

// A Recorder is a store that notes every answer it gives, absences included.
type Recorder struct {
	Store
	mu    sync.Mutex
	seen  map[Read]bool
	reads []Read
}

// Record wraps a store.
func Record(store Store) *Recorder {
	return &Recorder{Store: store, seen: map[Read]bool{}}
}

// Reads returns the answers so far, in the order they were first given.
func (r *Recorder) Reads() []Read {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.reads
}

func (r *Recorder) note(read Read) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.seen[read] {
		r.seen[read] = true
		r.reads = append(r.reads, read)
	}
}

// Type implements [Store].
func (r *Recorder) Type(name string) (fs.FileMode, error) {
	mode, err := r.Store.Type(name)
	r.note(Read{AskType, name, typeAnswer(mode, err)})
	return mode, err
}

// Names implements [Store].
func (r *Recorder) Names(dir string) ([]string, error) {
	names, err := r.Store.Names(dir)
	r.note(Read{AskNames, dir, namesAnswer(names, err)})
	return names, err
}

// Content implements [Store]. The digest is of the very bytes it returns, so a
// file that changes during a build cannot be mistaken for what was built.
func (r *Recorder) Content(name string) ([]byte, error) {
	content, err := r.Store.Content(name)
	var digest string
	if index, ok := r.Store.(*gitfs.Tree); ok {
		digest, _ = index.Digest(name) // a repository may name its blobs by SHA-256
	} else {
		digest = gitfs.BlobID(content)
	}
	r.note(Read{AskContent, name, contentAnswer(digest, err)})
	return content, err
}

// FilesRead lists the files whose content the reads describe.
func FilesRead(reads []Read) (names []string) {
	for _, read := range reads {
		if read.Ask == AskContent {
			names = append(names, read.Name)
		}
	}
	return names
}

// Outline returns reads that say nothing of any file's content.
func Outline(reads []Read) []Read {
	outline := slices.Clone(reads)
	for i, read := range outline {
		if read.Ask == AskContent {
			outline[i].Answer = ""
		}
	}
	return outline
}

// FillOutline puts a store's contents into an outline, and reports whether the rest of it holds.
func FillOutline(store Store, outline []Read) bool {
	for i, read := range outline {
		if read.Ask == AskContent {
			outline[i].Answer = contentAnswer(store.Digest(read.Name))
		}
		if !Hold(store, outline[i:i+1]) {
			return false
		}
	}
	return true
}

// Hold reports whether a store gives the same answers again.
func Hold(store Store, reads []Read) bool {
	for _, read := range reads {
		var answer string
		switch read.Ask {
		case AskType:
			answer = typeAnswer(store.Type(read.Name))
		case AskNames:
			answer = namesAnswer(store.Names(read.Name))
		case AskContent:
			answer = contentAnswer(store.Digest(read.Name))
		}
		if answer != read.Answer || answer == failed {
			return false
		}
	}
	return true
}

func typeAnswer(mode fs.FileMode, err error) string {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return ""
	case err != nil:
		return failed
	default:
		return mode.String()[:1]
	}
}

func namesAnswer(names []string, err error) string {
	return contentAnswer(gitfs.BlobID([]byte(strings.Join(names, "/"))), err)
}

func contentAnswer(digest string, err error) string {
	if err != nil {
		return failed
	}
	return digest
}
