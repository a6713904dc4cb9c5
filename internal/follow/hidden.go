package follow

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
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

// naming finds the fields of an object's JSON that name it or another, and hold a variable.
var naming = lazyregexp.New(`("(?:name|namespace|(?:claim|secret|service|serviceAccount|storageClass|volume)Name)":")([^"\\]*\$\{[^"\\]*)"`)

// showPublicNames puts back the names that a chart took from a Secret, if some object on either side of the change
// has them openly. Otherwise no rule would know that a Namespace holds the chart's claim, or that an object has only moved.
func showPublicNames(today, deployed []*unit) {
	all, public := slices.Concat(today, deployed), map[string]bool{}
	if !slices.ContainsFunc(all, func(u *unit) bool { return len(hiddenIn(&u.Unit)) > 0 }) {
		return
	}
	for _, u := range all {
		for id := range idsOf(&u.Unit) {
			public[id.Name] = true
		}
	}
	for _, u := range all {
		hidden := hiddenIn(&u.Unit)
		if len(hidden) == 0 {
			continue
		}
		reveal := replacerOf(hidden)
		show := func(name string) string {
			if text := reveal.Replace(name); public[text] {
				return text
			}
			return name
		}
		u.Unit = respelled(u.Unit, show, func(object manifest.Object) []byte {
			return naming().ReplaceAllFunc(object.JSON, func(field []byte) []byte {
				parts := naming().FindSubmatch(field)
				quoted, _ := json.Marshal(show(string(parts[2]))) // a text encodes
				return slices.Concat(parts[1], quoted[1:])
			})
		})
	}
}

// withTodaysVariables spells a deployed chart as today's, so that a field differs only if its text does.
// A variable whose text is gone ends in _old. It also returns what the variables of both sides stand for.
func withTodaysVariables(was load.Unit, now *load.Unit) (load.Unit, map[string]string) {
	before, texts := hiddenIn(&was), hiddenIn(now)
	if len(before)+len(texts) == 0 {
		return was, nil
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
		texts[name], renamed[old] = before[old], name
	}
	rename, reveal, successors := replacerOf(renamed), replacerOf(texts), map[manifest.ID]manifest.Object{}
	if now != nil {
		objects, _ := now.Content.Objects() // the walk has decoded them
		for _, object := range objects {
			successors[object.ID] = object
		}
	}
	was = respelled(was, rename.Replace, func(object manifest.Object) []byte {
		object.JSON = []byte(rename.Replace(string(object.JSON)))
		if next, stays := successors[object.ID]; stays && !bytes.Equal(object.JSON, next.JSON) {
			old, _ := object.Decode() // as above
			fields, _ := next.Decode()
			object.JSON, _ = json.Marshal(spelledAs(old, fields, reveal))
		}
		return object.JSON
	})
	was.Hidden = map[string]bool{}
	for name := range texts {
		was.Hidden[name] = true
	}
	return was, texts
}

// spelledAs gives a value another's spelling wherever the two stand for the same text.
func spelledAs(value, other any, reveal *strings.Replacer) any {
	switch value := value.(type) {
	case map[string]any:
		others, _ := other.(map[string]any)
		for key, inner := range value {
			value[key] = spelledAs(inner, others[key], reveal)
		}
	case []any:
		for i, item := range value {
			inner, _ := manifest.Index(i).Into(other)
			value[i] = spelledAs(item, inner, reveal)
		}
	case string, json.Number:
		own, theirs := fmt.Sprint(value), fmt.Sprint(other)
		if other != nil && own != theirs && reveal.Replace(own) == reveal.Replace(theirs) {
			return other
		}
	}
	return value
}

// respelled gives a unit's objects other names and content. edit gets each with its new identity.
func respelled(u load.Unit, rename func(string) string, edit func(manifest.Object) []byte) load.Unit {
	objects, _ := u.Content.Objects() // the walk has decoded them
	objects = slices.Clone(objects)
	for i, object := range objects {
		object.ID = renamedID(object.ID, rename)
		if edited := edit(object); !bytes.Equal(edited, object.JSON) {
			object.JSON, object.YAML = edited, append(slices.Clip(edited), '\n') // as a chart's objects have it
		}
		objects[i] = object
	}
	u.Content, _ = u.Content.Replaced(objects)
	u.ChartParts, u.Guessed = withRenamedKeys(u.ChartParts, rename), withRenamedKeys(u.Guessed, rename)
	return u
}

func replacerOf(pairs map[string]string) *strings.Replacer {
	var list []string
	for from, to := range pairs {
		list = append(list, from, to)
	}
	return strings.NewReplacer(list...)
}

func renamedID(id manifest.ID, rename func(string) string) manifest.ID {
	id.Namespace, id.Name = rename(id.Namespace), rename(id.Name)
	return id
}

func withRenamedKeys[V any](all map[manifest.ID]V, rename func(string) string) map[manifest.ID]V {
	renamed := make(map[manifest.ID]V, len(all))
	for id, value := range all {
		renamed[renamedID(id, rename)] = value
	}
	return renamed
}
