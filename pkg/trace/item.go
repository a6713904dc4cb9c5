package trace

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// itemWriter returns the site of a scalar in a list. The list's marker names
// the last source of the whole list, and item markers name later changes.
func (r reader) itemWriter(parent, list field, values []any, index int) *site {
	value := values[index]
	copies := 0
	for _, other := range values {
		if manifest.IsScalar(other) && other == value {
			copies++
		}
	}
	var last *site
	siblings, _ := parent.marked.(map[string]any)
	for key, marker := range siblings {
		if !strings.HasPrefix(key, list.key+itemInfix) {
			continue
		}
		change := r.named(marker)
		if change.after(list.writer) && change.after(last) &&
			(change.value == nil && change.index == index || change.value != nil && spells(change.value, value)) {
			last = change
		}
	}
	if last != nil {
		if last.value != nil && copies > 1 {
			return nil
		}
		return last
	}
	if list.writer == nil || list.writer.value == nil || list.writer.value.Kind != yaml.SequenceNode {
		return nil
	}
	written := list.writer.value.Content
	if index >= len(written) || !slices.EqualFunc(written[:index+1], values[:index+1], spells) {
		// The item moved, or Kustomize changed it. Only a value that is unique tells where from.
		moved := slices.IndexFunc(written, func(item *yaml.Node) bool { return spells(item, value) })
		switch {
		case moved >= 0 && copies == 1:
			index = moved
		case moved >= 0 || len(written) != len(values):
			return nil
		}
	}
	return &site{order: list.writer.order, in: list.writer.in, at: written[index], value: written[index]}
}
