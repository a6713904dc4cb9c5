package report

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// nameHash is what Kustomize appends to a generated object's name (api/hasher/hasher.go, encode).
var nameHash = regexp.MustCompile(`-[2456789bcdfghkmt]{10}$`)

// withoutHash gives a generated ConfigMap or Secret its generator's name.
func withoutHash(id manifest.ID) manifest.ID {
	if id.IsSecret() || id.Group == "" && id.Kind == "ConfigMap" {
		id.Name = nameHash.ReplaceAllString(id.Name, "")
	}
	return id
}

type unitKey struct{ cluster, overlay string }

// renames holds, for each unit, the new names of generated objects by their old ones.
type renames map[unitKey]map[string]string

// pairGenerated makes one change of a generated object's removal and its successor's addition.
func pairGenerated(changes []Change) (paired []Change, renamed renames) {
	type key struct {
		diffKey
		alone int
	}
	renamed, place := renames{}, 0
	for _, same := range groupBy(changes, func(c Change) key {
		id := c.After.ID
		if c.Action == Removed {
			id = c.Before.ID
		}
		if place++; c.Action == Changed || withoutHash(id) == id {
			return key{alone: place}
		}
		return key{diffKey: diffKey{c.Cluster, c.Overlay, withoutHash(id)}}
	}) {
		if len(same) != 2 || same[0].Action == same[1].Action {
			paired = append(paired, same...)
			continue
		}
		pair, added := same[0], same[1]
		if pair.Action == Added {
			pair, added = added, pair
		}
		pair.Action, pair.After = Changed, added.After
		unit := unitKey{pair.Cluster, pair.Overlay}
		if renamed[unit] == nil {
			renamed[unit] = map[string]string{}
		}
		paired, renamed[unit][pair.Before.Name] = append(paired, pair), pair.After.Name
	}
	return paired, renamed
}

var (
	// Plain `version` is left out, since meshes route by it.
	versionField  = regexp.MustCompile(`/metadata/(labels/(app\.kubernetes\.io/version|helm\.sh/chart|chart)|annotations/controller-gen\.kubebuilder\.io/version)$`)
	checksumField = regexp.MustCompile(`(?i)/metadata/annotations/.*(checksum|hash)(e?s)?([^a-z]|$)`)
	checksum      = regexp.MustCompile(`^[0-9a-f]{32,}$`)
)

// A folder takes out of a change the edits that only follow from others.
type folder struct {
	renamed map[string]string
	keepAll bool

	folded []string // what was taken out
	fields []string // where the other edits are: paths, and the list items that have no name
}

// walk makes before agree with after wherever their difference is folded, and returns it.
func (f *folder) walk(before, after any, field string) any {
	switch old := before.(type) {
	case tree:
		if current, ok := after.(tree); ok {
			keys := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(current))
			slices.Sort(keys)
			for _, key := range slices.Compact(keys) {
				if value := f.walk(old[key], current[key], field+"/"+key); value != nil {
					old[key] = value
				}
			}
			return old
		}
	case []any:
		if current, ok := after.([]any); ok {
			f.walkList(old, current, field)
			return old
		}
	case string:
		if current, ok := after.(string); ok && old != current && !f.keepAll {
			if sort := f.sortOf(field, old, current); sort != "" {
				f.folded = append(f.folded, sort)
				return current
			}
		}
	}
	if !reflect.DeepEqual(before, after) {
		f.fields = append(f.fields, field)
	}
	return before
}

// walkList compares items of the same name, and others by their place.
func (f *folder) walkList(old, current []any, field string) {
	byName := map[string]any{}
	for _, item := range current {
		byName[textAt(item, "name")] = item
	}
	if len(old) != len(current) {
		f.fields = append(f.fields, field)
	}
	for i, item := range old {
		name := textAt(item, "name")
		switch named := byName[name]; {
		case name != "" && named != nil && (i >= len(current) || textAt(current[i], "name") != name):
			old[i] = f.walk(item, named, field+"/"+name)
		case i < len(current):
			edits := len(f.fields)
			old[i] = f.walk(item, current[i], field+"/"+nameHash.ReplaceAllString(name, ""))
			// Only its content tells one rule of a Role from another.
			if fields := at(item); name == "" && fields != nil && len(f.fields) > edits {
				content, _ := printYAML(fields) // the entry's lines meet any error
				f.fields = append(f.fields, content)
			}
		}
	}
}

func (f *folder) sortOf(field, old, current string) (sort string) {
	switch {
	case f.renamed[old] == current && current != "":
		sort = "a generated name"
	case versionField.MatchString(field):
		sort = "a version label"
	case checksumField.MatchString(field) && checksum.MatchString(old) && checksum.MatchString(current):
		sort = "a checksum"
	default:
		return ""
	}
	if strings.HasPrefix(field, "/spec/template/") {
		sort += " in the pod template"
	}
	return sort
}

// at returns the map at some keys, or nil.
func at(value any, keys ...string) tree {
	fields, _ := value.(tree)
	for _, key := range keys {
		fields, _ = fields[key].(tree)
	}
	return fields
}
