package owner

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// A Repository is the project as controllers know it, at one revision.
type Repository struct {
	Files    fs.FS    // of the root, less Ignored and Orphans
	Prefix   string   // the root's path in the repository: empty, or ending in a slash
	URLs     []string // that mean this repository
	Branches []string // that mean the deployed one
	// Folders holds the declared overlays' output folders, which need not be written yet.
	Folders map[string]bool
	Orphans []string // output folders that are about to go
	Ignored []string // what is on disk, and not in Git
	// Allow says whether a URL may be fetched.
	Allow func(url string) error
	// Open returns the files that a recipe's path is in: the root's, another revision's or another source's.
	Open func(recipe.Recipe) (fs.FS, error)
}

// Is reports whether a URL is this repository's, by HTTPS or SSH alike.
func (r Repository) Is(url string) bool {
	return slices.ContainsFunc(r.URLs, func(own string) bool { return fetch.SameRepository(own, url) })
}

// IsDeployed reports whether a revision is the deployed branch.
func (r Repository) IsDeployed(revision string) bool {
	return revision == "" || revision == "HEAD" || slices.Contains(r.Branches, strings.TrimPrefix(revision, "refs/heads/"))
}

// InRoot turns a path from the top of the repository into one from the root.
func (r Repository) InRoot(name string) (_ string, inside bool) {
	below, inside := strings.CutPrefix(FromTop(name)+"/", r.Prefix)
	return path.Clean(below), inside
}

// FromTop cleans a path as the controllers do, for which it cannot lead outside its source.
func FromTop(name string) string {
	return path.Clean(strings.TrimPrefix(path.Clean("/"+name), "/"))
}

// Directory starts the recipe of a directory in a source, which is this
// repository if it has no URL. field is where the owner names the directory.
func (r Repository) Directory(from fetch.Source, dir string, field manifest.Path) (recipe.Recipe, *inventory.Obstacle) {
	at, obstacle := r.Locate(from, dir)
	if obstacle != nil || !at.IsLocalDirectory() {
		return at, obstacle
	}
	return at, r.Missing(r.Files, at, field)
}

// Missing says that some files lack a recipe's path, or returns nil. Output need not be written yet.
func (r Repository) Missing(files fs.FS, at recipe.Recipe, field manifest.Path) *inventory.Obstacle {
	if _, err := fs.Stat(files, at.Path); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	name, where, local := path.Join(r.Prefix, at.Path), "this repository", at.IsLocalDirectory()
	switch {
	case local && (r.Folders[at.Path] || slices.ContainsFunc(r.OutputsBelow(at), func(folder string) bool { return r.Folders[folder] })):
		return nil
	case local && slices.ContainsFunc(r.Ignored, func(ignored string) bool { return tree.Within(ignored, at.Path) }):
		where += ", since Git ignores it"
	case at.Source.URL != "":
		name, where = at.Path, fetch.Display(at.Source.URL)
	}
	if revision := cmp.Or(at.Revision, at.Source.Ref); revision != "" {
		where += " at " + revision
	}
	return &inventory.Obstacle{Kind: inventory.MissingPath, Path: field, Message: fmt.Sprintf("the path %s is not in %s", name, where)}
}

// OutputsBelow lists the output folders, orphans included, that lie below a recipe's path.
func (r Repository) OutputsBelow(at recipe.Recipe) []string {
	return slices.DeleteFunc(slices.Concat(slices.Sorted(maps.Keys(r.Folders)), r.Orphans), func(folder string) bool {
		return folder == "" || !at.IsLocalDirectory() || at.Path != "." && !strings.HasPrefix(folder, at.Path+"/")
	})
}

// Locate is [Repository.Directory] for any path, which need not exist.
func (r Repository) Locate(from fetch.Source, dir string) (recipe.Recipe, *inventory.Obstacle) {
	if from.URL != "" && !r.Is(from.URL) {
		refusal := r.Refusal(from.URL)
		if refusal != nil {
			refusal.Need.Dir = FromTop(dir)
		}
		return recipe.Recipe{Source: from, Path: FromTop(dir)}, refusal
	}
	name, inside := r.InRoot(dir)
	if !inside {
		outside := Unseen("move ensemble.yaml to a directory that holds it", "its path %s lies outside the root, %s", dir, r.Prefix)
		return recipe.Recipe{}, &outside
	}
	if from.Range != "" {
		ranged := Unseen("", "it takes this repository at the newest tag within %s", from.Range)
		return recipe.Recipe{}, &ranged
	}
	if !r.IsDeployed(from.Ref) {
		return recipe.Recipe{Revision: from.Ref, Path: name}, nil
	}
	return recipe.Recipe{Path: name}, nil
}

// Refusal says why a source may not be fetched, or returns nil.
func (r Repository) Refusal(url string) *inventory.Obstacle {
	refused, ok := errors.AsType[*fetch.NotAllowedError](r.Allow(url))
	if !ok {
		return nil
	}
	obstacle := NotAllowed(refused)
	if len(r.URLs) == 0 && refused.Prefix != "" && !strings.HasPrefix(url, "oci://") {
		obstacle.Help += fmt.Sprintf("; or, if it is this repository, `repository: [%q]`", refused.URL)
	}
	return &obstacle
}

// NotAllowed is the obstacle of a URL that `remote` does not cover.
func NotAllowed(refused *fetch.NotAllowedError) inventory.Obstacle {
	if refused.Prefix == "" {
		return Unseen("", "%s is not a plain URL", refused.URL)
	}
	obstacle := Unseen(fmt.Sprintf("if you trust it, add `remote: [%q]` to ensemble.yaml", refused.Prefix), "%s may not be fetched", refused.Prefix)
	obstacle.Need = inventory.Need{URL: refused.URL, Prefix: refused.Prefix}
	return obstacle
}
