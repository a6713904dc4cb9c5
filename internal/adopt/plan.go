package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/gitfs"
	"github.com/ensemblectl/ensemblectl/internal/hosts"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
)

// plan works out the clusters: first those that the controllers name, then those of the layout.
func (r *Result) plan(ctx context.Context, p *project.Project, files fs.FS, opts Options) error {
	l, err := scan(files, func(names []string) (map[string]string, error) { return p.Ignored(ctx, names) })
	if err != nil {
		return err
	}
	roots, others := l.roots()
	s := &survey{layout: l, store: p.Today.Files.Store}
	if s.built, err = buildAll(ctx, p, roots); err != nil {
		return err
	}
	groups := s.group(s.built.working(roots))
	x := explorer{project: p, survey: s, distro: cmp.Or(opts.Distro, "kubernetes"), likely: namedByLayout(groups)}
	if p.Repo != nil {
		origin, err := gitfs.OriginURL(ctx, p.Repo)
		if x.origin = fetch.Display(origin); err != nil {
			return err
		}
	}
	variants := l.sharedVariants(roots)
	trails, err := x.trails(ctx, append(s.entryPoints(roots), x.chartEntryPoints(ctx)...), variants)
	if err != nil {
		return err
	}

	rest, reason := l.unreached(roots, trails, variants)
	if reason != none {
		groups = nil
	} else if len(rest) < len(roots) {
		groups = s.group(s.built.working(rest))
	}
	groups = groupsOf(trails, groups)
	r.Omitted = s.omissions(groups, others, trails, rest, reason)
	r.Lacking, r.LackingOmitted = l.needsOf(trails, opts.Allow), l.needs(rest, opts.Allow).Remote
	for _, t := range trails {
		r.Repository = append(r.Repository, t.urls...)
		r.Blocked = r.Blocked || t.unbuilt
	}
	if l.fluxReadsConfig(trails) {
		r.Notes = append(r.Notes, "Flux takes every YAML file in this directory for a manifest, and would fail on this one. Before you commit, add this line to .sourceignore: /"+config.File)
	}
	r.Repository = slices.Compact(slices.Sorted(slices.Values(r.Repository)))
	switch {
	case len(groups) > 0:
		return r.declare(s, groups, opts)
	case len(l.kustomizations) == 0 && len(chartsIn(l)) > 0:
		return fmt.Errorf("found Helm charts, but nothing that deploys them; check one with its own values: `ensemblectl lint --distro NAME %s`", chartsIn(l)[0])
	case len(l.kustomizations) == 0:
		return errors.New("found no overlay to declare; plain manifests need no " + config.File + ": run `ensemblectl lint --distro NAME PATH`")
	default:
		return errors.New("found no overlay that builds, so nothing was written; see why above")
	}
}

// fluxReadsConfig reports whether Flux deploys the root as a plain directory, with the new file in it.
func (l *layout) fluxReadsConfig(trails []trail) bool {
	deploysRoot := slices.ContainsFunc(trails, func(t trail) bool { return t.controller == hosts.Flux && t.names(".") })
	return deploysRoot && !l.isKustomization(".") && hosts.NewSourceIgnore(l.fsys, "").Check(".", []tree.File{{Name: config.File}}) == nil
}

func namedByLayout(groups []*group) (names []string) {
	for _, g := range groups {
		if !g.alone && g.cluster != onlyCluster {
			names = append(names, g.cluster)
		} else if g.alone && isPlatform(g.members[0]) {
			names = append(names, path.Base(g.members[0]))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// unreached returns the roots that no trail leads to. If the trails cover a third
// of them, the controllers are taken to say all, and reason is why the rest is left
// out. A stray Application among many overlays must not hide them. The choices
// that were passed over for a deployed sibling, such as other versions, do not count.
func (l *layout) unreached(roots []string, trails []trail, variants map[string]bool) (rest []string, reason Reason) {
	rest = slices.DeleteFunc(slices.Clone(roots), func(dir string) bool { return l.isReached(dir, trails) })
	chosenIn := map[string]bool{}
	for dir := range l.kustomizations {
		if parent := path.Dir(dir); path.Base(parent) == "overlays" && !chosenIn[parent] {
			chosenIn[parent] = l.isReached(dir, trails)
		}
	}
	total, left := 0, 0
	for _, dir := range roots {
		passedOver := chosenIn[path.Dir(dir)] && slices.Contains(rest, dir) && labelByName(dir, variants).cluster == ""
		if !isExample(dir) && !passedOver && !slices.ContainsFunc(trails, func(t trail) bool { return t.path == dir }) {
			if total++; slices.Contains(rest, dir) {
				left++
			}
		}
	}
	switch {
	case slices.ContainsFunc(trails, func(t trail) bool { return t.unbuilt }):
		return rest, maybeDeployed
	case len(trails) > 0 && 3*left <= 2*total:
		return rest, notDeployed
	}
	return rest, none
}

func (l *layout) isReached(dir string, trails []trail) bool {
	e := entryPoint{path: dir, file: l.kustomizations[dir].file}
	return slices.ContainsFunc(trails, func(t trail) bool {
		return t.path == dir || t.deploys(e) || t.controller == hosts.Flux && !l.isKustomization(t.path) && tree.Within(t.path, dir)
	})
}

// declare makes a cluster of each group whose distro is known.
func (r *Result) declare(s *survey, groups []*group, opts Options) error {
	nameUniquely(groups)
	described, err := assignDistros(groups, opts)
	if err != nil {
		return err
	}
	for _, g := range groups {
		if g.distro == "" {
			r.omitForDistro(g, groups)
			continue
		}
		isPartial := func(dir string) bool { return s.built.ok[dir].partial }
		whole := slices.DeleteFunc(slices.Clone(g.members), isPartial)
		g.bootstrap = append(g.bootstrap, slices.DeleteFunc(slices.Clone(g.members), func(dir string) bool { return !isPartial(dir) })...)
		slices.Sort(g.bootstrap)
		cluster := Cluster{Members: whole, Alone: g.alone, Renderable: s.globs(s.renderable(g.deployed))}
		cluster.Name, cluster.Distro, cluster.Controller, cluster.Destinations = g.cluster, g.distro, g.controller, g.destinations
		cluster.Branch = g.branch
		for _, name := range g.bootstrap {
			cluster.Bootstrap = append(cluster.Bootstrap, config.Pattern{Path: name})
		}
		if slices.Contains(described, g) {
			describe(opts.Dump, &cluster.Cluster)
		}
		r.Clusters = append(r.Clusters, cluster)
	}
	s.list(r.Clusters)
	r.Output, err = s.chooseOutput(r.Clusters)
	r.Notes = append(r.Notes, r.notes(source.FS{Store: s.store}, opts.Dump)...)
	return err
}
