package validate

import (
	"fmt"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
)

// farthestMove is how many levels, up and then down, a misplaced field is sought.
const farthestMove = 4

// suggestField names the nearest field that exists: one spelt alike, or the same one at another level.
func suggestField(root decode.Shape, unknown manifest.Path) string {
	type level struct {
		shape decode.Shape
		path  manifest.Path
	}
	if len(unknown) == 0 {
		return ""
	}
	name, parent := unknown[len(unknown)-1].Key, unknown[:len(unknown)-1]
	ancestors := []level{{shape: root}}
	for i, step := range parent {
		last := &ancestors[len(ancestors)-1]
		if step.InList {
			last.path = parent[:i+1]
		} else if inner := last.shape.Field(step.Key); inner != nil {
			ancestors = append(ancestors, level{inner, parent[:i+1]})
		} else {
			return "remove the field"
		}
	}
	slices.Reverse(ancestors)
	if suggestion := config.Suggest(name, ancestors[0].shape.Fields()); suggestion != "" {
		return suggestion
	}

	reached := ancestors[:1]
	for distance := 1; distance <= farthestMove; distance++ {
		var next []level
		if distance < len(ancestors) {
			next = append(next, ancestors[distance])
		}
		for _, from := range reached {
			for _, key := range from.shape.Fields() {
				if inner := from.shape.Field(key); inner != nil && key != "status" {
					next = append(next, level{inner, from.path.Below(key)})
				}
			}
		}
		for _, candidate := range next {
			if !slices.Contains(candidate.shape.Fields(), name) {
				continue
			}
			if len(candidate.path) == 0 {
				return fmt.Sprintf("%q belongs at the top level; check the indentation", name)
			}
			return fmt.Sprintf("%q belongs under %s; check the indentation", name, candidate.path)
		}
		reached = next
	}
	return "remove the field"
}
