package follow

import (
	"fmt"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/selection"
	files "github.com/ensemblectl/ensemblectl/internal/tree"
)

// isNamed reports whether a run is about a unit: it, or one above it, was named or is built from a named path.
func (u *unit) isNamed(chosen selection.Selection) bool {
	isAsked := func(u *unit) bool {
		return u.Named || slices.ContainsFunc(chosen.Deployed, func(p selection.Path) bool { return isBuiltFrom(u.Unit, p) })
	}
	chain, _ := u.owner.chain()
	return chosen.Everything || isAsked(u) || slices.ContainsFunc(chain, func(n *node) bool { return isAsked(n.holder) })
}

func isBuiltFrom(unit load.Unit, p selection.Path) bool {
	return slices.ContainsFunc(unit.Content.FilesRead(), func(file string) bool { return files.Within(p.Name, file) })
}

// checkDeployed refuses a path that no rule would see.
func checkDeployed(chosen selection.Selection, clusters []load.Cluster) error {
	for _, p := range chosen.Deployed {
		isAsked := func(unit load.Unit) bool { return unit.Named && isBuiltFrom(unit, p) }
		if !slices.ContainsFunc(clusters, func(c load.Cluster) bool { return slices.ContainsFunc(c.Units, isAsked) }) {
			return fmt.Errorf("%s: nothing that builds on a cluster in %s deploys it; run with no path to see why, or pass --distro", p.Arg, config.File)
		}
	}
	return nil
}
