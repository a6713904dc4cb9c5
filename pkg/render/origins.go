package render

import (
	"path/filepath"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
)

// restoreOrigins rewrites the annotations that buildMetadata asks for, so that
// they name the references as written and not the mounts that stood for them.
func (f *mountedFiles) restoreOrigins(object *resource.Resource) error {
	origin, err := object.GetOrigin()
	if err != nil {
		return err
	}
	if restored, m := f.restoreOrigin(origin); m != nil {
		if err := object.SetOrigin(restored); err != nil {
			return err
		}
	}
	transformations, err := object.GetTransformations()
	if err != nil || len(transformations) == 0 {
		return err
	}
	if err := object.ClearTransformations(); err != nil {
		return err
	}
	for _, transformation := range transformations {
		if restored, m := f.restoreOrigin(transformation); m == nil || !m.inflated {
			if err := object.AddTransformation(restored); err != nil {
				return err
			}
		}
	}
	return nil
}

// restoreOrigin also returns the mount that the origin lay in, if any.
func (f *mountedFiles) restoreOrigin(origin *resource.Origin) (*resource.Origin, *mount) {
	if origin == nil {
		return nil, nil
	}
	pieces := strings.Split(filepath.ToSlash(origin.Path+origin.ConfiguredIn), extraMount[1:])
	number, within, _ := strings.Cut(pieces[len(pieces)-1], "/")
	i, err := strconv.Atoi(number)
	if len(pieces) == 1 || err != nil || i < 0 || i >= len(f.mounts) {
		return origin, nil
	}
	m := &f.mounts[i]
	restored := m.origin()
	if m.inflated {
		return restored, m
	}
	restored.Path = filepath.Join(restored.Path, within)
	if origin.ConfiguredIn != "" {
		restored.Path, restored.ConfiguredIn, restored.ConfiguredBy = "", restored.Path, origin.ConfiguredBy
	}
	return restored, m
}
