package directory

import (
	"io/fs"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// argoFiles lists the YAML and JSON files of one directory.
func argoFiles(files fs.FS, dir string) (listed []string, err error) {
	entries, err := fs.ReadDir(files, dir)
	for _, entry := range entries {
		if !entry.IsDir() && manifest.IsFileName(entry.Name()) {
			listed = append(listed, source.Join(dir, entry.Name()))
		}
	}
	return listed, err
}
