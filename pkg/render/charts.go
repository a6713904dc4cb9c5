package render

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/helm"
	"github.com/ensemblectl/ensemblectl/pkg/kustomization"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// addCharts inflates a layer's charts. Kustomize's own generator cannot: it reads
// the chart from the disk, pulls into the source tree, and obeys no limit
// (api/internal/builtins/HelmChartInflationGenerator.go, Generate).
func (w *walker) addCharts(l *layer) error {
	for _, chart := range kustomization.Charts(&l.spec) {
		// A chart inherits the nearest namespace (kubernetes-sigs/kustomize#6031).
		for above := l; above != nil; above = above.parent {
			chart.Namespace = cmp.Or(chart.Namespace, above.spec.Namespace)
		}
		if err := w.addChart(l, l.at(chart.Path...), chart); err != nil && (!w.skipRefused || !IsRefusal(err)) {
			return err
		}
	}
	l.spec.HelmCharts, l.spec.HelmChartInflationGenerator = nil, nil
	return nil
}

// IsRefusal reports whether a build failed only because its options do not allow Helm or a URL.
func IsRefusal(err error) bool {
	_, noHelm := errors.AsType[*HelmNotAllowedError](err)
	_, noSource := errors.AsType[*fetch.NotAllowedError](err)
	return noHelm || noSource
}

// addChartPlugin takes a chart that is configured under "generators".
func (w *walker) addChartPlugin(l *layer, at site, config *yaml.Node) error {
	var chart kustomization.Chart
	if text, err := manifest.ToJSON(config); err != nil || k8syaml.Unmarshal(text, &chart) != nil {
		return at.errorf("a field of this chart has the wrong type; check its indentation and quoting")
	}
	return w.addChart(l, at, chart)
}

func (w *walker) addChart(l *layer, at site, chart kustomization.Chart) error {
	switch err := helm.CheckInstalled(); {
	case !w.allowHelm:
		return at.errorf("%w", &HelmNotAllowedError{Chart: chart.Name})
	case err != nil:
		return at.errorf("%w", err)
	case chart.Name == "" || strings.HasPrefix(chart.Name, "-") || strings.HasPrefix(chart.ReleaseName, "-"):
		return at.errorf("a chart needs a name, and neither that nor its releaseName may start with a dash")
	}
	w.demands.Inflates = cmp.Or(w.demands.Inflates, l.file)
	output, err := w.inflate(l, at, chart)
	if _, placed := errors.AsType[*manifest.Error](err); err != nil && !placed {
		return at.errorf("chart %s: %w", chart.Name, err)
	} else if err != nil {
		return err
	}
	text, documents, err := w.inputs.addYAML(at, asResources, output)
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		fault.Cause = strings.Replace(fault.Cause, "the inline YAML", "the output of chart "+chart.Name, 1)
	}
	if err != nil {
		return err
	}
	l.inflated = append(l.inflated, w.files.mountChartOutput(l, text))
	for _, object := range flatten(documents) {
		w.charted[[2]string{manifest.ScalarAt(object, "kind"), manifest.ScalarAt(object, "metadata", "name")}] = true
	}
	return nil
}

// chartOf finds the objects that charts made, unless Kustomize has renamed them.
func (p plan) chartOf(objects []manifest.Object) Chart {
	parts := map[manifest.ID]manifest.ChartPart{}
	for _, object := range objects {
		if p.charted[[2]string{object.Kind, object.Name}] {
			parts[object.ID] = manifest.Templates
		}
	}
	return Chart{Parts: parts}
}

// inflate runs `helm template` on a copy of the chart.
func (w *walker) inflate(l *layer, at site, chart kustomization.Chart) ([]byte, error) {
	files, err := w.loadChart(l, at, chart)
	if err != nil {
		return nil, err
	}
	values, err := w.loadValues(l, at, chart, files["values.yaml"])
	if err != nil {
		return nil, err
	}
	output, err := helm.Template(w.ctx, w.client, files, chart.HelmChart, values)
	if failed, ok := errors.AsType[*helm.Error](err); ok {
		return nil, fmt.Errorf("%w: %s; correct the chart or its values", failed, redact(failed.Cause, w.inputs.all))
	}
	if name, err := unsmudgedIn(output.YAML, files); err != nil {
		return nil, at.errorf("%s of chart %s %v", name, chart.Name, err)
	}
	if output.SchemaSkipped {
		w.notes.add(at, "the values of chart "+chart.Name+" are not validated: its schema refers to files that Helm would fetch")
	}
	return output.YAML, err
}

// unsmudgedIn finds a chart's file that is Git's pointer or ciphertext, and
// that a template copied. One that no template reads, such as an icon, does no harm.
func unsmudgedIn(output []byte, files helm.Chart) (name string, err error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := manifest.CheckSmudged(files[name]); err != nil {
			_, oid, isPointer := strings.Cut(string(files[name]), "oid ")
			oid, _, _ = strings.Cut(oid, "\n")
			encoded := base64.StdEncoding.AppendEncode(nil, files[name])
			if !isPointer || bytes.Contains(output, []byte(oid)) || bytes.Contains(output, encoded) {
				return name, err
			}
		}
	}
	return "", nil
}

// loadChart reads the chart where Kustomize looks for it, or else pulls it.
func (w *walker) loadChart(l *layer, at site, chart kustomization.Chart) (helm.Chart, error) {
	ref := chart.Dir()
	dir, err := l.tree.find(l.dir, ref)
	switch {
	case errors.Is(err, errMissing) && chart.Repo != "":
		pulled, err := helm.Pull(w.ctx, w.client, helm.Reference{Repo: chart.Repo, Name: chart.Name, Version: chart.Version, Devel: chart.Devel})
		return pulled.Chart, err
	case errors.Is(err, errMissing), err == nil && !dir.mode.IsDir():
		return nil, at.errorf("no chart is in %s; put it there, or name its repo", ref)
	case err != nil:
		return nil, at.errorf("%s %v", ref, err)
	}
	files, err := l.tree.readChart(dir)
	if err != nil {
		return nil, err
	}
	size := 0
	for _, content := range files {
		size += len(content)
	}
	return files, w.inputs.countBytes(at, size)
}

// loadValues returns the values files to give Helm, the weakest first.
func (w *walker) loadValues(l *layer, at site, chart kustomization.Chart, defaults []byte) ([][]byte, error) {
	refs := append([]string{chart.ValuesFile}, chart.AdditionalValuesFiles...)
	values := make([][]byte, len(refs))
	for i, ref := range refs {
		file, err := loadedFile{site: at, data: defaults}, error(nil)
		if ref != "" {
			if file, err = w.load(l, at, ref); err != nil {
				return nil, err
			}
		}
		if values[i], err = manifest.Text(file.data); err != nil {
			return nil, file.errorf("%v", err)
		}
		// A chart's own defaults are often not strict YAML, and only a merge parses them here.
		if ref != "" {
			if _, err := manifest.Documents(file.file, values[i]); err != nil {
				return nil, err
			}
			w.inputs.add(input{site: file.site, format: asValues, text: values[i]})
		}
	}
	if len(chart.ValuesInline) == 0 {
		return values, nil
	}
	inline, err := json.Marshal(chart.ValuesInline)
	if err != nil {
		return nil, err
	}
	w.inputs.add(input{site: at, format: asValues, text: inline})
	if values[0], err = mergeValues(values[0], chart.ValuesInline, chart.ValuesMerge); err != nil {
		return nil, errors.New("valuesInline cannot be merged with the values file; " +
			"give both the same shape, and set valuesMerge to override, merge or replace")
	}
	return values, nil
}
