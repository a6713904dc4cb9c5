package gate

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/ensemblectl/ensemblectl/internal/cache"
	"github.com/ensemblectl/ensemblectl/internal/hosts"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// A build is what became of one overlay. Its exported fields are a cache entry,
// which is valid for as long as its facts hold.
type build struct {
	Facts   []source.Fact
	Files   []tree.File
	Notes   []string
	Hosts   hosts.Summary
	Objects []byte // encoded apart, since most runs need only the files

	overlay  string
	copied   []manifest.Copy
	fresh    bool // not from the cache
	volatile bool // it fetched or inflated something, which no fact describes
	private  bool // it holds a Secret or a copy from one, or read a file that Git ignores or encrypts
	counted  bool // in the report, which an overlay on two clusters enters once
}

// builds holds each overlay's one build.
type builds struct {
	mu       sync.Mutex
	byPath   map[string]func() (*content, error)
	finished []*content
	total    int

	missed chan struct{} // closed once the cache lacks a build: it will hardly have the verdict
	miss   sync.Once
}

func (b *builds) anyMissed() bool {
	select {
	case <-b.missed:
		return true
	default:
		return false
	}
}

func (r *run) renderOptions() render.Options {
	return render.Options{Remote: r.config.Remote, Helm: r.config.Helm}
}

func (r *run) buildAll(ctx context.Context, overlays []string) error {
	// More than the pool runs, so that a worker never waits for its next job.
	return each(len(overlays), 2*r.pool.Size(), func(i int) error {
		_, err := r.build(ctx, overlays[i])
		return err
	})
}

// build returns an overlay's objects. Every caller gets the same ones.
func (r *run) build(ctx context.Context, overlay string) (*content, error) {
	b := &r.builds
	b.mu.Lock()
	if b.byPath[overlay] == nil {
		b.byPath[overlay] = sync.OnceValues(func() (*content, error) {
			built, err := r.recallOrBuild(ctx, overlay)
			if err == nil {
				r.finish(built)
			}
			return built, err
		})
	}
	get := b.byPath[overlay]
	b.mu.Unlock()
	return get()
}

func (r *run) finish(built *content) {
	b := &r.builds
	b.mu.Lock()
	defer b.mu.Unlock()
	b.finished = append(b.finished, built)
	if r.opts.Progress != nil {
		r.opts.Progress(len(b.finished), max(b.total, len(b.byPath)))
	}
}

func (r *run) buildKey(overlay string) cache.Key {
	key := cache.NewKey("build", r.root.Dir, overlay, strconv.FormatBool(r.config.Helm))
	key.Add(r.config.Remote...)
	return key
}

func (r *run) recallOrBuild(ctx context.Context, overlay string) (*content, error) {
	if known, ok := cache.Get[build](r.cache, r.buildKey(overlay)); ok && source.Hold(r.files.Store, known.Facts) {
		recalled := lazily(known.Files, func() (all loaded, err error) {
			err = gob.NewDecoder(bytes.NewReader(known.Objects)).Decode(&all.objects)
			return all, err
		})
		known.overlay, recalled.built = overlay, &known
		return recalled, nil
	}

	r.builds.miss.Do(func() { close(r.builds.missed) })
	result, err := r.pool.Build(ctx, overlay, r.renderOptions())
	if err != nil {
		return nil, r.adviseStaging(err)
	}
	files, err := tree.Files(result.Objects)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", overlay, err)
	}
	built := lazily(files, func() (loaded, error) { return loaded{objects: result.Objects}, nil })
	built.built = &build{
		Facts: result.Facts, Files: files, Notes: result.Notes, Hosts: hosts.Summarize(result.Objects),
		overlay: overlay, fresh: true, volatile: result.Volatile, copied: result.Copied,
		private: len(result.Copied) > 0 || slices.ContainsFunc(result.Objects, secret.In),
	}
	return built, nil
}

func (b *build) cacheable() bool {
	return !b.volatile && !b.private
}

// remember stores what this run worked out, now that it is known what is private.
func (r *run) remember() {
	if r.cache == nil || !r.mayRemember() {
		return
	}
	for _, built := range r.builds.finished {
		if entry := *built.built; entry.fresh && entry.cacheable() {
			var encoded bytes.Buffer
			if objects, err := built.objects(); err == nil && gob.NewEncoder(&encoded).Encode(objects) == nil {
				entry.Objects = encoded.Bytes()
				cache.Put(r.cache, r.buildKey(entry.overlay), entry)
			}
		}
	}
	for _, c := range r.clusters {
		if c.verdictKey != nil && (len(c.verdict.Findings) == 0 || !c.anyPrivate()) {
			cache.Put(r.cache, *c.verdictKey, c.verdict)
		}
	}
	r.cache.Trim()
}

// mayRemember is false for --stdout, whose checkout is thrown away and whose
// host is shared, and for edits that are only being tried.
func (r *run) mayRemember() bool {
	return r.verb != printing && len(r.opts.Edits) == 0
}

// anyPrivate reports whether a finding could quote what the cache may not hold.
func (c *cluster) anyPrivate() bool {
	return slices.ContainsFunc(c.members, func(m *member) bool { return m.content.built != nil && m.content.built.private })
}
