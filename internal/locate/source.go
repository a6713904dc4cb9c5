package locate

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// An objectSource is the build that gave an object, or else its place in the file that it was read from.
type objectSource struct {
	built *project.Build
	id    manifest.ID // in that build, before a controller substituted its variables
	project.Origin
	finished *recipe.Place // set if the controller wrote the field after the build
}

// sourceOf builds a sibling that was judged by its output, if its source still gives that file.
func sourceOf(ctx context.Context, today *project.Revision, q question) (objectSource, error) {
	content := q.unit.Content
	all, err := content.Load()
	switch {
	case err != nil:
		return objectSource{}, err
	case len(content.Builds) > 0:
		return inBuilds(content.Builds, q)
	case len(all.Origins) == 0:
		return objectSource{}, nil
	}
	from := objectSource{id: q.object, Origin: all.Origins[q.index]}
	if q.unit.Name == load.PlainUnit {
		return from, nil
	}
	rendered := tree.File{Name: path.Base(from.File.Name), Digest: gitfs.BlobID(from.File.Data)}
	if built, err := today.Build(ctx, q.unit.Source); err == nil && slices.Contains(built.Content.Files, rendered) {
		from.built = built
	}
	return from, nil
}

func inBuilds(builds []*project.Build, q question) (objectSource, error) {
	if q.object == (manifest.ID{}) {
		return objectSource{built: builds[0]}, nil
	}
	// The unit's objects are the builds', one after the other, unless plain files have replaced some.
	index := q.index
	if kept := q.unit.Content.Kept; kept != nil {
		index = kept[index]
	}
	for _, built := range builds {
		objects, err := built.Content.Objects()
		switch {
		case err != nil:
			return objectSource{}, err
		case len(q.unit.Owners) == 0:
			return objectSource{built: built, id: q.object}, nil
		case index < len(objects):
			from := objectSource{built: built, id: objects[index].ID}
			if q.unit.SetBy != nil && q.owners > 0 {
				from.finished = q.unit.SetBy(objects[index], q.path)
			}
			return from, nil
		}
		index -= len(objects)
	}
	return objectSource{}, nil
}

// placeOfUnit is a unit's kustomization, or else its directory.
func placeOfUnit(today source.FS, unit *load.Unit) string {
	if file, ok := render.KustomizationIn(today, unit.Source); ok {
		return file
	}
	return cmp.Or(unit.Source, config.File)
}

// placeOfRemoval is the kustomization that no longer has an object, or else the file that would go.
func placeOfRemoval(today source.FS, q Query) manifest.Location {
	for _, dir := range []string{q.Unit.Name, q.Unit.Source} {
		if file, ok := render.KustomizationIn(today, dir); ok && dir != "" {
			return manifest.Location{File: file}
		}
	}
	read := q.Unit.Content.FilesRead()
	if i := slices.IndexFunc(read, manifest.IsFileName); i >= 0 {
		return manifest.Location{File: read[i]}
	}
	if q.Unit.Folder == "" {
		return manifest.Location{File: config.File}
	}
	return manifest.Location{File: source.Join(q.Unit.Folder, tree.FileName(q.Object))}
}
