package trace_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
	"github.com/ensemblectl/ensemblectl/pkg/trace"
)

func eachArchive(t *testing.T, test func(*testing.T, *txtar.Archive)) {
	t.Helper()
	names, _ := filepath.Glob("testdata/*.txtar")
	if len(names) == 0 {
		t.Fatal("no fixtures")
	}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(name), func(t *testing.T) { test(t, archive) })
	}
}

func TestEachWayOfSettingAField(t *testing.T) {
	eachArchive(t, func(t *testing.T, archive *txtar.Archive) {
		f := newFixture(archive, saver{})
		queries := f.queries(t)
		f.check(t, 0, queries)
		// What is marked depends on the batch; the answers must not.
		for i, query := range queries {
			query.Built = nil
			f.check(t, i, []trace.Query{query})
		}
	})
}

func TestEachWayOfSavingAFile(t *testing.T) {
	crlf := func(text string) []byte { return []byte(strings.ReplaceAll(text, "\n", "\r\n")) }
	for name, editor := range map[string]saver{
		"BOM":             {encode: func(text string) []byte { return []byte("\ufeff" + text) }},
		"CRLF":            {encode: crlf},
		"empty documents": {header: "# é\n\n---\n# only a comment\n---\n"},
		"UTF-16": {encode: func(text string) []byte {
			data, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(crlf(text))
			return data
		}},
	} {
		t.Run(name, func(t *testing.T) {
			eachArchive(t, func(t *testing.T, archive *txtar.Archive) {
				f := newFixture(archive, editor)
				f.check(t, 0, f.queries(t))
			})
		})
	}
}

func TestWhatCannotBeTracedGetsTheKustomization(t *testing.T) {
	for name, resources := range map[string]string{"no such object": "[pod.yaml]", "broken build": "[absent.yaml]", "cycle": "[.]"} {
		files := fstest.MapFS{
			"overlay/kustomization.yml": {Data: []byte("resources: " + resources)},
			"overlay/pod.yaml":          {Data: []byte("{apiVersion: v1, kind: Pod, metadata: {name: a}}")},
		}
		got := trace.Locate(t.Context(), files, "overlay", render.Options{}, []trace.Query{{Object: manifest.ID{Kind: "Pod", Name: "b"}}})
		if want := (manifest.Location{File: "overlay/kustomization.yml"}); len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

// manyPods expects one field in each of n pods.
func manyPods(n int) *fixture {
	var pods strings.Builder
	for i := range n {
		fmt.Fprintf(&pods, "---\n{apiVersion: v1, kind: Pod, metadata: {name: p%d}, spec: {priority: «Pod/p%[1]d spec priority»1}}\n", i)
	}
	return newFixture(txtar.Parse([]byte(
		"-- overlay/kustomization.yaml --\nresources: [pods.yaml, other.yaml]\n"+
			"-- overlay/other.yaml --\n{apiVersion: v1, kind: Service, metadata: {name: a}}\n"+
			"-- overlay/pods.yaml --\n"+pods.String())), saver{})
}

type countingFS struct {
	fstest.MapFS
	reads map[string]int
}

func (c countingFS) Open(name string) (fs.File, error) {
	c.reads[name]++
	return c.MapFS.Open(name)
}

func TestManyQueriesShareOneBuild(t *testing.T) {
	f := manyPods(100)
	queries := f.queries(t)
	f.check(t, 0, queries)

	reads := func(queries []trace.Query) int {
		files := countingFS{f.files, map[string]int{}}
		trace.Locate(t.Context(), files, "overlay", f.opts, queries)
		return files.reads["overlay/other.yaml"]
	}
	if one, all := reads(queries[:1]), reads(queries); one == 0 || all != one {
		t.Errorf("a file is read %d times for one query, and %d times for 100", one, all)
	}
}

// BenchmarkLocate sets the cost of locating a field in every object against the build's.
func BenchmarkLocate(b *testing.B) {
	f := manyPods(200)
	queries := f.queries(b)
	b.Run("build", func(b *testing.B) {
		for b.Loop() {
			if _, err := render.Build(b.Context(), f.files, "overlay", f.opts); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("locate", func(b *testing.B) {
		for b.Loop() {
			trace.Locate(b.Context(), f.files, "overlay", f.opts, queries)
		}
	})
}
