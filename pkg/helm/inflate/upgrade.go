package inflate

import (
	"bytes"
	"context"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// render gives what an install makes, and then what only an upgrade does. Flux
// does the one and later the other. Argo CD renders every sync as an install.
func (j job) render(ctx context.Context) (output, error) {
	out, err := j.renderOnce(ctx)
	if err != nil || !out.asksIfUpgrade || j.Installer != release.Flux || j.installOnly {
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
		if !installed[m.ID] {
			m.onUpgrade, m.guessed = true, later.used.lookup
			out.objects = append(out.objects, m)
		}
	}
	return out, nil
}

func (j job) asUpgrade() job {
	j.upgrade, j.lenient, j.SkipSchema = j.Installer == release.Flux, true, true
	return j
}

// sparing returns the job whose variants need render no upgrade, if its own added nothing.
func (j job) sparing(out output) job {
	j.installOnly = !slices.ContainsFunc(out.objects, func(m made) bool { return m.onUpgrade })
	return j
}

func asksIfUpgrade(top *chart.Chart) bool {
	for c := range withDependencies(top) {
		for _, file := range c.Templates {
			if bytes.Contains(file.Data, []byte(".IsUpgrade")) || bytes.Contains(file.Data, []byte(".IsInstall")) {
				return true
			}
		}
	}
	return false
}
