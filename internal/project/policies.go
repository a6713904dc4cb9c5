package project

import (
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// Policies reads the Rego files that ensemble.yaml names.
func (r *Revision) Policies() (modules []lint.Module, err error) {
	var names []string
	for _, pattern := range r.Config.Policies {
		matches, err := pattern.Expand(r.Files)
		if err != nil {
			return nil, err
		}
		before := len(names)
		for _, match := range matches {
			if names, err = appendRegoFiles(names, r.Files, match, 0); err != nil {
				return nil, err
			}
		}
		if len(names) == before {
			return nil, config.Errorf(pattern.Line, "%q holds no .rego file; correct the entry, or remove it", pattern.Path)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		data, err := r.Files.ReadFile(name)
		if err == nil {
			data, err = manifest.Text(data)
		}
		if err != nil {
			return nil, err
		}
		modules = append(modules, lint.Module{File: name, Source: string(data)})
	}
	return modules, nil
}

// appendRegoFiles follows links to directories, so that no policy behind one is passed over.
func appendRegoFiles(names []string, fsys fs.FS, top string, links int) ([]string, error) {
	const maxLinks = 4
	err := fs.WalkDir(fsys, top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
			return err
		case path.Ext(name) == ".rego":
			names = append(names, name)
		case entry.Type() == fs.ModeSymlink && links == maxLinks:
			return fmt.Errorf("%s: too many symbolic links; check for a loop", name)
		case entry.Type() == fs.ModeSymlink:
			names, err = appendRegoFiles(names, fsys, name, links+1)
		}
		return err
	})
	return names, err
}
