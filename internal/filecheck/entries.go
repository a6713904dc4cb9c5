package filecheck

import (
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

// An entry is a target in one unit, with the place where it is written.
type entry struct {
	render.Target
	by      use
	at      manifest.Location // zero if the unit's owner wrote the entry
	inOwner manifest.Path
}

// entries lists the targets of the run's builds that pass a test.
func (in input) entries(wanted func(render.Target) bool) (all []entry) {
	parsed := map[string]parsedKustomization{}
	in.eachNamedBuild(func(by use, built *project.Build) {
		for _, target := range built.Targets {
			if !wanted(target) {
				continue
			}
			if _, ok := parsed[target.File]; !ok {
				parsed[target.File] = parseKustomization(in.project.Today.Files, target.File)
			}
			if e, ok := place(target, by, built.Recipe, parsed[target.File]); ok {
				all = append(all, e)
			}
		}
	})
	return all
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
func place(target render.Target, by use, how recipe.Recipe, written parsedKustomization) (entry, bool) {
	e := entry{Target: target, by: by}
	key, index := target.Path[0].Key, target.Path[1].Index
	if index < written.entries[key] {
		node, _ := manifest.Find(written.node, target.Path)
		e.at = manifest.Location{File: target.File, Line: node.Line, Column: node.Column}
		return e, true
	}
	appends := func(edit recipe.Edit) bool { return edit.Key == key && edit.Mode == recipe.Append }
	i := slices.IndexFunc(how.Edits, appends)
	undotted := strings.ReplaceAll(target.Name, ".", "")
	if i < 0 || key != "patches" || by.unit.Holder == nil || undotted == "" || regexp.QuoteMeta(undotted) != undotted {
		return e, false
	}
	e.inOwner = append(slices.Clone(how.Edits[i].Field), manifest.Index(index-written.entries[key]))
	return e, true
}

// findingOf starts a finding at the entry. It still needs a message.
func (e entry) findingOf(r check.Rule) Finding {
	f := findingAt(r, e.by, e.at)
	if f.Path = e.Path; e.inOwner != nil {
		unit := e.by.unit
		owner := unit.Owners[0]
		f.Overlay, f.Object, f.APIVersion, f.Index, f.Path = unit.Holder.Name, owner.Object.ID, owner.Object.APIVersion, unit.OwnerIndex, e.inOwner
		f.Unit = unit.Holder
	}
	return f
}
