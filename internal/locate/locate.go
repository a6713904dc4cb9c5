// Package locate gives each finding the place in the sources that one would edit.
package locate

import (
	"context"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/parallel"
	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
	"github.com/ensemblectl/ensemblectl/pkg/trace"
)

// A Query is a finding, and the unit that its object is in.
type Query struct {
	check.Finding
	Unit *load.Unit
}

// Places are the answers to some queries.
type Places struct {
	Locations []manifest.Location // one for each query
	Notes     []string

	files source.FS
	lines map[string][]string // by file
}

// Find locates findings. With none, it does nothing.
func Find(ctx context.Context, p *project.Project, queries []Query) (Places, error) {
	places := Places{Locations: make([]manifest.Location, len(queries)), files: p.Today.Files, lines: map[string][]string{}}
	var builds []*project.Build
	toTrace, parsed := map[*project.Build][]int{}, map[*project.File]parsedFile{}
	for i, q := range queries {
		if q.Removed {
			places.Locations[i] = placeOfRemoval(p.Today.Files, q)
			continue
		}
		built, origin, err := sourceOf(ctx, p.Today, q)
		switch {
		case err != nil:
			return Places{}, err
		case built != nil:
			if toTrace[built] == nil {
				builds = append(builds, built)
			}
			toTrace[built] = append(toTrace[built], i)
			continue
		case q.Unit.Name != load.PlainUnit:
			places.Notes = append(places.Notes, q.Unit.Name+": was judged by its output, which its source no longer gives; name it too, or render it")
		}
		file, ok := parsed[origin.File]
		if !ok {
			if file, err = parse(origin.File); err != nil {
				return Places{}, err
			}
			parsed[origin.File], places.lines[origin.File.Name] = file, linesOf(origin.File.Data)
		}
		at, _ := manifest.Find(file.objects[origin.Nth], q.Path)
		places.Locations[i] = file.lineStarts[min(at.Line, len(file.lineStarts))-1].Shift(origin.File.Name, at.Column)
	}
	return places, parallel.Each(len(builds), p.Workers.Size(), func(i int) error {
		asked := toTrace[builds[i]]
		fields := make([]trace.Query, len(asked))
		for j, place := range asked {
			fields[j] = trace.Query{Object: queries[place].Object, Path: queries[place].Path}
		}
		locations, err := p.Trace(ctx, builds[i], fields)
		for j, location := range locations {
			places.Locations[asked[j]] = location
		}
		return err
	})
}

// placeOfRemoval is the kustomization that no longer has an object, or else the file that would go.
func placeOfRemoval(today source.FS, q Query) manifest.Location {
	if file, ok := render.KustomizationIn(today, q.Overlay); ok {
		return manifest.Location{File: file}
	}
	if built := q.Unit.Content.Build; built != nil {
		return manifest.Location{File: built.FilesRead()[0]}
	}
	return manifest.Location{File: source.Join(q.Unit.Folder, tree.FileName(q.Object))}
}

// sourceOf returns the build that gives a finding's object, or else the object's
// place in the file that it was read from. A sibling that was judged by its
// output is built, if its source still gives that file.
func sourceOf(ctx context.Context, today *project.Revision, q Query) (*project.Build, project.Origin, error) {
	content := q.Unit.Content
	if content.Build != nil {
		return content.Build, project.Origin{}, nil
	}
	all, err := content.Load()
	if err != nil {
		return nil, project.Origin{}, err
	}
	origin := all.Origins[q.Index]
	if q.Unit.Name == load.PlainUnit {
		return nil, origin, nil
	}
	givesFile := func(file tree.File) bool {
		return source.Join(q.Unit.Folder, file.Name) == origin.File.Name && slices.Contains(content.Files, file)
	}
	if built, err := today.Build(ctx, q.Unit.Name); err == nil && slices.ContainsFunc(built.Content.Files, givesFile) {
		return built, origin, nil
	}
	return nil, origin, nil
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
func (p Places) Excerpt(at manifest.Location) string {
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
