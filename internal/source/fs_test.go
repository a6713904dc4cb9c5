package source_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ensemblectl/ensemblectl/internal/source"
)

// eachStore runs a script in a new root, and then a test on its disk and on its index.
func eachStore(t *testing.T, script string, test func(t *testing.T, root string, open func() source.Store)) {
	t.Helper()
	for name, staged := range map[string]bool{"disk": false, "index": true} {
		t.Run(name, func(t *testing.T) {
			root := filepath.Join(t.TempDir(), "root")
			if err := os.Mkdir(root, 0o777); err != nil {
				t.Fatal(err)
			}
			change(t, root, "git init -q; "+script)
			test(t, root, func() source.Store {
				store, release, err := source.Open(t.Context(), source.Spec{Root: root, Git: true, Staged: staged})
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(release)
				return store
			})
		})
	}
}

func change(t *testing.T, root, script string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script+"; git add -A")
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestIsAnFS(t *testing.T) {
	eachStore(t, "mkdir -p a/b; echo 1 >a/b/file; echo 2 >a.txt; ln -s a/b/file link", func(t *testing.T, _ string, open func() source.Store) {
		if err := fstest.TestFS(source.FS{Store: open()}, "a/b/file", "a.txt", "link"); err != nil {
			t.Error(err)
		}
	})
}

func TestIsConfined(t *testing.T) {
	const script = `echo private >../outside; mkdir dir; echo public >file
		ln -s ../file dir/inside; ln -s dir alias; ln -s ../../outside dir/up; ln -s "$PWD/../outside" absolute
		ln -s .. parent; ln -s .git/config git; ln -s loop loop; ln -s ../root/file around`
	eachStore(t, script, func(t *testing.T, _ string, open func() source.Store) {
		fsys := source.FS{Store: open()}
		for name, want := range map[string]string{
			"alias/inside":   "public",
			"dir/up":         "outside the root",
			"absolute":       "outside the root",
			"parent/outside": "outside the root",
			"around":         "outside the root",
			"../outside":     "invalid",
			"git":            "never read",
			".GIT/config":    "never read",
			"loop":           "loop",
			"file/below":     "does not exist",
		} {
			got, err := fsys.ReadFile(name)
			if err != nil {
				got = []byte(err.Error())
			}
			if !strings.Contains(string(got), want) {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	})
}

func TestFactsHoldUntilAnAnswerChanges(t *testing.T) {
	for edit, holds := range map[string]bool{
		"echo x >unread":  true,
		"touch one":       true,
		"echo 3 >one":     false,
		"ln -sf two link": false,
		"touch absent":    false,
		"touch dir/new":   false,
	} {
		eachStore(t, "mkdir dir; touch dir/old; echo 1 >one; echo 1 >two; ln -s one link", func(t *testing.T, root string, open func() source.Store) {
			recorder := source.Record(open())
			fsys := source.FS{Store: recorder}
			_, _ = fsys.ReadFile("link")
			_, _ = fsys.Stat("absent")
			_, _ = fsys.ReadDir("dir")
			change(t, root, edit)
			if got := source.Hold(open(), recorder.Reads()); got != holds {
				t.Errorf("after %q: got %v", edit, got)
			}
		})
	}
}
