package artifact

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
)

// An archive is a store less what source-controller does not pack
// (Archive in fluxcd/pkg, artifact/storage/archive.go).
type archive struct {
	source.Store
	spec Spec

	mu           sync.Mutex
	ignore       *Ignore
	reasons      map[string]string // by name, why it is left out; empty if it is not
	leftOut, why string
	foreign      string
}

func newArchive(store source.Store, spec Spec) *archive {
	checkedOut := source.FS{Store: sparse{store, spec}}
	return &archive{Store: store, spec: spec, ignore: NewIgnore(checkedOut, spec), reasons: map[string]string{}}
}

func (a *archive) Type(name string) (fs.FileMode, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	mode, err := a.Store.Type(name)
	if err != nil || a.spec.Includes(a.spec.Prefix+name) {
		a.noteForeign(name)
		return mode, err
	}
	why, err := a.reason(name)
	if why != "" {
		a.leftOut, a.why = name, why
		return 0, notExist(name)
	}
	return mode, err
}

func (a *archive) Names(dir string) ([]string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.noteForeign(dir)
	return a.names(dir)
}

// noteForeign takes a name whose answer depends on all that is at it or below it.
func (a *archive) noteForeign(name string) {
	for _, dir := range a.spec.Included {
		if fromTop := path.Clean(a.spec.Prefix + name); tree.Within(fromTop, dir) || tree.Within(dir, fromTop) {
			a.foreign = dir
		}
	}
}

func (a *archive) names(dir string) (kept []string, err error) {
	names, err := a.Store.Names(dir)
	for _, name := range names {
		if source.IsGitDir(name) {
			continue
		}
		why, err := a.reason(source.Join(dir, name))
		if err != nil {
			return nil, err
		}
		if why == "" {
			kept = append(kept, name)
		}
	}
	return kept, err
}

// reason says why a name that exists is left out, or returns "".
func (a *archive) reason(name string) (string, error) {
	if known, ok := a.reasons[name]; ok || name == "." {
		return known, nil
	}
	mode, err := a.Store.Type(name)
	switch {
	case err != nil:
		return "", err
	case mode == fs.ModeSymlink:
		return "as it does every symbolic link", nil
	case !a.spec.checksOut(a.spec.Prefix+name, mode.IsDir()):
		return "by the source's spec.sparseCheckout", nil
	}
	origin, err := a.ignore.Excludes(name, mode.IsDir())
	if origin != "" && mode.IsDir() {
		// Flux still looks inside, where a later pattern may keep something.
		var kept []string
		if kept, err = a.names(name); len(kept) > 0 {
			origin = ""
		}
	}
	if err != nil {
		return "", err
	}
	if a.reasons[name] = ""; origin != "" {
		a.reasons[name] = "by " + origin
	}
	return a.reasons[name], nil
}

// checksOut compares texts and not path elements, as go-git does (SkipUnless in plumbing/format/index).
func (s Spec) checksOut(name string, isDir bool) bool {
	return len(s.Sparse) == 0 || slices.ContainsFunc(s.Sparse, func(dir string) bool {
		dir = strings.TrimPrefix(dir, "./")
		return strings.HasPrefix(name, dir) || isDir && tree.Within(name, dir)
	})
}

// sparse is a store in which a file that is not checked out is empty, so that it holds no pattern.
type sparse struct {
	source.Store
	spec Spec
}

func (s sparse) Content(name string) ([]byte, error) {
	if !s.spec.checksOut(s.spec.Prefix+name, false) {
		return nil, nil
	}
	return s.Store.Content(name)
}
