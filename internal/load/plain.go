package load

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// PlainUnit is the unit that the rules see plain files as. They are one, so that
// objects in different files share their unknown namespace.
const PlainUnit = "(files)"

// Stdin is the name of standard input in reports.
const Stdin = "<stdin>"

// Plain reads the plain files that were named, by the place of their cluster.
func Plain(ctx context.Context, files source.FS, named []selection.Plain, stdin []byte) (map[int]project.Loaded, error) {
	type onCluster struct {
		cluster int
		file    string
	}
	byCluster, seen, args := map[int]project.Loaded{}, map[onCluster]bool{}, []string{}
	for _, p := range named {
		found, err := readPlain(ctx, files, p.Path, stdin)
		if err != nil {
			return nil, err
		}
		if p.Cluster == selection.NoCluster {
			return nil, fmt.Errorf("%s: plain manifests name no cluster; pass --cluster, or --distro with one of %s", p.Arg, strings.Join(inventory.Distros, ", "))
		}
		all := byCluster[p.Cluster]
		for _, file := range found {
			// Two paths may hold one file.
			if at := (onCluster{p.Cluster, file.Name}); !seen[at] {
				seen[at] = true
				if err := addPlain(&all, file); err != nil {
					return nil, err
				}
			}
		}
		if len(all.Objects) > manifest.MaxObjects {
			return nil, fmt.Errorf("%s: brings the run past the limit of %d plain objects; lint fewer at once", p.Arg, manifest.MaxObjects)
		}
		byCluster[p.Cluster], args = all, append(args, p.Arg)
	}
	for _, all := range byCluster {
		if len(all.Objects) == 0 {
			return nil, fmt.Errorf("%s: holds no Kubernetes object, so there is nothing to lint; check the path, or the command that fed it", strings.Join(args, ", "))
		}
	}
	return byCluster, nil
}

func addPlain(into *project.Loaded, file *project.File) error {
	err := into.Add(file)
	if !isUnrelated(file, err) {
		return err
	}
	if path.Base(file.Name) != config.File {
		into.Notes = append(into.Notes, file.Name+": is not a Kubernetes manifest, so it was not checked")
	}
	return nil
}

func readPlain(ctx context.Context, files source.FS, p selection.Path, stdin []byte) ([]*project.File, error) {
	switch {
	case p.Arg == "-":
		return []*project.File{{Name: Stdin, Data: stdin, Arg: Stdin}}, nil
	case p.Name != "":
		return readManifests(files, p.Name, "")
	}

	// The user named it, so it may lie outside the root; what it holds may not lead further.
	absolute, err := filepath.EvalSymlinks(p.Absolute)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%s: is not a file or a directory; check the path, or use - to read a pipe", p.Arg)
	} else if err != nil {
		return nil, err
	}
	store, release, err := source.Open(ctx, source.Spec{Root: filepath.Dir(absolute)})
	if err != nil {
		return nil, err
	}
	defer release()
	return readManifests(source.FS{Store: store}, filepath.Base(absolute), filepath.ToSlash(filepath.Dir(filepath.Clean(p.Arg))))
}

// WithPlain lets plain files stand for the cluster's objects of the same
// identity, as in `kustomize build | ensemblectl lint --cluster prod -`.
func WithPlain(c Cluster, plain project.Loaded) Cluster {
	redefined := map[manifest.ID]bool{}
	for _, object := range plain.Objects {
		redefined[object.ID] = true
	}
	without := func(units []Unit) []Unit {
		units = slices.Clone(units)
		for i, unit := range units {
			if !unit.Named {
				units[i].Content = unit.Content.Without(redefined)
			}
		}
		return units
	}
	// Those units' objects change places, so what was known by place is dropped.
	units := ByName(c.Units)
	c.Followed = slices.DeleteFunc(slices.Clone(c.Followed), func(at inventory.Position) bool { return !units[at.Unit].Named })
	c.Targets = slices.DeleteFunc(slices.Clone(c.Targets), func(at inventory.Target) bool { return !units[at.Unit].Named })
	c.Obstacles = slices.DeleteFunc(slices.Clone(c.Obstacles), func(at inventory.Obstacle) bool { return !units[at.Unit].Named })
	// Plain files have no owner. Alone, they only rest on what the owners deploy.
	if c.Chosen.Linted = true; !slices.ContainsFunc(c.Units, func(unit Unit) bool { return unit.Named }) {
		isFollowed := func(unit Unit) bool { return unit.Followed }
		for _, unit := range c.Units {
			if unit.Followed {
				c.Context = append(slices.Clip(c.Context), unit.Content.InNamespace(unit.Namespace))
			}
		}
		c.Units, c.Previous = slices.DeleteFunc(slices.Clone(c.Units), isFollowed), slices.DeleteFunc(slices.Clone(c.Previous), isFollowed)
	}
	c.Units = append(without(c.Units), Unit{Name: PlainUnit, Named: true, Content: project.Ready(nil, plain)})
	c.Previous, c.Notes = without(c.Previous), slices.Concat(c.Notes, plain.Notes)
	return c
}
