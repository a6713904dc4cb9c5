package filecheck

import (
	"context"
	"fmt"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

var overwritingPatch = check.Rule{
	ID: "overwriting-patch", Level: check.Warning,
	Title:       "A patch's add replaces a whole map",
	Description: "A JSON patch does not merge, so the keys that the bases set there are never deployed.",
	Help:        "add each key by its own path; or write op: replace, if the others are meant to go",
}

func findOverwrites(_ context.Context, in input) (result Result, _ error) {
	for _, e := range in.entries(func(target render.Target) bool { return target.Overwrite != nil }) {
		lost, f := e.Overwrite, e.findingOf(overwritingPatch)
		const few = 5
		keys := strings.Join(lost.Dropped[:min(few, len(lost.Dropped))], ", ")
		if len(lost.Dropped) > few {
			keys += fmt.Sprintf(" and %d more", len(lost.Dropped)-few)
		} else if keys == "" {
			keys = "keys"
		}
		f.Message = fmt.Sprintf("this patch drops %s from %s: its add replaces all of %s", keys, lost.Object, lost.Pointer)
		result.Findings = append(result.Findings, f)
	}
	return result, nil
}
