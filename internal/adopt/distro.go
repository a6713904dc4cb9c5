package adopt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/facts"
	"github.com/ensemblectl/ensemblectl/internal/phrase"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// nameUniquely sorts the groups and numbers those that would share a name. A
// name that the layout gave goes before one made from a path.
func nameUniquely(groups []*group) {
	taken := map[string]bool{}
	for _, alone := range []bool{false, true} {
		for _, g := range groups {
			if g.alone != alone {
				continue
			}
			for n, name := 2, g.cluster; taken[g.cluster]; n++ {
				g.cluster = fmt.Sprintf("%s-%d", name, n)
			}
			taken[g.cluster] = true
		}
	}
	slices.SortFunc(groups, func(a, b *group) int { return cmp.Compare(a.cluster, b.cluster) })
}

// assignDistros fills in the distros that the user gave, and returns the groups
// that the dump describes. It fails if no group has a distro then.
func assignDistros(groups []*group, opts Options) (described []*group, err error) {
	if opts.Dump != nil {
		if described, err = subjects(opts.Dump, groups, opts.Cluster); err != nil {
			return nil, err
		}
		shown := opts.Dump.Distro()
		if len(described) == len(groups) && opts.Distro != "" {
			if marked := opts.Dump.Marked; marked != "" && marked != opts.Distro {
				return nil, fmt.Errorf("%s: is from %s, not %s; leave out --distro, or pass another file", opts.Dump.File, marked, opts.Distro)
			}
			shown = opts.Distro
		}
		for _, g := range described {
			g.distro = cmp.Or(shown, g.distro)
		}
	} else if len(groups) == 1 {
		groups[0].distro = cmp.Or(opts.Distro, groups[0].distro) // the flag can mean no other
	}
	for _, g := range groups {
		g.distro = cmp.Or(g.distro, opts.Distro)
	}
	if i := slices.IndexFunc(described, func(g *group) bool { return g.distro == "" }); i >= 0 {
		return nil, fmt.Errorf("%s: does not show the distro; add --distro, or save it again with: %s", opts.Dump.File, facts.DumpCommand)
	}
	if !slices.ContainsFunc(groups, func(g *group) bool { return g.distro != "" }) {
		return nil, fmt.Errorf("no directory is named after a distro, and init never guesses one for %s; pass --distro with one of: %s, or --from with the output of `%s`",
			namesOf(groups), strings.Join(inventory.Distros, ", "), facts.DumpCommand)
	}
	return described, nil
}

// subjects returns the groups that a dump is of. One cluster's classes and
// ranges would give another false findings, so it never picks among several.
func subjects(dump *facts.Dump, groups []*group, name string) ([]*group, error) {
	where := func(keep func(*group) bool) []*group {
		return slices.DeleteFunc(slices.Clone(groups), func(g *group) bool { return !keep(g) })
	}
	if name != "" {
		chosen := where(func(g *group) bool { return g.cluster == name })
		if len(chosen) == 0 {
			return nil, fmt.Errorf("--cluster: the layout shows no cluster %q, only %s; pass one of those", name, namesOf(groups))
		}
		groups = chosen
	}
	fitting := where(func(g *group) bool { return g.distro == "" || dump.Distro() == "" || g.distro == dump.Distro() })
	if len(fitting) == 0 {
		return nil, fmt.Errorf("%s: is from %s, but the directories of %s are named after another distro; pass another file", dump.File, dump.Distro(), namesOf(groups))
	}
	groups = fitting
	switch named := where(func(g *group) bool { return !g.alone }); len(named) {
	case 0: // whichever of a catalogue's choices is taken, it is for this cluster
		return groups, nil
	case 1:
		return named, nil
	default:
		return nil, fmt.Errorf("%s: is of one cluster, and the layout shows %s; say which with --cluster, and give the others' distro with --distro", dump.File, namesOf(named))
	}
}

// describe declares the dump's facts.
func describe(dump *facts.Dump, cluster *config.Cluster) {
	cluster.Nodes, cluster.ComputeZones = dump.Nodes, dump.Zones
	if len(dump.Context) > 0 {
		cluster.Context = []config.Pattern{{Path: ContextFile}}
	}
}

func namesOf(groups []*group) string {
	names := make([]string, len(groups))
	for i, g := range groups {
		names[i] = g.cluster
	}
	return phrase.Some(names)
}
