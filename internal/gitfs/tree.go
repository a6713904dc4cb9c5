package gitfs

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// A Tree is the index or a commit. It follows no symbolic link.
type Tree struct {
	entries    map[string]*entry
	batches    map[batchKey]*batch
	submodules []*Repo
	lacking    []string
	smudged    func(name string) (content []byte, filtered bool, err error) // nil if files are given as stored
}

type entry struct {
	mode  fs.FileMode
	id    string
	batch *batch
	names []string // of a directory
}

const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

var emptyBlobs = []string{BlobID(nil), "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813"}

// EmptyTree returns the tree of a repository that has no commit.
func EmptyTree() *Tree {
	return &Tree{entries: map[string]*entry{".": {mode: fs.ModeDir}}, batches: map[batchKey]*batch{}}
}

// Commit returns a commit's files as they are stored, with their submodules.
// It also takes what [Repo.MovedFrom] returns.
func (r *Repo) Commit(ctx context.Context, commit string) (*Tree, error) {
	t := EmptyTree()
	return t, t.addCommit(ctx, r, commit, "")
}

// Checkout is [Repo.Commit] with each filtered file as a checkout would have it.
func (r *Repo) Checkout(ctx context.Context, commit string) (*Tree, error) {
	t, err := r.Commit(ctx, commit)
	if !strings.Contains(commit, ":") { // today's attributes say nothing of a root that has moved
		t.smudgeOnRead(ctx, r, commit)
	}
	return t, err
}

// Lacking lists the submodules that look empty because the clone lacks their commit.
func (t *Tree) Lacking() []string {
	return t.lacking
}

// Index returns what would be committed now. Under a hook that is the index
// which Git names in the environment.
func (r *Repo) Index(ctx context.Context) (*Tree, error) {
	records, err := r.records(ctx, "", "ls-files", "--stage", "-z")
	if err != nil {
		return nil, err
	}
	intended, err := r.intendedOnly(ctx, records)
	if err != nil {
		return nil, err
	}
	t := &Tree{entries: make(map[string]*entry, len(records)*5/4), batches: map[batchKey]*batch{}}
	t.entries["."] = &entry{mode: fs.ModeDir}
	t.smudgeOnRead(ctx, r, ":0")
	for _, record := range records {
		about, name, _ := strings.Cut(record, "\t")
		mode, about, _ := strings.Cut(about, " ")
		id, stage, _ := strings.Cut(about, " ")
		switch {
		case stage != "0":
			return nil, fmt.Errorf("%s: has a merge conflict; resolve it and stage the file", name)
		case mode == submoduleMode:
			t.addSubmodule(ctx, r, name, id, "")
		case !slices.Contains(intended, name):
			t.addBlob(r, name, mode, id)
		}
	}
	return t, nil
}

// intendedOnly lists the files added with `git add -N`. The index shows them as
// empty, but a commit leaves them out.
func (r *Repo) intendedOnly(ctx context.Context, records []string) ([]string, error) {
	isEmpty := func(record string) bool {
		_, id, _ := strings.Cut(record, " ")
		return strings.HasPrefix(id, emptyBlobs[0]) || strings.HasPrefix(id, emptyBlobs[1])
	}
	if !slices.ContainsFunc(records, isEmpty) {
		return nil, nil
	}
	return r.records(ctx, "", "diff-files", "--ita-invisible-in-index", "--diff-filter=A", "--name-only", "--relative", "-z")
}

// addSubmodule leaves one that is not checked out empty, as on disk; a build that needs it fails.
func (t *Tree) addSubmodule(ctx context.Context, r *Repo, name, commit, prefix string) {
	t.add(prefix+name, &entry{mode: fs.ModeDir})
	submodule := openSubmodule(r, name)
	t.submodules = append(t.submodules, submodule)
	if t.addCommit(ctx, submodule, commit, prefix+name+"/") != nil {
		t.lacking = append(t.lacking, prefix+name)
	}
}

func (t *Tree) addCommit(ctx context.Context, r *Repo, commit, prefix string) error {
	args := []string{"ls-tree", "-r", "-z"}
	if strings.Contains(commit, ":") {
		args = append(args, "--full-tree")
	}
	records, err := r.records(ctx, "", append(args, commit, "--")...)
	for _, record := range records {
		about, name, _ := strings.Cut(record, "\t")
		mode, about, _ := strings.Cut(about, " ")
		if id, isBlob := strings.CutPrefix(about, "blob "); isBlob {
			t.addBlob(r, prefix+name, mode, id)
		} else {
			t.addSubmodule(ctx, r, name, strings.TrimPrefix(about, "commit "), prefix)
		}
	}
	return err
}

func fileMode(gitMode string) fs.FileMode {
	if gitMode == linkMode {
		return fs.ModeSymlink
	}
	return 0
}

func (t *Tree) add(name string, e *entry) {
	t.entries[name] = e
	dir, base := ".", name
	if slash := strings.LastIndexByte(name, '/'); slash >= 0 {
		dir, base = name[:slash], name[slash+1:]
	}
	parent := t.entries[dir]
	if parent == nil {
		parent = &entry{mode: fs.ModeDir}
		t.add(dir, parent)
	}
	parent.names = append(parent.names, base)
}

func (t *Tree) find(name string) (*entry, error) {
	if e := t.entries[name]; e != nil {
		return e, nil
	}
	return &entry{}, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

// Type returns the type bits of an entry.
func (t *Tree) Type(name string) (fs.FileMode, error) {
	e, err := t.find(name)
	return e.mode, err
}

// Names lists a directory, sorted.
func (t *Tree) Names(dir string) ([]string, error) {
	e, err := t.find(dir)
	return slices.Sorted(slices.Values(e.names)), err
}

// Digest returns the blob ID of a file or link.
func (t *Tree) Digest(name string) (string, error) {
	e, err := t.find(name)
	return e.id, err
}

// Content returns a file's bytes or a link's target.
func (t *Tree) Content(name string) ([]byte, error) {
	e, err := t.find(name)
	if err != nil {
		return nil, err
	}
	if e.mode.IsDir() {
		return nil, fmt.Errorf("%s: is a directory", name)
	}
	if t.smudged != nil {
		if content, filtered, err := t.smudged(name); filtered || err != nil {
			return content, err
		}
	}
	return e.batch.read(name, e.id)
}

// Close ends the processes that read submodules.
func (t *Tree) Close() {
	for _, submodule := range t.submodules {
		submodule.Close()
	}
}
