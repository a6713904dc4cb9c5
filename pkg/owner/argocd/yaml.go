package argocd

import (
	"errors"
	"io/fs"

	"sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// ReadYAML returns a file's first document as JSON. Its error quotes nothing from the file.
func ReadYAML(files fs.FS, name string) ([]byte, error) {
	data, err := fs.ReadFile(files, name)
	if _, notFetched := errors.AsType[*fetch.Error](err); notFetched {
		return nil, err
	} else if err == nil {
		data, err = manifest.Text(data)
	}
	if err != nil {
		return nil, Refused(nil, "%s: %v", name, err)
	}
	_, fault := manifest.Documents(name, data)
	if fault != nil && len(data) > smallFile {
		return nil, Refused(nil, "%v", fault)
	}
	converted, err := yaml.YAMLToJSON(data)
	switch {
	case err == nil:
		return converted, nil
	case fault != nil:
		return nil, Refused(nil, "%v", fault)
	}
	return nil, Refused(nil, "%s: holds a key or a value that JSON cannot; quote it", name)
}

// smallFile is the size up to which a file may have what only we refuse, such as a repeated key.
const smallFile = 1 << 20
