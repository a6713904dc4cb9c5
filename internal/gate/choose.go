package gate

import (
	"context"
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

// choose works out which clusters the run lints, and which overlays it is about.
func (r *run) choose(ctx context.Context) error {
	if err := r.checkFlags(); err != nil {
		return err
	}
	if err := r.declare(); err != nil {
		return err
	}
	namesRoot := func(arg string) bool {
		return r.root.absolute(arg) == r.root.Dir && !r.isOverlay(".") && len(r.declared) > 0
	}
	if r.unnamed = len(r.opts.Paths) == 0 || r.verb != printing && slices.ContainsFunc(r.opts.Paths, namesRoot); r.unnamed {
		if err := r.chooseAll(); err != nil {
			return err
		}
	}
	for _, arg := range r.opts.Paths {
		if err := r.choosePath(ctx, arg); err != nil {
			return err
		}
	}
	if r.verb == printing && len(r.namedOverlays()) > 1 {
		return fmt.Errorf("%s: holds several overlays, and --stdout prints one; name it", r.opts.Paths[0])
	}
	if r.verb == writing || r.verb == checking {
		r.includeEveryClusterOfNamed()
		return checkFolders(slices.Concat(r.declared, r.clusters))
	}
	return nil
}

func (r *run) checkFlags() error {
	if distro := r.opts.Distro; distro != "" && !slices.Contains(inventory.Distros, distro) {
		return fmt.Errorf("unknown distro %q; %s", distro, config.Choices(distro, inventory.Distros))
	}
	if r.opts.Cluster == "" {
		return nil
	}
	selected, ok := r.config.Cluster(r.opts.Cluster)
	switch {
	case len(r.config.Clusters) == 0:
		return fmt.Errorf("unknown cluster %q: none is declared; add it to %s, or use --distro", r.opts.Cluster, config.File)
	case !ok:
		return fmt.Errorf("unknown cluster %q in %s; %s", r.opts.Cluster, config.File, config.Choices(r.opts.Cluster, r.config.ClusterNames()))
	default:
		return r.checkDistro(selected)
	}
}

// checkDistro refuses a --distro that would otherwise be silently ignored.
func (r *run) checkDistro(c config.Cluster) error {
	if r.opts.Distro != "" && r.opts.Distro != c.Distro {
		return fmt.Errorf("%s says that cluster %s is %s, but --distro says %s; drop --distro, which is for undeclared overlays",
			config.File, c.Name, c.Distro, r.opts.Distro)
	}
	return nil
}

func (r *run) selects(c *cluster) bool {
	return r.opts.Cluster == "" || r.opts.Cluster == c.Name
}

func (r *run) chooseAll() error {
	for _, c := range r.declared {
		if !r.selects(c) {
			continue
		}
		if err := r.checkDistro(c.Cluster); err != nil {
			return err
		}
		r.include(c)
		for _, m := range c.members {
			m.named = true
		}
	}
	return nil
}

func (r *run) choosePath(ctx context.Context, arg string) error {
	name, inside := r.root.relative(r.root.absolute(arg))
	if arg == "-" || !inside {
		if r.verb != linting {
			return fmt.Errorf("%s: is not an overlay inside the root, %s; run the command from the project that holds it", arg, r.root.Shown("."))
		}
		return r.choosePlain(ctx, arg)
	}
	if file, _ := render.KustomizationIn(r.files, path.Dir(name)); path.Base(file) == path.Base(name) && name != "." {
		name = path.Dir(name)
	}
	if _, err := r.files.Stat(name); errors.Is(err, fs.ErrNotExist) {
		return r.adviseStaging(fmt.Errorf("%s: no such file or directory; %s", arg, r.suggestOverlay(name)))
	} else if err != nil {
		return err
	}

	isOverlay := r.isOverlay(name)
	found, err := r.nameDeclared(func(overlay string) bool { return overlay == name || !isOverlay && tree.Within(name, overlay) })
	switch {
	case err != nil:
		return err
	case found && !isOverlay:
		r.note("%s stands for the declared overlays in it; its other files were not checked", arg)
	case found:
	case isOverlay:
		return r.chooseUndeclared(name)
	case r.verb == linting:
		return r.choosePlain(ctx, arg)
	default:
		return r.adviseStaging(fmt.Errorf("%s: has no kustomization.yaml; name an overlay's directory, or use `lint` for plain files", arg))
	}
	return nil
}

func (r *run) nameDeclared(matches func(overlay string) bool) (found bool, err error) {
	for _, c := range r.declared {
		for _, m := range c.members {
			if r.selects(c) && matches(m.path) {
				if err := r.checkDistro(c.Cluster); err != nil {
					return false, err
				}
				m.named, found = true, true
				r.include(c)
			}
		}
	}
	return found, nil
}

func (r *run) chooseUndeclared(name string) error {
	for _, c := range r.declared {
		if findMember(c.members, name) != nil {
			return fmt.Errorf("%s: is on cluster %s, not on %s; change --cluster, or list it there in %s", name, c.Name, r.opts.Cluster, config.File)
		}
	}
	distro := r.distroOf(filepath.Join(r.root.Dir, name))
	switch {
	case distro == "" && r.configured:
		return fmt.Errorf("%s: no cluster in %s lists this overlay; add it to a cluster's overlays, or pass --distro", name, config.File)
	case distro == "":
		return fmt.Errorf("%s: its distro is unknown; pass --distro with one of %s, or run `ensemblectl init`", name, strings.Join(inventory.Distros, ", "))
	}
	if c := r.standIn(distro); findMember(c.members, name) == nil {
		c.members = append(c.members, &member{path: name, folder: path.Join(r.config.Output, name), named: true})
	}
	return nil
}

// distroOf gives the distro of a directory that no cluster claims, if it is certain.
func (r *run) distroOf(dir string) string {
	if r.opts.Distro == "" && !r.configured && slices.Contains(inventory.Distros, filepath.Base(dir)) {
		return filepath.Base(dir)
	}
	return r.opts.Distro
}

// includeEveryClusterOfNamed sees to it that output is judged for each cluster that deploys it.
func (r *run) includeEveryClusterOfNamed() {
	named := byPath(r.namedMembers())
	for _, c := range r.declared {
		for _, m := range c.members {
			if named[m.path] != nil {
				m.named = true
				r.include(c)
			}
		}
	}
}

func (r *run) suggestOverlay(name string) string {
	var known []string
	for _, c := range r.declared {
		for _, m := range c.members {
			known = append(known, r.root.Shown(m.path))
		}
	}
	if suggestion := config.Suggest(r.root.Shown(name), known); suggestion != "" {
		return suggestion
	}
	return "check the path, which is relative to the current directory"
}

func (r *run) nothingToCheck() error {
	switch {
	case !r.configured:
		return fmt.Errorf("nothing to check: there is no %s; name an overlay, or run `ensemblectl init` to declare them", config.File)
	case r.opts.Cluster != "":
		return fmt.Errorf("nothing to check: cluster %s lists no overlay; add its overlays in %s", r.opts.Cluster, config.File)
	default:
		return fmt.Errorf("nothing to check: %s declares no overlay; add a cluster with its overlays, or name one with --distro", config.File)
	}
}
