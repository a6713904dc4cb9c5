package directory

import (
	"encoding/json"
	"path/filepath"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// generate writes the kustomization of a directory that has none.
func generate(files source.FS, r recipe.Recipe) (k kustomization, err error) {
	dir, listed, err := listFiles(files, r)
	if err != nil {
		return k, &manifest.Error{File: r.Path, Cause: err.Error()}
	}
	if k.file = source.Join(dir, "kustomization.yaml"); len(listed) == 0 {
		return k, nil
	}
	for i, name := range listed {
		relative, _ := filepath.Rel(dir, name) // both lie below the root
		listed[i] = "./" + filepath.ToSlash(relative)
	}
	resources, err := json.Marshal(listed)
	k.fields = map[string]json.RawMessage{"resources": resources}
	return k, err
}

// listFiles returns where the kustomization goes, and what it lists.
func listFiles(files source.FS, r recipe.Recipe) (dir string, listed []string, err error) {
	if r.RenderedFrom != "" {
		return r.Path, []string{r.RenderedFrom}, nil
	}
	dir, mode, err := files.Resolve(r.Path)
	switch {
	case err != nil:
	case !mode.IsDir():
		return dir + ".d", []string{dir}, nil // one file gets a directory of its own
	default:
		listed, err = fluxFiles(files, dir)
	}
	return dir, listed, err
}
