package gate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/hosts"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/parallel"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// checkDeployable refuses output that would not reach the cluster as it was
// built. What Git or a controller drops is pruned from the cluster.
func checkDeployable(ctx context.Context, p *project.Project, judged judgement, changes []tree.Change) error {
	if err := checkHosts(ctx, p, judged.clusters); err != nil {
		return err
	}
	named := writtenUnits(judged.clusters)
	if err := checkStoredAsIs(ctx, p, named); err != nil || judged.report.Blocked() {
		return err
	}
	return checkRepeatable(ctx, p, named, changes)
}

// checkWhole refuses an overlay that lacks what a plugin makes.
func checkWhole(written []load.Unit) error {
	for _, unit := range written {
		if left := unit.Output.Generators; len(left) > 0 {
			return fmt.Errorf("%s:%d: %w\nOr have %s checked and never written: move it from overlays to bootstrap in %s",
				left[0].At.File, left[0].At.Line, &render.PluginError{Kind: left[0].ID.Kind}, unit.Name, config.File)
		}
	}
	return nil
}

func checkHosts(ctx context.Context, p *project.Project, clusters []load.Cluster) error {
	top, err := p.FromGitTop(ctx)
	if err != nil {
		return err
	}
	ignore := hosts.NewSourceIgnore(top, p.Root.GitPrefix())
	for _, c := range clusters {
		cluster := hosts.Cluster{Controller: c.Chosen.Controller, Objects: func() ([]manifest.Object, error) { return load.Objects(c.Contents()) }}
		for _, unit := range c.Units {
			if unit.Output == nil {
				continue
			}
			folder := hosts.Folder{Overlay: unit.Name, Dir: unit.Folder, Files: unit.Output.Content.Files, Summary: unit.Output.Hosts}
			if err := hosts.Check(folder, cluster, ignore); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkStoredAsIs refuses output that Git would ignore, or store through a filter.
func checkStoredAsIs(ctx context.Context, p *project.Project, units []load.Unit) error {
	var files []string
	for _, unit := range units {
		for _, file := range unit.Output.Content.Files {
			files = append(files, source.Join(unit.Folder, file.Name))
		}
	}
	filters, err := p.Filters(ctx, files)
	if err := cmp.Or(err, gitfs.RefuseFiltered(filters, p.Today.Config.Output)); err != nil {
		return err
	}
	ignored, err := p.Ignored(ctx, files)
	if len(ignored) > 0 {
		first := slices.Min(slices.Collect(maps.Keys(ignored)))
		return fmt.Errorf("%s: Git would ignore this file (%s), so it would never be deployed; change that pattern, "+
			"or add the lines `!/%[3]s/` and `!/%[3]s/**` after it", first, ignored[first], p.Root.GitPrefix()+p.Today.Config.Output)
	}
	return err
}

// checkRepeatable builds an overlay again if Helm may be why its output is out of date.
func checkRepeatable(ctx context.Context, p *project.Project, units []load.Unit, changes []tree.Change) error {
	if !p.Today.Config.Helm {
		return nil
	}
	stale := map[string]bool{}
	for _, change := range changes {
		stale[path.Dir(change.Path)] = true
	}
	suspects := slices.DeleteFunc(slices.Clone(units), func(unit load.Unit) bool { return !stale[unit.Folder] || !unit.Output.Volatile && !unit.Output.RanHelm })
	return parallel.Each(len(suspects), p.Workers.Size(), func(i int) error {
		again, err := p.Today.BuildAgain(ctx, suspects[i].Name)
		if err != nil {
			return err
		}
		first, err := suspects[i].Output.Content.Objects()
		second, secondErr := again.Content.Objects()
		return cmp.Or(err, secondErr, tree.CheckRepeatable(suspects[i].Name, first, second))
	})
}
