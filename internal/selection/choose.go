package selection

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// Make works out which clusters a run lints, and which overlays it is about.
func Make(s Sources, r Request) (Selection, error) {
	if err := r.checkFlags(s.Config); err != nil {
		return Selection{}, err
	}
	declared := declare(s)
	if r.OneOverlay {
		declared.unusable = nil
	}
	if err := cmp.Or(declared.unusable, declared.conflict); err != nil {
		return Selection{}, err
	}

	namesRoot := func(p Path) bool { return p.Name == "." && !s.isOverlay(".") && len(declared.clusters) > 0 }
	c := chooser{sources: s, request: r, clusters: declared.clusters, notes: declared.notes}
	everything := len(r.Paths) == 0 || !r.OneOverlay && slices.ContainsFunc(r.Paths, namesRoot)
	if everything {
		if err := c.chooseAll(); err != nil {
			return Selection{}, err
		}
	}
	for _, p := range r.Paths {
		if err := c.choosePath(p); err != nil {
			return Selection{}, err
		}
	}

	chosen := Selection{Request: r, Clusters: c.clusters, Everything: everything, Plain: c.plain, Deployed: c.deployed, Notes: c.notes}
	if r.OneOverlay && len(chosen.Named()) > 1 {
		return Selection{}, fmt.Errorf("%s: holds several overlays, and --stdout prints one; name it", r.Paths[0].Arg)
	}
	if r.Output {
		c.nameOnEveryCluster(chosen.Named())
		return chosen, checkFolders(c.clusters)
	}
	return chosen, nil
}

// A chooser marks what each argument names.
type chooser struct {
	sources  Sources
	request  Request
	clusters clusters
	plain    []Plain
	deployed []Path
	notes    []string
}

func (c *chooser) chooseAll() error {
	for i, cluster := range c.clusters {
		if !c.request.selects(cluster) {
			continue
		}
		if err := c.request.checkDistro(cluster.Cluster); err != nil {
			return err
		}
		c.clusters[i].Linted = true
		c.name(i, func(string) bool { return true })
	}
	return nil
}

// name makes the run about some of a cluster's overlays, and reports whether it has any.
func (c *chooser) name(cluster int, matches func(overlay string) bool) (found bool) {
	for i := range c.clusters[cluster].Current {
		if overlay := &c.clusters[cluster].Current[i]; matches(overlay.Path) {
			overlay.Named, overlay.Namespace = true, cmp.Or(c.request.Namespace, overlay.Namespace)
			c.clusters[cluster].Linted, found = true, true
		}
	}
	return found
}

func (c *chooser) choosePath(p Path) error {
	if p.Name == "" {
		if !c.request.AllowPlain {
			return fmt.Errorf("%s: is not an overlay inside the root, %s; run the command from the project that holds it", p.Arg, c.sources.Shown("."))
		}
		c.choosePlain(p)
		return nil
	}
	name := p.Name
	if file, _ := render.KustomizationIn(c.sources.Files, path.Dir(name)); path.Base(file) == path.Base(name) && name != "." {
		name = path.Dir(name)
	}
	if _, err := fs.Stat(c.sources.Files, name); errors.Is(err, fs.ErrNotExist) {
		return MissingError{fmt.Errorf("%s: no such file or directory; %s", p.Arg, c.suggestOverlay(name))}
	} else if err != nil {
		return err
	}

	isOverlay := c.sources.isOverlay(name) || slices.ContainsFunc(c.clusters, func(cluster Cluster) bool { return cluster.has(name) })
	found, err := c.chooseDeclared(func(overlay string) bool { return overlay == name || !isOverlay && tree.Within(name, overlay) })
	switch {
	case err != nil:
		return err
	case found && !isOverlay:
		c.notes = append(c.notes, p.Arg+" stands for the declared overlays in it; its other files were not checked")
	case found:
	case c.mayBeDeployed(name, isOverlay || c.sources.isChart(name)):
		c.deployed = append(c.deployed, Path{Arg: p.Arg, Name: name})
		for i, cluster := range c.clusters {
			c.clusters[i].Linted = cluster.Linted || cluster.Origin == Declared && c.request.selects(cluster)
		}
	case isOverlay, c.request.AllowPlain && c.sources.isChart(name):
		return c.chooseUndeclared(name)
	case c.request.AllowPlain:
		c.choosePlain(p)
	default:
		return MissingError{fmt.Errorf("%s: has no kustomization.yaml; name an overlay's directory, or use `lint` for plain files", p.Arg)}
	}
	return nil
}

// mayBeDeployed reports whether only the owners can say where a path runs. With
// --distro it is judged alone, and so are plain files with --cluster.
func (c *chooser) mayBeDeployed(name string, isOverlay bool) bool {
	if c.request.Output || c.request.OneOverlay || c.request.Distro != "" || !isOverlay && c.request.Cluster != "" {
		return false
	}
	hasOwners := slices.ContainsFunc(c.clusters, func(cluster Cluster) bool { return len(cluster.Bootstrap) > 0 })
	isElsewhere := slices.ContainsFunc(c.clusters, func(cluster Cluster) bool { return cluster.Origin == Declared && cluster.has(name) })
	return !isElsewhere && (hasOwners || len(c.sources.Config.Repository) > 0)
}

func (c *chooser) chooseDeclared(matches func(overlay string) bool) (found bool, err error) {
	for i, cluster := range c.clusters {
		if cluster.Origin == Declared && c.request.selects(cluster) && c.name(i, matches) {
			if err := c.request.checkDistro(cluster.Cluster); err != nil {
				return false, err
			}
			found = true
		}
	}
	return found, nil
}

func (c *chooser) chooseUndeclared(name string) error {
	for _, cluster := range c.clusters {
		if cluster.Origin == Declared && cluster.has(name) {
			return fmt.Errorf("%s: is on cluster %s, not on %s; change --cluster, or list it there in %s", name, cluster.Name, c.request.Cluster, config.File)
		}
	}
	distro := c.request.distroOf(c.sources, filepath.Base(filepath.Join(c.sources.Dir, name)))
	isChart := c.sources.isChart(name)
	switch {
	case distro == "" && c.sources.Configured && isChart:
		return fmt.Errorf("%s: no cluster in %s lists this chart; add it to a cluster's bootstrap, or pass --distro", name, config.File)
	case distro == "" && c.sources.Configured:
		return fmt.Errorf("%s: no cluster in %s lists this overlay; add it to a cluster's overlays, or pass --distro", name, config.File)
	case distro == "":
		return fmt.Errorf("%s: its distro is unknown; pass --distro with one of %s, or run `ensemblectl init`", name, strings.Join(inventory.Distros, ", "))
	}
	i := c.clusters.ensure(clusterOfDistro(ByDistro, distro))
	overlay := Overlay{Path: name, Folder: path.Join(c.sources.Config.Output, name)}
	if isChart {
		overlay = ChartOn(c.clusters[i].Cluster, name)
	}
	if !c.clusters[i].has(name) {
		c.clusters[i].Current = append(c.clusters[i].Current, overlay)
	}
	c.name(i, func(overlay string) bool { return overlay == name })
	return nil
}

func (c *chooser) choosePlain(p Path) {
	i := c.clusters.find(Declared, c.request.Cluster)
	if distro := c.request.distroOf(c.sources, filepath.Base(p.Absolute)); i == NoCluster && distro != "" {
		i = c.clusters.ensure(clusterOfDistro(ByDistro, distro))
	}
	if i != NoCluster {
		c.clusters[i].Linted = true
	}
	c.plain = append(c.plain, Plain{p, i})
}

func clusterOfDistro(origin Origin, distro string) Cluster {
	return Cluster{Origin: origin, Cluster: config.Cluster{Cluster: inventory.Cluster{Name: distro, Distro: distro}}}
}

// nameOnEveryCluster sees to it that output is judged for each cluster that deploys it.
func (c *chooser) nameOnEveryCluster(named []Overlay) {
	paths := make(map[string]bool, len(named))
	for _, overlay := range named {
		paths[overlay.Path] = true
	}
	for i := range c.clusters {
		c.name(i, func(overlay string) bool { return paths[overlay] })
	}
}

func (c *chooser) suggestOverlay(name string) string {
	var known []string
	for _, cluster := range c.clusters {
		for _, overlay := range cluster.Current {
			known = append(known, c.sources.Shown(overlay.Path))
		}
	}
	return cmp.Or(config.Suggest(c.sources.Shown(name), known), "check the path, which is relative to the current directory")
}
