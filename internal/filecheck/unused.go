package filecheck

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

var unusedPatch = check.Rule{
	ID: "unused-patch", Level: check.Warning,
	Title:       "A patch, image or replacement matches nothing",
	Description: "Kustomize skips the entry in silence, in every overlay that uses it, so what it sets is never deployed.",
	Help:        "correct what it names, or remove it",
}

func findUnused(ctx context.Context, in input) (Result, error) {
	known := evidence{}
	known.add(in.project.Builds()...)
	misses := in.entries(func(target render.Target) bool { return !target.Matched })
	misses, notes, err := missedEverywhere(ctx, in, known, misses)
	result := Result{Notes: notes}
	for _, m := range misses {
		result.Findings = append(result.Findings, unusedFinding(m))
	}
	return result, err
}

func unusedFinding(m entry) Finding {
	f := m.findingOf(unusedPatch)
	switch m.Path[0].Key {
	case "images", "imageTags":
		f.Message = "this entry changes no image: none is named " + m.Sought + " at this point of the build"
	case "replacements":
		f.Message = fmt.Sprintf("this replacement is never made: no object matches its target {%s}", m.Sought)
		if m.SharedFile != "" && m.SharedFile != m.File {
			f.Message += " in " + path.Base(m.SharedFile)
		}
	default:
		f.Message = fmt.Sprintf("this patch is never applied: no object matches its target {%s}", m.Sought)
	}
	if len(m.Nearest) > 0 {
		f.Help += "; at this point the build has " + strings.Join(m.Nearest, ", ")
	}
	return f
}
