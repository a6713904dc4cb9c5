package artifact_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/artifact"
)

var repository = source.Confine(fstest.MapFS{
	"apps/a.yaml":      {Data: []byte("one: {a: 1, list: [1]}\n")},
	"apps/b.yaml":      {Data: []byte("one: {b: 2, list: [2]}\n")},
	"apps/link.yaml":   {Data: []byte("a.yaml"), Mode: fs.ModeSymlink},
	"apps/logo.png":    {},
	"apps/web/c.yaml":  {},
	"apps/web/note.md": {},
	"apps2/d.yaml":     {},
	"top.yaml":         {},
})

func TestFiles(t *testing.T) {
	type copies = []artifact.Copy
	for name, test := range map[string]struct {
		spec artifact.Spec
		want string
	}{
		"defaults":               {artifact.Spec{}, "apps/a.yaml apps/b.yaml apps/web/c.yaml apps/web/note.md apps2/d.yaml top.yaml"},
		"a pattern ends those":   {artifact.Spec{Ignore: "*.yaml"}, "apps/logo.png apps/web/note.md"},
		"kept inside":            {artifact.Spec{Ignore: "/*\n!/apps/web/c.yaml"}, "apps/web/c.yaml"},
		"sparse, by text":        {artifact.Spec{Sparse: []string{"./apps/w", "apps2"}}, "apps/web/c.yaml apps/web/note.md apps2/d.yaml"},
		"below a prefix":         {artifact.Spec{Prefix: "sub/", Ignore: "/sub/apps/\n/top.yaml"}, "apps2/d.yaml top.yaml"},
		"a directory's contents": {artifact.Spec{Copies: copies{{From: "apps/web/**", To: "x/"}}}, "x/c.yaml x/note.md"},
		"a directory":            {artifact.Spec{Copies: copies{{From: "apps/web/", To: "x/"}}}, "x/web/c.yaml x/web/note.md"},
		"another glob":           {artifact.Spec{Copies: copies{{From: "apps/*.yaml", To: "x"}}}, "x/apps/a.yaml x/apps/b.yaml"},
		"two stars are one":      {artifact.Spec{Copies: copies{{From: "**/*.yaml", Exclude: []string{"apps/*"}}}}, "apps2/d.yaml"},
		"a file, renamed":        {artifact.Spec{Copies: copies{{From: "top.yaml", To: "x/y.yaml"}, {From: "apps/a.yaml", To: "x"}}}, "x/a.yaml x/y.yaml"},
		"excluded":               {artifact.Spec{Copies: copies{{From: "apps/**", Exclude: []string{"web/*.yaml", "b.*"}}}}, "a.yaml web/note.md"},
		"defaults apply again":   {artifact.Spec{Ignore: "*.yaml", Copies: copies{{From: "apps/**"}}}, "web/note.md"},
		"copied below a prefix":  {artifact.Spec{Prefix: "sub/", Copies: copies{{From: "sub/apps2/*"}}}, "sub/apps2/d.yaml"},
		"no match":               {artifact.Spec{Copies: copies{{From: "apps/*.png"}}}, "its ArtifactGenerator cannot copy apps/*.png: nothing matches it"},
		"outside":                {artifact.Spec{Copies: copies{{From: "top.yaml", To: "../"}}}, "its ArtifactGenerator cannot copy top.yaml: ../top.yaml lies outside the artifact"},
	} {
		var names []string
		made, err := artifact.Open(repository, test.spec)
		if err == nil {
			err = fs.WalkDir(made.Files, ".", func(name string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					names = append(names, name)
				}
				return err
			})
		}
		got := strings.Join(names, " ")
		if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestLaterCopies(t *testing.T) {
	for merge, want := range map[bool]struct{ content, source string }{
		false: {"one: {b: 2, list: [2]}\n", "apps/b.yaml"},
		true:  {"one:\n  a: 1\n  b: 2\n  list:\n  - 2\n", ""},
	} {
		made, err := artifact.Open(repository, artifact.Spec{Copies: []artifact.Copy{
			{From: "apps/a.yaml", To: "v.yaml"}, {From: "apps/b.yaml", To: "v.yaml", Merge: merge},
		}})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := made.Files.ReadFile("v.yaml"); string(got) != want.content || made.SourceOf("v.yaml") != want.source {
			t.Errorf("merge %v: got %q from %q, %v", merge, got, made.SourceOf("v.yaml"), err)
		}
	}
}
