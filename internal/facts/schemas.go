package facts

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

const maxSchemasSize = 512 << 20

// Schemas are the files under `schemas` in ensemble.yaml, not yet decoded. The zero value has none.
type Schemas struct {
	digest string
	json   []inventory.SchemaFile
	crds   func() ([]manifest.Object, error)
}

// LoadSchemas reads the CRDs and JSON Schemas that the patterns name or hold.
func LoadSchemas(files fs.FS, patterns []config.Pattern) (Schemas, error) {
	var s Schemas
	var definitions []inventory.SchemaFile
	digest, size := sha256.New(), 0
	for _, pattern := range patterns {
		matches, err := pattern.Expand(files)
		if err != nil {
			return s, err
		}
		before := len(s.json) + len(definitions)
		read := func(name string, entry fs.DirEntry, err error) error {
			extension := strings.ToLower(path.Ext(name))
			if err != nil || entry.IsDir() || !slices.Contains([]string{".json", ".yaml", ".yml"}, extension) {
				return err
			}
			content, err := fs.ReadFile(files, name)
			if err != nil {
				return err
			}
			if size += len(content); size > maxSchemasSize {
				return config.Errorf(pattern.Line, "the schemas pass the limit of %d MiB; keep those of the groups that you use", maxSchemasSize>>20)
			}
			if content, err = manifest.Text(content); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			fmt.Fprintf(digest, "%q %x\n", name, sha256.Sum256(content))
			if bytes.Contains(content, []byte("CustomResourceDefinition")) && (extension != ".json" || isJSONDefinition(name, content)) {
				definitions = append(definitions, inventory.SchemaFile{Name: name, Content: content})
			} else if extension == ".json" {
				s.json = append(s.json, inventory.SchemaFile{Name: name, Content: content})
			}
			return nil
		}
		for _, match := range matches {
			if err := fs.WalkDir(files, match, read); err != nil {
				return s, err
			}
		}
		if len(s.json)+len(definitions) == before {
			return s, config.Errorf(pattern.Line, "%q holds no CRD and no JSON Schema; correct the entry, or remove it", pattern.Path)
		}
	}
	s.digest = fmt.Sprintf("%x", digest.Sum(nil))
	s.crds = sync.OnceValues(func() ([]manifest.Object, error) { return readDefinitions(definitions) })
	return s, nil
}

// isJSONDefinition tells a CRD from a JSON Schema that only mentions the kind.
func isJSONDefinition(name string, content []byte) bool {
	_, err := manifest.Read(name, content)
	return err == nil
}

func readDefinitions(files []inventory.SchemaFile) (crds []manifest.Object, err error) {
	for _, file := range files {
		if strings.HasPrefix(strings.ToLower(path.Base(file.Name)), "kustomization.") {
			continue
		}
		objects, err := manifest.Read(file.Name, file.Content)
		if err != nil {
			return nil, err
		}
		crds = append(crds, slices.DeleteFunc(objects, func(object manifest.Object) bool { return !inventory.IsCRD(object.ID) })...)
	}
	return crds, nil
}

// Digest changes with any of the files.
func (s Schemas) Digest() string { return s.digest }

// AddTo gives an input the schemas that may describe the objects of its units.
func (s Schemas) AddTo(in *inventory.Input) error {
	if s.crds == nil {
		return nil
	}
	kinds, groups := map[string]bool{}, map[string]bool{}
	for _, unit := range in.Units {
		for _, object := range unit.Objects {
			kinds[strings.ToLower(object.Kind)], groups[object.Group] = true, true
		}
	}
	for _, file := range s.json {
		name := path.Base(file.Name)
		if end := strings.IndexAny(name, "_-"); end > 0 && kinds[name[:end]] {
			in.Schemas.JSON = append(in.Schemas.JSON, file)
		}
	}
	crds, err := s.crds()
	for _, crd := range crds {
		if _, group, _ := strings.Cut(crd.Name, "."); groups[group] {
			in.Schemas.CRDs = append(in.Schemas.CRDs, crd)
		}
	}
	return err
}
