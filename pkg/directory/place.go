package directory

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// place turns a place in the prepared files into one in the sources, or in the owner.
func (p prepared) place(at manifest.Location) recipe.Place {
	place := recipe.Place{Location: at}
	if p.edited != nil && at.File == p.edited.file {
		place = p.edited.place(at)
	}
	if place.File == "" || p.artifact == nil {
		return place
	}
	if place.File = p.artifact.SourceOf(place.File); place.File == "" {
		return recipe.Place{}
	}
	return place
}

// sourceOf names a file as the sources do, if they have it.
func (p prepared) sourceOf(file string) string {
	if p.artifact == nil {
		return file
	}
	return cmp.Or(p.artifact.SourceOf(file), file)
}

func (p prepared) placeFault(fault manifest.Error) error {
	if p.artifact != nil {
		explainForFlux(&fault, p.artifact)
	}
	switch place := p.place(manifest.Location{File: fault.File, Line: fault.Line}); {
	case place.File != "":
		fault.File, fault.Line = place.File, place.Line
	case place.Field != nil:
		fault.Field = place.Field[:len(place.Field)-len(place.Within)]
		fault.File, fault.Line = fault.Field.String(), 0
	case p.edited != nil && fault.File == p.edited.file:
		fault.File, fault.Line = p.sourceOf(p.dir), 0
	}
	return &fault
}

func (p prepared) placeResult(result *render.Result) {
	for i, target := range result.Targets {
		result.Targets[i].File, result.Targets[i].SharedFile = p.sourceOf(target.File), p.sourceOf(target.SharedFile)
	}
	for i, copied := range result.Copied {
		if place := p.place(copied.By); place.File != "" {
			result.Copied[i].By = place.Location
		}
	}
	for i, note := range result.Notes {
		site, text, _ := strings.Cut(note, ": ")
		file, number, _ := strings.Cut(site, ":")
		if line, err := strconv.Atoi(number); err == nil {
			if place := p.place(manifest.Location{File: file, Line: line}); place.Line > 0 {
				result.Notes[i] = place.File + ":" + strconv.Itoa(place.Line) + ": " + text
			}
		}
	}
}
