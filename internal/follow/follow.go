// Package follow adds to each cluster what its Flux and Argo CD objects deploy,
// today and in the baseline.
package follow

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/baseline"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	files "github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
)

// Clusters loads the linted clusters, with the units that owners deploy on them.
// plain holds the plain files of each, by its place among all clusters.
func Clusters(ctx context.Context, p *project.Project, compared baseline.Comparison, plain map[int]project.Loaded) ([]load.Cluster, error) {
	// A print is one application's deployment. Otherwise any cluster may be a hub, if a source can be read at all.
	settings, follows := p.Today.Config, !compared.Request.OneOverlay
	clusters, err := load.Clusters(ctx, p, compared, follows && len(settings.Repository)+len(settings.Remote) > 0)
	if err == nil && follows && slices.ContainsFunc(clusters, mayHoldOwners) {
		clusters, err = withFollowed(ctx, p, compared.Selection, clusters)
	}
	if err != nil {
		return nil, err
	}
	for place, files := range plain {
		key := keyOf(load.Cluster{Chosen: compared.Clusters[place]})
		i := slices.IndexFunc(clusters, func(c load.Cluster) bool { return keyOf(c) == key })
		clusters[i] = load.WithPlain(clusters[i], files)
	}
	clusters = slices.DeleteFunc(clusters, func(c load.Cluster) bool { return !c.Chosen.Linted })
	err = checkDeployed(compared.Selection, clusters)
	for i := 0; i < len(clusters) && err == nil; i++ {
		clusters[i], err = load.WithGenerators(clusters[i])
	}
	return clusters, err
}

// mayHoldOwners goes by the names of files, so that a cluster with no owner is never decoded.
func mayHoldOwners(c load.Cluster) bool {
	isOwner := func(file files.File) bool {
		kind, _, _ := strings.Cut(file.Name, "_")
		return ownerFileKinds[kind]
	}
	return slices.ContainsFunc(slices.Concat(c.Units, c.Previous), func(u load.Unit) bool { return slices.ContainsFunc(u.Content.Files, isOwner) })
}

var ownerFileKinds = map[string]bool{"application": true, "applicationset": true, "helmrelease": true, "kustomization": true}

func withFollowed(ctx context.Context, p *project.Project, chosen selection.Selection, clusters []load.Cluster) ([]load.Cluster, error) {
	worlds, err := newWorlds(ctx, p, clusters)
	if err != nil {
		return nil, err
	}
	for _, orphan := range chosen.Orphans {
		worlds.orphans = append(worlds.orphans, orphan.Folder)
	}
	for _, c := range clusters {
		if worlds.asBefore = chosen.AsBefore; chosen.AsBefore && c.Baseline != nil {
			worlds.urls = slices.Concat(worlds.urls, c.Baseline.Config.Repository)
		}
	}
	today, err := walk(ctx, worlds.at(ctx, p.Today, func(c load.Cluster) []load.Unit { return c.Units }))
	if err != nil {
		return nil, err
	}
	deployed, err := walkBaselines(ctx, worlds, today)
	if err != nil {
		return nil, err
	}
	showPublicNames(today.units, deployed.units)
	beside := map[string][]*load.Unit{}
	for _, u := range today.units {
		beside[u.cluster] = append(beside[u.cluster], &u.Unit)
	}
	followed := slices.Clone(clusters)
	for i, c := range clusters {
		followed[i] = withPrevious(withToday(c, chosen, today, beside, p.Root.GitPrefix()), chosen, today, deployed)
	}
	return followed, nil
}

// withToday gives a cluster its units in a tree, and what following them met.
func withToday(c load.Cluster, chosen selection.Selection, today *tree, beside map[string][]*load.Unit, prefix string) load.Cluster {
	name := keyOf(c)
	c.Units, c.Targets = nil, today.targets(name)
	for _, u := range today.units {
		if u.cluster != name {
			continue
		}
		if u.Owners = u.owners(); u.owner != nil {
			u.Holder, u.OwnerIndex, u.Beside = &u.owner.holder.Unit, u.owner.index, beside[u.owner.id.cluster]
		}
		if u.owner != nil && !u.asWritten {
			for _, obstacle := range u.owner.result.inObjects {
				obstacle.Unit = u.Name
				c.Obstacles = append(c.Obstacles, obstacle)
			}
		}
		for _, n := range u.repeats {
			c = withRepeat(c, n, today.byID[n.id])
		}
		unit := u.Unit
		if u.Followed || len(chosen.Deployed) > 0 {
			unit.Named = (c.Chosen.Linted || chosen.Request.Cluster == "") && u.isNamed(chosen)
		}
		if u.Followed && u.Source != "" {
			unit.Dirs = []string{path.Join(prefix, u.Source)}
		}
		c.Units = append(c.Units, unit)
	}
	// A path on a hub reaches its spokes, and a deployed path only the clusters that have it.
	hasNamed := slices.ContainsFunc(c.Units, func(unit load.Unit) bool { return unit.Named })
	c.Chosen.Linted = hasNamed || c.Chosen.Linted && (chosen.Everything || len(chosen.Deployed) == 0)
	for _, n := range today.owners {
		switch {
		case n.id.cluster == name:
			c.Followed = append(c.Followed, inventory.Position{Unit: n.holder.Name, Index: n.index})
			for _, obstacle := range slices.Concat(n.result.obstacles, n.result.refusals) {
				obstacle.Unit, obstacle.Index = n.holder.Name, n.index
				c.Obstacles = append(c.Obstacles, obstacle)
			}
		case n.result.cluster == name && n.result.isIncomplete():
			c.Notes = append(c.Notes, fmt.Sprintf("%s on %s: not all that it deploys on %s was checked; lint %[2]s to see why", n.id.ID, n.id.cluster, name))
		}
	}
	return c
}

// withRepeat accounts for an owner's second definition, such as that of a root which an installer also applies.
func withRepeat(c load.Cluster, n, first *node) load.Cluster {
	c.Followed = append(c.Followed, inventory.Position{Unit: n.holder.Name, Index: n.index})
	var own, followed struct{ Spec json.RawMessage }
	if json.Unmarshal(n.object.JSON, &own) != nil || json.Unmarshal(first.object.JSON, &followed) != nil || !bytes.Equal(own.Spec, followed.Spec) {
		obstacle := owner.Unseen("make the two equal, or remove one", "only its other definition, in %s, was followed", first.holder.Name)
		obstacle.Unit, obstacle.Index = n.holder.Name, n.index
		c.Obstacles = append(c.Obstacles, obstacle)
	}
	return c
}

// keyOf tells a cluster from a declared one of the same name.
func keyOf(c load.Cluster) string {
	if c.Chosen.Origin == selection.Declared {
		return c.Chosen.Name
	}
	return fmt.Sprintf("%s (%d)", c.Chosen.Name, c.Chosen.Origin)
}
