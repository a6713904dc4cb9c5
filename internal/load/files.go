package load

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

const maxPlainSize = 256 << 20 // of the files below one path

// isUnrelated reports whether a file that failed to parse only happens to lie
// in a directory that was named, as a chart's values may.
func isUnrelated(file *project.File, err error) bool {
	return errors.Is(err, manifest.ErrNotManifest) && file.Name != file.Arg
}

// readManifests reads a file, or the YAML and JSON files below a directory.
// Their names are shown below shownIn.
func readManifests(fsys source.FS, top, shownIn string) (files []*project.File, err error) {
	size := 0
	err = fs.WalkDir(fsys, top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		shown := path.Join(shownIn, name)
		if entry.IsDir() {
			if _, ok := render.KustomizationIn(fsys, name); ok {
				return fmt.Errorf("%s: is a Kustomize directory, whose files mean nothing until they are built; "+
					"name the overlays themselves, from the project that holds them", shown)
			}
			if _, err := fsys.Stat(path.Join(name, "Chart.yaml")); err == nil {
				return fmt.Errorf("%s: is a Helm chart, whose files mean nothing until it is rendered; "+
					"name the chart itself, from the project that holds it", shown)
			}
			return nil
		}
		if name != top && !manifest.IsFileName(name) {
			if info, err := fsys.Stat(name); err == nil && info.IsDir() {
				return fmt.Errorf("%s: is a link to a directory, which would go unchecked; name the directories one by one", shown)
			}
			return nil
		}
		content, err := fsys.ReadFile(name)
		if size += len(content); size > maxPlainSize {
			return fmt.Errorf("%s: holds more than the limit of %d MiB of manifests; name less at once", path.Join(shownIn, top), maxPlainSize>>20)
		}
		files = append(files, &project.File{Name: shown, Data: content, Arg: path.Join(shownIn, top)})
		return err
	})
	return files, err
}
