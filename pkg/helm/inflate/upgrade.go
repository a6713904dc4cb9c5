package inflate

import (
	"context"
	"maps"
	"path"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// render gives what an install makes, and then what only an upgrade does. Flux
// does the one and later the other. Argo CD renders every sync as an install.
func (j job) render(ctx context.Context) (output, error) {
	out, err := j.renderOnce(ctx)
	if err != nil || j.Installer != release.Flux || j.installOnly || !slices.ContainsFunc(slices.Collect(maps.Values(out.templates)), asksIfUpgrade) {
		return out, err
	}
	// Many charts stop an upgrade that finds no password on the cluster, which proves nothing here.
	later, err := j.asUpgrade().renderOnce(ctx)
	if err != nil || later.used.refused && !later.used.lookup {
		out.notes = append(out.notes, "release "+j.Name+": its chart does not render as an upgrade with these values, so only an install is checked")
		return out, nil
	}
	installed := map[manifest.ID]bool{}
	for _, m := range out.objects {
		installed[m.ID] = true
	}
	for _, m := range later.objects {
		switch {
		case installed[m.ID]:
		case later.used.lookup && looksUp(later.templates[m.template]):
			out.notes = append(out.notes, "release "+j.Name+": "+m.template+" is not checked: only an upgrade makes it, from what it finds on the cluster")
		default:
			m.onUpgrade, m.guessed = true, later.used.lookup
			out.objects = append(out.objects, m)
		}
	}
	out.notes = slices.Compact(out.notes)
	return out, nil
}

var (
	looksUp       = lazyregexp.Matcher(`[{(=|] *-? *lookup `)
	asksIfUpgrade = lazyregexp.Matcher(`\.Is(Upgrade|Install)\b`)
)

func (j job) asUpgrade() job {
	j.upgrade, j.lenient, j.SkipSchema = j.Installer == release.Flux, true, true
	return j
}

// sparing returns the job whose variants need render no upgrade, if its own added nothing.
func (j job) sparing(out output) job {
	j.installOnly = !slices.ContainsFunc(out.objects, func(m made) bool { return m.onUpgrade })
	return j
}

// templatesOf gives the text of each template, by the name that Helm's engine gives it.
func templatesOf(top *chart.Chart) map[string]string {
	texts := map[string]string{}
	for c := range withDependencies(top) {
		for _, file := range c.Templates {
			texts[path.Join(c.ChartFullPath(), file.Name)] = string(file.Data)
		}
	}
	return texts
}
