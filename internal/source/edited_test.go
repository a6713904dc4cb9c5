package source_test

import (
	"testing"
	"testing/fstest"

	"github.com/ensemblectl/ensemblectl/internal/source"
)

func TestEditAddsFilesAndDirectories(t *testing.T) {
	lower := source.Confine(fstest.MapFS{"a/kept": {}, "a/changed": {Data: []byte("old")}})
	files := source.FS{Store: source.Edit(lower.Store, map[string][]byte{"a/changed": []byte("new"), "a/b/c/added": nil})}
	if err := fstest.TestFS(files, "a/kept", "a/changed", "a/b/c/added"); err != nil {
		t.Error(err)
	}
	if got, err := files.ReadFile("a/changed"); string(got) != "new" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestIsGitDir(t *testing.T) {
	for want, names := range map[bool][]string{
		true:  {".git", ".GiT", ".git. ", "GIT~1", "git~1.", ".git::$INDEX_ALLOCATION", ".g\u200cit"},
		false: {".github", "git", "a.git"},
	} {
		for _, name := range names {
			if got := source.IsGitDir(name); got != want {
				t.Errorf("%q: got %v", name, got)
			}
		}
	}
}
