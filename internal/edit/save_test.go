package edit

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func twoChanges(t *testing.T) (root string, changes []Change) {
	t.Helper()
	root = t.TempDir()
	for _, file := range []string{"a.yaml", "b.yaml"} {
		must(t, os.WriteFile(filepath.Join(root, file), []byte("old"), 0o600))
		changes = append(changes, Change{File: file, Before: []byte("old"), After: []byte("new")})
	}
	return root, changes
}

func TestSaveKeepsTheMode(t *testing.T) {
	root, changes := twoChanges(t)
	file := filepath.Join(root, "a.yaml")
	must(t, os.Chmod(file, 0o660))
	must(t, Save(root, changes))
	content, err := os.ReadFile(file)
	must(t, err)
	info, err := os.Stat(file)
	must(t, err)
	if string(content) != "new" || runtime.GOOS != "windows" && info.Mode() != 0o660 {
		t.Errorf("got %q with mode %v", content, info.Mode())
	}
}

func TestOneFileThatCannotBeWrittenStopsAll(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "other.yaml")
	must(t, os.WriteFile(outside, []byte("old"), 0o600))
	for name, spoil := range map[string]func(file string) error{
		"changed since":   func(file string) error { return os.WriteFile(file, []byte("edited"), 0o600) },
		"read-only":       func(file string) error { return os.Chmod(file, 0o400) },
		"link to outside": func(file string) error { _ = os.Remove(file); return os.Symlink(outside, file) },
		"link to another": func(file string) error { _ = os.Remove(file); return os.Symlink("a.yaml", file) },
	} {
		t.Run(name, func(t *testing.T) {
			if name == "read-only" && os.Getuid() == 0 {
				t.Skip("root may write any file")
			}
			root, changes := twoChanges(t)
			must(t, spoil(filepath.Join(root, "b.yaml")))
			if err := Save(root, changes); err == nil || !strings.HasPrefix(err.Error(), "b.yaml: ") {
				t.Errorf("got %v", err)
			}
			files, _ := os.ReadDir(root)
			for _, file := range files {
				if content, _ := os.ReadFile(filepath.Join(root, file.Name())); string(content) == "new" {
					t.Errorf("%s was written", file.Name())
				}
			}
		})
	}
}
