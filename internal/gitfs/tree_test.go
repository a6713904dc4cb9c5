package gitfs_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/internal/gitfs"
)

func TestPartialCloneFetchesEachDirectoryOnce(t *testing.T) {
	top := t.TempDir()
	shell(t, top, commands+`git init -q origin; cd origin; git config uploadpack.allowFilter true
		for i in $(seq 9); do mkdir -p apps/$i unread; echo $i > apps/$i/file; echo unread $i > unread/$i; done
		commit first; clone --filter=blob:none --no-checkout`)
	trace := filepath.Join(top, "trace")
	t.Setenv("GIT_TRACE", trace)
	repo := gitfs.Open(filepath.Join(top, "clone"))
	defer repo.Close()
	tree, err := repo.Commit(t.Context(), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	for i := 1; i <= 9; i++ {
		if content, err := tree.Content("apps/" + strconv.Itoa(i) + "/file"); err != nil || string(content) != strconv.Itoa(i)+"\n" {
			t.Fatalf("file %d: got %q and %v", i, content, err)
		}
	}
	if commands, _ := os.ReadFile(trace); strings.Count(string(commands), "built-in: git fetch") != 1 {
		t.Errorf("want one fetch:\n%s", commands)
	}
	if missing := shell(t, top, "git -C clone rev-list --objects --missing=print HEAD | grep -c '^?'"); missing != "10" {
		t.Errorf("%s files are still missing, want the 10 that were not asked for", missing)
	}
}

func TestStoredWithLFReadsEachSpellingOfAutoCRLF(t *testing.T) {
	for line, want := range map[string]bool{"": false, "autocrlf": true, "autocrlf = Yes": true, "autocrlf = Input": true, "autocrlf = 0": false} {
		dir := t.TempDir()
		shell(t, dir, `git init -q; printf 'a\r\n' > file; printf '[core]\n`+line+`\n' >> .git/config`)
		if converted, err := gitfs.Open(dir).StoredWithLF(t.Context()); err != nil || converted["file"] != want {
			t.Errorf("%q: got %v and %v, want %t", line, converted, err, want)
		}
	}
}
