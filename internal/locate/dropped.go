package locate

import (
	"cmp"
	"path"
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/internal/source"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// droppingFile finds the edit by which an owner's objects go. It is empty if
// the place is the unit's nearest owner that still exists.
func droppingFile(today source.FS, unit *load.Unit) string {
	from := unit.DroppedFrom
	edited := editedFiles(today, from)
	if len(edited) > 1 {
		edited = slices.DeleteFunc(edited, func(name string) bool {
			file, _ := render.KustomizationIn(today, path.Dir(name))
			return file != name
		})
	}
	own, hasOwn := render.KustomizationIn(today, from.Source)
	switch wasRendered := len(from.Content.Builds) == 0 && from.Folder != ""; {
	case len(edited) == 1:
		return edited[0]
	case hasOwn && from.Source != "" && (wasRendered || len(edited) > 1 || unit.Holder == nil):
		return own
	case unit.Holder != nil:
		return ""
	}
	return cmp.Or(from.Source, config.File)
}

// editedFiles lists the sources of a deployed unit that still exist, and differ now.
func editedFiles(today source.FS, deployed *load.Unit) (names []string) {
	for _, built := range deployed.Content.Builds {
		for _, read := range built.Reads {
			if read.Ask != source.AskContent || built.Recipe.Revision != "" || source.Hold(today.Store, []source.Read{read}) {
				continue
			}
			if _, err := today.Stat(read.Name); err == nil {
				names = append(names, read.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// askSurvivor asks where the nearest owner of a deployed unit that still exists is defined.
func askSurvivor(answer int, unit *load.Unit) question {
	stays := unit.Owners[slices.IndexFunc(unit.Owners, func(o inventory.Owner) bool { return o.After.JSON != nil })]
	return question{answer: answer, unit: unit.Holder, object: stays.After.ID, index: unit.OwnerIndex, owners: len(unit.Holder.Owners)}
}
