package follow

import (
	"maps"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// hiddenIn gives the texts from Secrets that the variables in a unit's charts stand for.
func hiddenIn(u *load.Unit) map[string]string {
	texts := map[string]string{}
	if u != nil {
		for _, built := range u.Content.Builds {
			maps.Copy(texts, built.Chart.Hidden)
		}
	}
	return texts
}

// withTodaysVariables renames the variables of a deployed chart, so that one name stands
// for one text on both sides of the change. One whose text is gone ends in _old.
// It also returns what the variables of both sides stand for.
func withTodaysVariables(was load.Unit, now *load.Unit) (load.Unit, map[string]string) {
	before, texts := hiddenIn(&was), hiddenIn(now)
	if len(texts) == 0 {
		return was, before
	}
	byText, renamed := map[string]string{}, map[string]string{}
	for name, text := range texts {
		byText[text] = name
	}
	for _, old := range slices.Sorted(maps.Keys(before)) {
		name, kept := byText[before[old]]
		if !kept {
			for name = old; texts[name] != ""; {
				name = strings.TrimSuffix(name, "}") + "_old}"
			}
		}
		if texts[name] = before[old]; name != old {
			renamed[old] = name
		}
	}
	if len(renamed) == 0 {
		return was, texts
	}
	rename := replacerOf(renamed)
	objects, _ := was.Content.Objects() // the walk has decoded them
	objects = slices.Clone(objects)
	for i, object := range objects {
		objects[i].ID, objects[i].JSON = replaceIn(object.ID, rename), []byte(rename.Replace(string(object.JSON)))
		objects[i].YAML = []byte(rename.Replace(string(object.YAML)))
	}
	was.Content, _ = was.Content.Replaced(objects)
	was.ChartParts, was.Guessed = replaceInKeys(was.ChartParts, rename), replaceInKeys(was.Guessed, rename)
	return was, texts
}

func replacerOf(pairs map[string]string) *strings.Replacer {
	var list []string
	for from, to := range pairs {
		list = append(list, from, to)
	}
	return strings.NewReplacer(list...)
}

func replaceIn(id manifest.ID, r *strings.Replacer) manifest.ID {
	id.Namespace, id.Name = r.Replace(id.Namespace), r.Replace(id.Name)
	return id
}

func replaceInKeys[V any](all map[manifest.ID]V, r *strings.Replacer) map[manifest.ID]V {
	replaced := make(map[manifest.ID]V, len(all))
	for id, value := range all {
		replaced[replaceIn(id, r)] = value
	}
	return replaced
}
