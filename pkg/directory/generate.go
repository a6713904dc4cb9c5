package directory

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

// generate writes the kustomization of a directory that has none, or of an
// output folder that is to hold an overlay's build.
func generate(files source.FS, name string, r recipe.Recipe) (k kustomization, empty bool, err error) {
	dir, listed := name, []string{r.RenderedFrom}
	if r.RenderedFrom == "" {
		if dir, listed, err = listFiles(files, name, cmp.Or(r.Files, &recipe.Files{}).Skip); err != nil {
			return k, false, &manifest.Error{File: name, Cause: err.Error(), Err: err}
		}
	}
	if k.file = source.Join(dir, "kustomization.yaml"); len(listed) == 0 {
		// So does Flux, since Kustomize refuses an empty file. A component's objects then land there.
		k.fields = map[string]json.RawMessage{"namespace": json.RawMessage(`"_placeholder"`)}
		return k, true, nil
	}
	for i, name := range listed {
		relative, _ := filepath.Rel(dir, name) // both lie below the root
		listed[i] = "./" + filepath.ToSlash(relative)
	}
	resources, err := json.Marshal(listed)
	k.fields = map[string]json.RawMessage{"resources": resources}
	return k, false, err
}

// listFiles returns where the kustomization goes, and what it lists.
func listFiles(files source.FS, name string, skip []string) (dir string, listed []string, err error) {
	dir, mode, err := files.Resolve(name)
	switch {
	case err != nil:
	case !mode.IsDir():
		return dir + ".d", []string{dir}, nil // one file gets a directory of its own
	default:
		listed, err = fluxFiles(files, dir, skip)
	}
	return dir, listed, err
}
