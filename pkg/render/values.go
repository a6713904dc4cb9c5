package render

import (
	"encoding/json"
	"errors"
	"io"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// loadValues returns the values files to give Helm, the weakest first.
func (p *plan) loadValues(l *layer, at site, r release, defaults []byte) ([][]byte, error) {
	refs := append([]string{r.ValuesFile}, r.AdditionalValuesFiles...)
	values := make([][]byte, len(refs))
	for i, ref := range refs {
		file, err := loadedFile{site: at, data: defaults}, error(nil)
		if ref != "" {
			if file, err = p.load(l, at, ref); err != nil {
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
			p.inputs = append(p.inputs, input{site: file.site, role: asValues, text: values[i]})
		}
	}
	if len(r.ValuesInline) == 0 {
		return values, nil
	}
	inline, err := json.Marshal(r.ValuesInline)
	if err != nil {
		return nil, err
	}
	p.inputs = append(p.inputs, input{site: at, role: asValues, text: inline})
	if values[0], err = mergeValues(values[0], r.ValuesInline, r.ValuesMerge); err != nil {
		return nil, errors.New("valuesInline cannot be merged with the values file; " +
			"give both the same shape, and set valuesMerge to override, merge or replace")
	}
	return values, nil
}

// mergeValues lays valuesInline over or under a values file, as Kustomize does.
func mergeValues(file []byte, inline map[string]any, how string) ([]byte, error) {
	if how == "replace" {
		return k8syaml.Marshal(inline)
	}
	weak, err := kyaml.Parse(string(file))
	if errors.Is(err, io.EOF) {
		weak, err = kyaml.Parse("{}")
	}
	if err != nil {
		return nil, err
	}
	strong, err := kyaml.FromMap(inline)
	if err != nil {
		return nil, err
	}
	if how == "merge" {
		weak, strong = strong, weak
	} else if how != "" && how != "override" {
		return nil, errors.ErrUnsupported
	}
	useMergeSchema()
	merged, err := merge2.Merge(strong, weak.Copy(), kyaml.MergeOptions{})
	if err != nil {
		return nil, err
	}
	fields, err := merged.Map()
	if err != nil {
		return nil, err
	}
	return k8syaml.Marshal(fields)
}
