package filecheck

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/internal/project"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/kustomization"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

var unusedPatch = check.Rule{
	ID: "unused-patch", Level: check.Warning,
	Title:       "A patch, image or replacement matches nothing",
	Description: "Kustomize skips the entry in silence, in every overlay that uses it, so what it sets is never deployed.",
	Help:        "correct what it names, or remove it",
}

// A miss is a target that matched nothing in one unit.
type miss struct {
	render.Target
	by      use
	at      manifest.Location // zero if the unit's owner wrote the entry
	inOwner manifest.Path
}

func findUnused(ctx context.Context, in input) (Result, error) {
	known := evidence{}
	known.add(in.project.Builds()...)
	parsed := map[string]parsedKustomization{}
	var misses []miss
	in.eachNamedBuild(func(by use, built *project.Build) {
		for _, target := range built.Targets {
			if target.Matched {
				continue
			}
			if _, ok := parsed[target.File]; !ok {
				parsed[target.File] = parseKustomization(in.project.Today.Files, target.File)
			}
			if m, ok := place(target, by, built.Recipe, parsed[target.File]); ok {
				misses = append(misses, m)
			}
		}
	})
	misses, notes, err := missedEverywhere(ctx, in, known, misses)
	result := Result{Notes: notes}
	for _, m := range misses {
		result.Findings = append(result.Findings, m.finding())
	}
	return result, err
}

// A parsedKustomization is one as the user wrote it, without what a controller adds.
type parsedKustomization struct {
	node    *yaml.Node
	entries map[string]int // by key
}

func parseKustomization(files source.FS, name string) parsedKustomization {
	data, _ := files.ReadFile(name) // one that only a controller writes has no entries
	documents, _ := manifest.Documents(name, data)
	if len(documents) == 0 {
		return parsedKustomization{}
	}
	parsed, spec := parsedKustomization{documents[0], map[string]int{}}, kustomization.Read(data)
	for _, field := range kustomization.Fields {
		parsed.entries[field.Key] = len(field.Entries(spec))
	}
	return parsed
}

// place finds who wrote a target. Of an owner's entries it keeps only the patches
// that name one object: the others are defaults, for whatever may be there.
func place(target render.Target, by use, how recipe.Recipe, written parsedKustomization) (miss, bool) {
	m := miss{Target: target, by: by}
	key, index := target.Path[0].Key, target.Path[1].Index
	if index < written.entries[key] {
		node, _ := manifest.Find(written.node, target.Path)
		m.at = manifest.Location{File: target.File, Line: node.Line, Column: node.Column}
		return m, true
	}
	appends := func(edit recipe.Edit) bool { return edit.Key == key && edit.Mode == recipe.Append }
	i := slices.IndexFunc(how.Edits, appends)
	undotted := strings.ReplaceAll(target.Name, ".", "")
	if i < 0 || key != "patches" || by.unit.Holder == nil || undotted == "" || regexp.QuoteMeta(undotted) != undotted {
		return m, false
	}
	m.inOwner = append(slices.Clone(how.Edits[i].Field), manifest.Index(index-written.entries[key]))
	return m, true
}

func (m miss) finding() Finding {
	f := findingAt(unusedPatch, m.by, m.at)
	if f.Path = m.Path; m.inOwner != nil {
		unit := m.by.unit
		owner := unit.Owners[0]
		f.Overlay, f.Object, f.APIVersion, f.Index, f.Path = unit.Holder.Name, owner.Object.ID, owner.Object.APIVersion, unit.OwnerIndex, m.inOwner
		f.Unit = unit.Holder
	}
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
