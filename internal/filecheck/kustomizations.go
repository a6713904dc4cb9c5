package filecheck

import (
	"io/fs"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/kustomization"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// A Kustomization is one under the root, whether or not anything is known to deploy it.
type Kustomization struct {
	Dir  string
	File string // with no link in its name
	Text []byte
}

// Kustomizations finds every one outside the rendered tree. It follows no link to a directory.
func Kustomizations(files source.FS, output string) (all []Kustomization) {
	// What cannot be listed or read cannot be built from either.
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, _ error) error {
		if name == output && entry.IsDir() {
			return fs.SkipDir
		}
		if isKustomization(name) {
			file, _, _ := files.Resolve(name)
			data, _ := files.ReadFile(name)
			if text, err := manifest.Text(data); err == nil && file != "" {
				all = append(all, Kustomization{path.Dir(name), file, text})
			}
		}
		return nil
	})
	return all
}

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
}

// KustomizationOf returns the real path of a directory's kustomization, or "".
func KustomizationOf(files source.FS, dir string) string {
	file, ok := render.KustomizationIn(files, dir)
	if !ok {
		return ""
	}
	file, _, _ = files.Resolve(file) // a link that leads nowhere, or out of the root, gives ""
	return file
}

// Users maps real paths to the kustomizations that list them as a base, a
// component, a plugin or a file of settings. A directory's key is its kustomization.
func Users(files source.FS, among []Kustomization) map[string][]Kustomization {
	users := map[string][]Kustomization{}
	for _, k := range among {
		for _, ref := range kustomization.Refs(kustomization.Read(k.Text)) {
			var used string
			switch name := path.Join(k.Dir, ref.Text); {
			case path.IsAbs(ref.Text), name == k.Dir:
			case ref.Role.MayBeDirectory():
				used = KustomizationOf(files, name)
			case ref.Role == kustomization.SettingsFile:
				used, _, _ = files.Resolve(name)
			}
			if used != "" {
				users[used] = append(users[used], k)
			}
		}
	}
	return users
}
