package project

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gitfs"
)

// A Root is the directory that confines a run. Its paths are absolute and hold no link.
type Root struct {
	Dir     string
	GitTop  string // empty outside Git
	Working string // where the command runs
}

// A Start is what a command line says about where its project is.
type Start struct {
	Dir          string   // where the command runs
	Paths        []string // relative to Dir
	Cluster      string
	Staged       bool   // read Git's index in place of the work tree
	FallbackRoot string // the root if there is neither ensemble.yaml nor Git
}

// FindRoot returns the nearest directory with an ensemble.yaml, else the top of
// the Git work tree, else the working directory. It looks from the first path,
// so that another project can be named from outside it.
func FindRoot(opts Start) (Root, error) {
	working, err := filepath.Abs(opts.Dir)
	if err == nil {
		working, err = filepath.EvalSymlinks(working)
	}
	if err != nil {
		return Root{}, fmt.Errorf("cannot run in %s: %w", opts.Dir, err)
	}
	root := Root{Working: working}
	root.Dir = cmp.Or(markedRoot(working), opts.FallbackRoot, working)
	// With --cluster, the path is to be judged by this project wherever it lies.
	if len(opts.Paths) > 0 && opts.Paths[0] != "-" && (opts.Cluster == "" || !onDisk(filepath.Join(root.Dir, config.File))) {
		first := root.Absolute(opts.Paths[0])
		_, inside := root.Relative(first)
		if own := markedRoot(first); own != "" && (!inside || onDisk(filepath.Join(own, config.File))) {
			root.Dir = own
		}
	}
	if root.Dir, err = filepath.EvalSymlinks(root.Dir); err != nil {
		return Root{}, err
	}
	root.GitTop, _ = gitfs.Top(root.Dir)
	if opts.Staged && len(opts.Paths) == 0 && root.GitTop != "" && !onDisk(filepath.Join(root.Dir, config.File)) {
		err = root.descend()
	}
	return root, err
}

// descend moves to the repository's one project, since Git starts a hook at the top.
func (r *Root) descend() error {
	repo := gitfs.Open(r.Dir)
	defer repo.Close()
	tracked, err := repo.Tracked(context.Background())
	var dirs []string
	for name := range tracked {
		if path.Base(name) == config.File {
			dirs = append(dirs, path.Dir(name))
		}
	}
	if slices.Sort(dirs); len(dirs) > 1 {
		return fmt.Errorf("both %s and %s have an %s; name one with -C, and give each project a hook of its own", dirs[0], dirs[1], config.File)
	} else if len(dirs) == 1 {
		r.Dir = filepath.Join(r.Dir, dirs[0])
	}
	return err
}

// markedRoot looks upward for ensemble.yaml, no further than Git's top.
func markedRoot(dir string) string {
	top, _ := gitfs.Top(dir)
	for ; dir != top && !onDisk(filepath.Join(dir, config.File)); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

func onDisk(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// Absolute returns the path that an argument names.
func (r Root) Absolute(arg string) string {
	if filepath.IsAbs(arg) {
		return filepath.Clean(arg)
	}
	return filepath.Join(r.Working, arg)
}

// Relative returns an absolute path as the root's files name it. The way to
// the root may hold links, as /tmp does on macOS.
func (r Root) Relative(absolute string) (name string, inside bool) {
	if below, err := filepath.Rel(r.Dir, absolute); err == nil && filepath.IsLocal(below) {
		return filepath.ToSlash(below), true
	}
	for above := absolute; above != filepath.Dir(above); above = filepath.Dir(above) {
		if target, _ := filepath.EvalSymlinks(above); target == r.Dir {
			below, err := filepath.Rel(above, absolute)
			return filepath.ToSlash(below), err == nil
		}
	}
	return "", false
}

// Shown returns a root-relative name as one would type it in the working directory.
func (r Root) Shown(name string) string {
	absolute := filepath.Join(r.Dir, name)
	shown, _ := filepath.Rel(r.Working, absolute) // empty across Windows drives
	return filepath.ToSlash(cmp.Or(shown, absolute))
}

// GitPrefix is the root's path in the Git work tree: empty, or ending in a slash.
func (r Root) GitPrefix() string {
	below, err := filepath.Rel(r.GitTop, r.Dir)
	if err != nil || below == "." {
		return ""
	}
	return filepath.ToSlash(below) + "/"
}
