package gitfs

import (
	"context"
	"strings"
	"sync"
)

// A batch is the files of one top-level directory of a listing. A partial clone
// fetches each missing blob as it is read, so the first read fetches them all.
type batch struct {
	repo    *Repo
	ids     []string
	fetched sync.Once
}

type batchKey struct {
	repo *Repo
	dir  string
}

func (t *Tree) addBlob(r *Repo, name, gitMode, id string) {
	key := batchKey{repo: r}
	if dir, _, nested := strings.Cut(name, "/"); nested {
		key.dir = dir
	}
	b := t.batches[key]
	if b == nil {
		b = &batch{repo: r}
		t.batches[key] = b
	}
	b.ids = append(b.ids, id)
	t.add(name, &entry{mode: fileMode(gitMode), id: id, batch: b})
}

func (b *batch) read(name, id string) ([]byte, error) {
	b.fetched.Do(func() {
		if len(b.ids) == 1 || !b.repo.isPartial() {
			return
		}
		// Since Git 2.29, packing asks the promisor remote once for whatever it lacks
		// (prefetch_to_pack in builtin/pack-objects.c). The pack itself is dropped.
		cmd := b.repo.command(context.Background(), "pack-objects", "--stdout", "--quiet", "--window=0", "--compression=0")
		cmd.Stdin = strings.NewReader(strings.Join(b.ids, "\n") + "\n")
		_ = cmd.Run() // a blob that is needed and still missing fails its own read
	})
	return b.repo.readBlob(name, id)
}

func newRepo(dir string, env []string) *Repo {
	r := &Repo{dir: dir, env: env}
	r.isPartial = sync.OnceValue(func() bool {
		promisors, _ := r.line(context.Background(), "config", "--get-regexp", `^(extensions\.partialclone|remote\..*\.promisor)$`)
		return promisors != ""
	})
	return r
}
