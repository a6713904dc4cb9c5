package directory

import (
	"io/fs"
	"path"

	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// fluxFiles lists the YAML files below a directory. A subdirectory that has a
// kustomization is taken whole (scanManifests in fluxcd/pkg, kustomize/kustomize_generator.go).
func fluxFiles(files fs.FS, dir string) (listed []string, err error) {
	err = fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == dir:
			return err
		case entry.IsDir():
			if _, whole := render.KustomizationIn(files, name); whole {
				listed = append(listed, name)
				return fs.SkipDir
			}
		case path.Ext(name) == ".yaml" || path.Ext(name) == ".yml":
			listed = append(listed, name)
		}
		return nil
	})
	return listed, err
}
