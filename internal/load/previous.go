package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/baseline"
	"github.com/ensemblectl/ensemblectl/internal/parallel"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// withPrevious adds what a baseline deployed on a cluster.
func withPrevious(ctx context.Context, c Cluster, base *baseline.Baseline, atOnce int) (Cluster, error) {
	deployed, now := c.Chosen.Previous, ByName(c.Units)
	contents := make([]*project.Content, len(deployed))
	err := parallel.Each(len(deployed), atOnce, func(i int) (err error) {
		contents[i], err = deployedContent(ctx, base, deployed[i], now[deployed[i].Path])
		if _, unknown := errors.AsType[*baseline.NoBuildError](err); unknown {
			return nil
		}
		return err
	})
	if err != nil {
		return Cluster{}, err
	}
	c.Baseline = base
	for i, was := range deployed {
		if contents[i] == nil {
			c.NoBaseline = append(c.NoBaseline, was.Path)
			continue
		}
		c.Previous = append(c.Previous, deployedUnit(was, contents[i]))
	}
	return c, nil
}

func deployedUnit(was selection.Deployed, content *project.Content) Unit {
	unit := unitOf(was.Overlay, content)
	unit.Named, unit.Source = false, cmp.Or(was.Source, was.Path)
	return unit
}

// Deployed reads a cluster's deployed overlays in an earlier commit than its
// baseline. It leaves out those that cannot be read there.
func Deployed(ctx context.Context, c Cluster, earlier *baseline.Baseline) (units []Unit) {
	now := ByName(c.Units)
	for _, was := range c.Chosen.Previous {
		if content, err := deployedContent(ctx, earlier, was, now[was.Path]); err == nil {
			units = append(units, deployedUnit(was, content))
		}
	}
	return units
}

// deployedContent reads an overlay's output in the baseline, or builds it there
// if it has none. now is nil if the overlay is gone.
func deployedContent(ctx context.Context, base *baseline.Baseline, was selection.Deployed, now *Unit) (*project.Content, error) {
	if was.Source != "" {
		then := was.Overlay
		then.Path = was.Source
		built, err := base.LastGoodBuild(ctx, then.Recipe())
		if err != nil {
			return nil, err
		}
		return built.Content, nil
	}
	store := base.Files.Store
	files, err := tree.Manifests(store, was.Folder)
	if err != nil {
		return nil, err
	}
	return project.Lazy(files, func() (all project.Loaded, err error) {
		// A file that equals one of today's is not read: it shares that object.
		unchanged, err := objectsByFile(now)
		if err != nil {
			return all, err
		}
		for _, file := range files {
			if object, ok := unchanged[file]; ok {
				all.Objects = append(all.Objects, object)
			} else if err := addDeployed(&all, store, source.Join(was.Folder, file.Name), hasFile(now, file.Name)); err != nil {
				return all, err
			}
		}
		all.Origins = nil
		return all, nil
	}), nil
}

func addDeployed(into *project.Loaded, store source.Store, name string, stillRendered bool) error {
	data, err := store.Content(name)
	if err != nil {
		return err
	}
	err = into.Add(&project.File{Name: name, Data: data})
	if _, ours := tree.Body(data); err == nil || !ours {
		return nil // what no render wrote counts as far as it can be read
	}
	if stillRendered {
		// No controller can have applied it, and this run replaces it.
		into.Notes = append(into.Notes, name+" is damaged in the baseline, so its object was not compared")
		return nil
	}
	return fmt.Errorf("in the baseline, %w\nWhat its removal would delete is unknown: restore it there, or name a sound commit with --base", err)
}

func hasFile(unit *Unit, name string) bool {
	return unit != nil && slices.ContainsFunc(unit.Content.Files, func(file tree.File) bool { return file.Name == name })
}

// objectsByFile is empty for an overlay that is gone, or whose files do not hold one object each.
func objectsByFile(unit *Unit) (map[tree.File]manifest.Object, error) {
	if unit == nil {
		return nil, nil
	}
	files := unit.Content.Files
	all, err := unit.Content.Load()
	if len(all.Objects) != len(files) || slices.ContainsFunc(all.Origins, func(o project.Origin) bool { return o.Nth > 0 }) {
		return nil, err
	}
	objects := make(map[tree.File]manifest.Object, len(all.Objects))
	for i, object := range all.Objects {
		objects[files[i]] = object
	}
	return objects, err
}
