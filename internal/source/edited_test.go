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
	for name, want := range map[string]bool{
		".git": true, ".GiT": true, ".git. ": true, "GIT~1": true, "git~1.": true, ".git::$INDEX_ALLOCATION": true, ".g\u200cit": true,
		".github": false, "git": false, "a.git": false,
	} {
		if got := source.IsGitDir(name); got != want {
			t.Errorf("%q: got %v", name, got)
		}
	}
}
