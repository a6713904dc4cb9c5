package fetch

import (
	"archive/zip"
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/kustomization"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// keepManifests keeps a download only if it is known to hold no secret. A file
// that is no manifest may be what a generator makes a Secret of.
func keepManifests(content []byte) []byte {
	objects, err := manifest.Read("", content)
	if err != nil || slices.ContainsFunc(objects, holdsSecret) {
		return nil
	}
	return content
}

func holdsSecret(object manifest.Object) (readable bool) {
	if !secret.MayBeIn(object) {
		return false
	}
	_, err := secret.Mask(object, func(v secret.Value) any {
		readable = readable || v.State == secret.Readable
		return nil
	})
	return readable || err != nil
}

// withoutSecrets empties each file of a packed tree that gives a Secret its values.
func withoutSecrets(packed []byte) []byte {
	t, err := openTree(packed)
	if err != nil {
		return nil
	}
	private := map[string]bool{}
	for name := range t.files {
		for _, found := range privateFiles(t, name) {
			private[found] = true
		}
	}
	p := newPacker()
	for _, file := range t.archive.File {
		if private[file.Name] && file.Mode().IsRegular() {
			_, err = p.archive.CreateHeader(&zip.FileHeader{Name: file.Name, Comment: withheld})
		} else {
			err = p.archive.Copy(file)
		}
		if err != nil {
			return nil
		}
	}
	if packed, err = p.finish(t.archive.Comment); err != nil {
		return nil
	}
	return packed
}

// privateFiles returns the file if it holds a secret, and those that it makes Secrets of.
func privateFiles(t *tree, name string) (private []string) {
	if !slices.Contains([]string{".yaml", ".yml", ".json", ""}, path.Ext(name)) {
		return nil
	}
	content, err := t.Content(name)
	if err == nil {
		content, err = manifest.Text(content)
	}
	if err != nil || !bytes.Contains(content, []byte("Secret")) && !bytes.Contains(content, []byte("secretGenerator")) {
		return nil
	}
	objects, _ := manifest.Read(name, content) // a chart's template does not parse, and holds no values
	if slices.ContainsFunc(objects, holdsSecret) {
		private = append(private, name)
	}
	for _, generator := range kustomization.Read(content).SecretGenerator {
		if len(generator.LiteralSources) > 0 {
			private = append(private, name)
		}
		for _, ref := range slices.Concat(generator.FileSources, generator.EnvSources, []string{generator.EnvSource}) {
			private = append(private, path.Join(path.Dir(name), ref[strings.Index(ref, "=")+1:]))
		}
	}
	return private
}
