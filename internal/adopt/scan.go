package adopt

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/kustomization"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// A layoutEntry is what one directory's kustomization says of its place in the layout.
type layoutEntry struct {
	file      string
	component bool
	helm      bool
	urls      []string // what it names that is not here
	bases     []string // what it lists as resources, relative to the root
	uses      []string // those, and its components and plugin configurations
}

// A layout is the part of a repository that may hold overlays.
type layout struct {
	fsys           fs.FS
	ignored        ignoreRules
	kustomizations map[string]layoutEntry // by directory
	dirs           []string               // every directory that was searched, sorted
	clusterDirs    map[string]label       // those that each stand for a cluster
	skipped        []Omission
}

// ignoreRules gives, for each of the files that Git ignores, where that rule stands.
type ignoreRules func(files []string) (map[string]string, error)

// vendored names the directories that hold other people's files.
var vendored = []string{"vendor", "node_modules", "third_party"}

// scan finds every kustomization outside the output and other people's files.
func scan(fsys fs.FS, ignoredBy ignoreRules) (*layout, error) {
	l := &layout{fsys: fsys, ignored: ignoredBy, kustomizations: map[string]layoutEntry{}}
	var files []string
	err := fs.WalkDir(fsys, ".", func(dir string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && dir == ".":
			return err
		case err != nil:
			l.skipped = append(l.skipped, Omission{Dir: dir, Reason: unreadable})
			return fs.SkipDir
		case !entry.IsDir():
			return nil
		case source.IsGitDir(entry.Name()):
			return fs.SkipDir
		}
		if reason := foreign(fsys, dir); reason != none {
			if holdsKustomization(fsys, dir) {
				l.skipped = append(l.skipped, Omission{Dir: dir, Reason: reason})
			}
			return fs.SkipDir
		}
		l.dirs = append(l.dirs, dir)
		if file, ok := render.KustomizationIn(fsys, dir); ok {
			files = append(files, file)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(l.dirs)
	rules, err := ignoredBy(files)
	for _, file := range files {
		if rules[file] != "" {
			l.skipped = append(l.skipped, Omission{Dir: path.Dir(file), Reason: ignored})
		} else {
			l.kustomizations[path.Dir(file)] = readKustomization(fsys, file)
		}
	}
	l.clusterDirs = l.findClusterDirs()
	return l, err
}

// foreign says why a directory is not searched, or nothing if it is.
func foreign(fsys fs.FS, dir string) Reason {
	name := path.Base(dir)
	switch {
	case dir == ".":
		return none
	case dir == config.Default().Output:
		return output
	case strings.HasPrefix(name, "."):
		return hidden
	case slices.Contains(vendored, name) || exists(fsys, path.Join(dir, ".git")):
		return thirdParty
	}
	return none
}

// holdsKustomization looks only a few levels down, since it merely decides
// whether a skipped directory, which may be huge, is worth a mention.
func holdsKustomization(fsys fs.FS, top string) (found bool) {
	const depth = 4
	_ = fs.WalkDir(fsys, top, func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil // what cannot be read is not mentioned
		}
		if _, found = render.KustomizationIn(fsys, dir); found {
			return fs.SkipAll
		}
		if strings.Count(dir[len(top):], "/") == depth {
			return fs.SkipDir
		}
		return nil
	})
	return found
}

// readKustomization takes a file that it cannot read for an overlay that uses
// nothing. Building it then gives the reason.
func readKustomization(fsys fs.FS, file string) layoutEntry {
	data := readSmall(fsys, file)
	spec := kustomization.Read(data)
	found := layoutEntry{file: file, component: spec.Kind == types.ComponentKind}
	for _, chart := range kustomization.Charts(spec) {
		if found.helm = true; !exists(fsys, path.Join(path.Dir(file), chart.Dir())) {
			found.urls = append(found.urls, chart.Repo)
		}
	}
	for _, ref := range kustomization.Refs(spec) {
		target := path.Join(path.Dir(file), ref.Text)
		if !exists(fsys, target) {
			found.urls = append(found.urls, ref.Text)
		}
		if ref.Role == kustomization.Resource {
			found.bases = append(found.bases, target)
		}
		if ref.Role.MayBeDirectory() {
			found.uses = append(found.uses, target)
		}
	}
	return found
}

// readSmall reads a regular file that is within the size limit. Any other reads as empty.
func readSmall(fsys fs.FS, file string) []byte {
	if info, err := fs.Stat(fsys, file); err != nil || !info.Mode().IsRegular() || info.Size() > manifest.MaxFileSize {
		return nil
	}
	data, err := fs.ReadFile(fsys, file)
	if err != nil {
		return nil
	}
	return data
}

func exists(fsys fs.FS, name string) bool {
	_, err := fs.Lstat(fsys, name)
	return err == nil
}
