package render

import (
	"errors"
	"io"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"
	k8syaml "sigs.k8s.io/yaml"
)

// mergeValues lays valuesInline over or under a values file, as Kustomize does
// (api/internal/builtins/HelmChartInflationGenerator.go, replaceValuesInline).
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
