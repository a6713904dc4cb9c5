package helm

import (
	"io/fs"
	"path"
	"strings"

	k8syaml "sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// pullFromDirectory finds a chart in a mirror, where its repository's URL and
// name led to home. It may be packed or not, at home, in it or beside it:
// NAME, NAME-1.2.3.tgz, NAME/NAME-1.2.3.tgz, or NAME-1.2.3/NAME as Kustomize leaves it.
func pullFromDirectory(fsys fs.FS, home, name, wanted string) (Pulled, error) {
	root := source.Confine(fsys)
	name = path.Base(name)
	places := []string{home}
	for _, dir := range []string{path.Dir(home), home} {
		entries, _ := root.ReadDir(dir) // what cannot be read has no chart
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), name+"-") {
				places = append(places, path.Join(dir, entry.Name()), path.Join(dir, entry.Name(), name))
			}
		}
	}
	var found, versions []string
	for _, place := range places {
		if version, ok := versionAt(root, place, name, place == home); ok {
			found, versions = append(found, place), append(versions, version)
		}
	}
	i := fetch.Newest(versions, wanted)
	if i < 0 {
		return Pulled{}, fs.ErrNotExist
	}
	return Load(root, found[i])
}

// versionAt reads an archive's version from its name, which Helm gave it.
func versionAt(root source.FS, place, name string, anyName bool) (version string, ok bool) {
	if base, packed := strings.CutSuffix(path.Base(place), ".tgz"); packed {
		return strings.TrimPrefix(base, name+"-"), true
	}
	var about struct{ Name, Version string }
	text, err := root.ReadFile(path.Join(place, "Chart.yaml"))
	if err == nil {
		text, err = manifest.Text(text)
	}
	if err != nil || k8syaml.Unmarshal(text, &about) != nil {
		return "", false
	}
	return about.Version, anyName || about.Name == name
}
