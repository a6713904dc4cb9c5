// Package locate gives each finding the place in the sources that one would edit.
package locate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/parallel"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/trace"
)

// A Query is a finding, and the unit that its object is in.
type Query struct {
	check.Finding
	Unit  *load.Unit
	Known manifest.Location // set if the finding is on a file
}

// Places are the answers to some queries.
type Places struct {
	Locations []manifest.Location // one for each query
	Charts    []recipe.InChart    // one for each query
	Notes     []string

	files source.FS
	lines map[string][]string // by file
}

// Find locates findings. With none, it does nothing.
func Find(ctx context.Context, p *project.Project, queries []Query) (Places, error) {
	places := Places{Locations: make([]manifest.Location, len(queries)), files: p.Today.Files, lines: map[string][]string{}}
	places.Charts = make([]recipe.InChart, len(queries))
	var open []question
	dropping := map[*load.Unit]string{}
	for i, q := range queries {
		switch {
		case q.Known.File != "":
			places.Locations[i] = q.Known
		case q.Index == inventory.NoIndex:
			left := q.Unit.Generators
			places.Locations[i] = left[slices.IndexFunc(left, func(g manifest.Generator) bool { return g.ID == q.Object })].At
		case q.Removed && len(q.Unit.Owners) == 0:
			places.Locations[i] = placeOfRemoval(p.Today.Files, q)
		case q.Removed:
			if _, known := dropping[q.Unit]; !known {
				dropping[q.Unit] = droppingFile(p.Today.Files, q.Unit)
			}
			if places.Locations[i].File = dropping[q.Unit]; dropping[q.Unit] == "" {
				open = append(open, askSurvivor(i, q.Unit))
			}
		default:
			open = append(open, question{answer: i, unit: q.Unit, object: q.Object, index: q.Index, path: q.Path, owners: len(q.Unit.Owners)})
		}
	}
	// A field that an owner set is looked for again, in that owner.
	for len(open) > 0 {
		found, err := places.search(ctx, p, open)
		if err != nil {
			return Places{}, err
		}
		var next []question
		for i, q := range open {
			places.Charts[q.answer] = cmp.Or(places.Charts[q.answer], found[i].Chart)
			switch holder := q.unit.Holder; {
			case found[i].Line > 0 && q.within != nil:
				places.Locations[q.answer] = within(p.Today.Files, found[i].Location, q.within)
			case found[i].File != "":
				places.Locations[q.answer] = found[i].Location
			case holder == nil || q.owners == 0:
				places.Locations[q.answer].File = placeOfUnit(p.Today.Files, q.unit)
			default:
				next = append(next, q.askOwner(found[i]))
			}
		}
		open = next
	}
	return places, nil
}

// A question asks where one field of one of a unit's objects was set.
type question struct {
	answer int // its place in Locations
	unit   *load.Unit
	object manifest.ID // zero for the unit as a whole
	index  int
	path   manifest.Path
	owners int // how many are left to ask; the last may deploy the first
	within manifest.Path
}

// askOwner goes on to the owner, or to the object beside it that holds a chart's values or a variable.
func (q question) askOwner(found recipe.Place) question {
	owner := q.unit.Owners[0].Object.ID
	within := slices.Concat(found.Within, q.within)
	next := question{q.answer, q.unit.Holder, owner, q.unit.OwnerIndex, found.Field, q.owners - 1, within}
	if found.Object == (manifest.ID{}) || found.Object == owner {
		return next
	}
	for _, unit := range slices.Concat([]*load.Unit{q.unit.Holder}, q.unit.Beside) {
		objects, _ := unit.Content.Objects() // the walk has decoded them
		if i := slices.IndexFunc(objects, func(o manifest.Object) bool { return o.ID == found.Object }); i >= 0 {
			next.unit, next.object, next.index = unit, found.Object, i
			return next
		}
	}
	next.path, next.within = nil, nil
	return next
}

func (p *Places) search(ctx context.Context, opened *project.Project, questions []question) ([]recipe.Place, error) {
	type job struct {
		built   *project.Build
		asked   []int
		queries []trace.Query
	}
	found := make([]recipe.Place, len(questions))
	var jobs []*job
	byBuild, parsed := map[*project.Build]*job{}, map[*project.File]parsedFile{}
	for i, q := range questions {
		from, err := sourceOf(ctx, opened.Today, q)
		switch {
		case err != nil:
			return nil, err
		case from.finished != nil:
			found[i] = *from.finished
			continue
		case from.built != nil:
			if byBuild[from.built] == nil {
				byBuild[from.built] = &job{built: from.built}
				jobs = append(jobs, byBuild[from.built])
			}
			j := byBuild[from.built]
			j.asked, j.queries = append(j.asked, i), append(j.queries, trace.Query{Object: from.id, Path: q.path})
			continue
		case from.File == nil:
			found[i].Field = slices.Concat(q.unit.Content.Template, q.path) // its owner generated it
			continue
		case q.unit.Name != load.PlainUnit:
			p.Notes = append(p.Notes, q.unit.Name+": was judged by its output, which its source no longer gives; name it too, or render it")
		}
		file, ok := parsed[from.File]
		if !ok {
			if file, err = parse(from.File); err != nil {
				return nil, err
			}
			parsed[from.File], p.lines[from.File.Name] = file, linesOf(from.File.Data)
		}
		at, _ := manifest.Find(file.objects[from.Nth], q.path)
		found[i].Location = file.lineStarts[min(at.Line, len(file.lineStarts))-1].Shift(from.File.Name, at.Column)
	}
	return found, parallel.Each(len(jobs), opened.Workers.Size(), func(i int) error {
		traced, err := opened.Trace(ctx, jobs[i].built, jobs[i].queries)
		for j, place := range traced {
			found[jobs[i].asked[j]] = place
		}
		return err
	})
}

type parsedFile struct {
	objects    []*yaml.Node
	lineStarts []manifest.Point
}

func parse(file *project.File) (parsed parsedFile, err error) {
	_, parsed.objects, err = manifest.ReadNodes(file.Name, file.Data)
	_, parsed.lineStarts = manifest.ParserLines(textOf(file.Data))
	return parsed, err
}

// Excerpt returns the source line at a location, unless a Secret's value could be on it.
func (p *Places) Excerpt(at manifest.Location) string {
	if at.Line == 0 {
		return ""
	}
	if p.lines[at.File] == nil {
		content, _ := p.files.ReadFile(at.File) // the finding stands without an excerpt
		p.lines[at.File] = linesOf(content)
	}
	if lines := p.lines[at.File]; at.Line <= len(lines) && !secret.MayBeOn(lines[at.Line-1]) {
		return lines[at.Line-1]
	}
	return ""
}

func linesOf(content []byte) []string {
	return strings.Split(textOf(content), "\n")
}

func textOf(content []byte) string {
	text, _ := manifest.Text(content) // it was parsed before
	return string(text)
}
