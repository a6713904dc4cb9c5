package fix

import (
	"io/fs"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/kustomization"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// kustomizationOf returns the real path of a directory's kustomization, or "".
func kustomizationOf(files source.FS, dir string) string {
	file, ok := render.KustomizationIn(files, dir)
	if !ok {
		return ""
	}
	file, _, _ = files.Resolve(file) // a link that leads nowhere, or out of the root, gives ""
	return file
}

// findUsers maps each kustomization to the directories whose build reads it,
// its own included. An overlay that ensemble.yaml does not declare may still be
// deployed, so this looks at every kustomization under the root.
func findUsers(files source.FS, overlays []string) map[string][]string {
	users := map[string][]string{}
	use := func(file, dir string) {
		if file != "" && !slices.Contains(users[file], dir) {
			users[file] = append(users[file], dir)
		}
	}
	// The walk follows no link, and an overlay may be named through one.
	named := map[string]bool{}
	for _, overlay := range overlays {
		use(kustomizationOf(files, overlay), overlay)
		resolved, _, _ := files.Resolve(overlay)
		named[resolved] = true
	}
	// A directory that cannot be listed cannot be built from either.
	_ = fs.WalkDir(files, ".", func(file string, _ fs.DirEntry, _ error) error {
		if !slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(file)) {
			return nil
		}
		dir := path.Dir(file)
		if !named[dir] {
			use(kustomizationOf(files, dir), dir)
		}
		data, _ := files.ReadFile(file) // one that cannot be read builds nothing
		for _, ref := range kustomization.Refs(kustomization.Read(data)) {
			if ref.Role.MayBeDirectory() && !path.IsAbs(ref.Text) && path.Clean(ref.Text) != "." {
				use(kustomizationOf(files, path.Join(dir, ref.Text)), dir)
			}
		}
		return nil
	})
	return users
}
