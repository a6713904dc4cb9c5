package render

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/pkg/helm"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A release is one chart to inflate, with its settings.
type release struct {
	types.HelmGlobals
	types.HelmChart
}

// addCharts inflates a layer's charts. Kustomize's own generator cannot: it reads
// the chart from the disk, pulls into the source tree, and obeys no limit.
func (p *plan) addCharts(l *layer) error {
	legacy, globals := types.SplitHelmParameters(l.spec.HelmChartInflationGenerator)
	if l.spec.HelmGlobals != nil {
		globals = *l.spec.HelmGlobals
	}
	for i, chart := range slices.Concat(l.spec.HelmCharts, legacy) {
		at := l.at(manifest.Key("helmCharts"), manifest.Index(i))
		if i >= len(l.spec.HelmCharts) {
			at = l.at(manifest.Key("helmChartInflationGenerator"), manifest.Index(i-len(l.spec.HelmCharts)))
		}
		for above := l; above != nil; above = above.parent {
			chart.Namespace = cmp.Or(chart.Namespace, above.spec.Namespace)
		}
		if err := p.addRelease(l, at, release{globals, chart}); err != nil {
			return err
		}
	}
	l.spec.HelmCharts, l.spec.HelmChartInflationGenerator = nil, nil
	return nil
}

// addChartPlugin takes a chart that is configured under "generators".
func (p *plan) addChartPlugin(l *layer, at site, config *yaml.Node) error {
	var r release
	if text, err := manifest.ToJSON(config); err != nil || k8syaml.Unmarshal(text, &r) != nil {
		return at.errorf("a field of this chart has the wrong type; check its indentation and quoting")
	}
	return p.addRelease(l, at, r)
}

func (p *plan) addRelease(l *layer, at site, r release) error {
	switch err := helm.CheckInstalled(); {
	case !p.opts.Helm:
		return at.errorf("%w", &HelmNotAllowedError{Chart: r.Name})
	case err != nil:
		return at.errorf("%w", err)
	case r.Name == "" || strings.HasPrefix(r.Name, "-") || strings.HasPrefix(r.ReleaseName, "-"):
		return at.errorf("a chart needs a name, and neither that nor its releaseName may start with a dash")
	}
	p.volatile = true
	output, err := p.inflate(l, at, r)
	if _, placed := errors.AsType[*manifest.Error](err); err != nil && !placed {
		return at.errorf("chart %s: %w", r.Name, err)
	} else if err != nil {
		return err
	}
	text, _, err := p.vetYAML(at, asResources, output)
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		fault.Cause = strings.Replace(fault.Cause, "the inline YAML", "the output of chart "+r.Name, 1)
	}
	if err != nil {
		return err
	}
	p.mountOutput(l, text)
	return nil
}

// mountOutput adds a chart's objects as the layer's first component, which
// Kustomize takes right after the generators. They get its generator's mark.
func (p *plan) mountOutput(l *layer, text []byte) {
	const generator = "HelmChartInflationGenerator"
	dir := p.addMount(mount{inflated: true, origin: func() *resource.Origin {
		origin := l.origin()
		origin.Path, origin.ConfiguredIn = "", filepath.Join(origin.Path, l.name)
		origin.ConfiguredBy.TypeMeta = kyaml.TypeMeta{APIVersion: konfig.BuiltinPluginApiVersion, Kind: generator}
		return origin
	}})
	p.dirs[dir], p.dirs[dir+"/chart"] = dir, dir+"/chart"
	p.files[dir+"/kustomization.yaml"] = []byte("{kind: Component, resources: [chart]}")
	p.files[dir+"/chart/kustomization.yaml"] = []byte("{resources: [objects.yaml], transformers: [mark.yaml]}")
	p.files[dir+"/chart/objects.yaml"] = text
	p.files[dir+"/chart/mark.yaml"] = []byte(`{apiVersion: builtin, kind: AnnotationsTransformer, metadata: {name: mark},
  annotations: {` + konfig.HelmGeneratedAnnotation + `: "true"}, fieldSpecs: [{path: metadata/annotations, create: true}]}`)
	l.inflated = append(l.inflated, l.referenceTo(dir))
}

// inflate runs `helm template` on a copy of the chart.
func (p *plan) inflate(l *layer, at site, r release) ([]byte, error) {
	chart, err := p.loadChart(l, at, r)
	if err != nil {
		return nil, err
	}
	values, err := p.loadValues(l, at, r, chart["values.yaml"])
	if err != nil {
		return nil, err
	}
	output, err := helm.Template(p.ctx, p.client, chart, r.HelmChart, values)
	if failed, ok := errors.AsType[*helm.Error](err); ok {
		return nil, fmt.Errorf("%w: %s; correct the chart or its values", failed, p.redact(failed.Cause))
	}
	if output.SchemaSkipped {
		p.note(at, "the values of chart "+r.Name+" are not validated: its schema refers to files that Helm would fetch")
	}
	return output.YAML, err
}

// loadChart reads the chart where Kustomize looks for it, or else pulls it.
func (p *plan) loadChart(l *layer, at site, r release) (helm.Chart, error) {
	home := cmp.Or(r.ChartHome, types.HelmDefaultHome)
	if r.Version != "" && r.Repo != "" {
		home = path.Join(home, r.Name+"-"+r.Version)
	}
	ref := path.Join(home, r.Name)
	dir, err := l.tree.find(l.dir, ref)
	switch {
	case errors.Is(err, errMissing) && r.Repo != "":
		archive, err := helm.Pull(p.ctx, p.client, helm.Reference{Repo: r.Repo, Name: r.Name, Version: r.Version, Devel: r.Devel})
		if err != nil {
			return nil, err
		}
		return helm.Unpack(archive)
	case errors.Is(err, errMissing), err == nil && !dir.mode.IsDir():
		return nil, at.errorf("no chart is in %s; put it there, or name its repo", ref)
	case err != nil:
		return nil, at.errorf("%s %v", ref, err)
	}
	chart, err := l.tree.readChart(dir)
	if err != nil {
		return nil, err
	}
	size := 0
	for _, content := range chart {
		size += len(content)
	}
	return chart, p.spend(at, size)
}
