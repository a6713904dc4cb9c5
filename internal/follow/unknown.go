package follow

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/internal/load"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

var variable = lazyregexp.New(`\$\{[^}]*\}+`)

// mayRemain finds the deployed objects that seem gone from a unit, but may be a
// new one under another spelling, since one of the two names holds a variable.
// hidden gives the values of those that are known, but must not be shown.
func mayRemain(was, now *load.Unit, hidden map[string]string) map[manifest.ID]bool {
	before, after, found := idsOf(was), idsOf(now), map[manifest.ID]bool{}
	var gone, added []manifest.ID
	for id := range before {
		if !after[id] {
			gone = append(gone, id)
		}
	}
	for id := range after {
		if !before[id] {
			added = append(added, id)
		}
	}
	reveal := replacerOf(hidden)
	for _, id := range gone {
		if matches := spellings(id, reveal); matches != nil && slices.ContainsFunc(added, matches) {
			found[id] = true
		}
	}
	for _, id := range added {
		if matches := spellings(id, reveal); matches != nil {
			for _, old := range gone {
				if matches(old) {
					found[old] = true
				}
			}
		}
	}
	return found
}

// spellings matches what an ID may become. It returns nil if the ID holds no variable.
func spellings(id manifest.ID, reveal *strings.Replacer) func(manifest.ID) bool {
	if !variable().MatchString(id.String()) {
		return nil
	}
	literals := variable().Split(reveal.Replace(id.String()), -1)
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	pattern, err := regexp.Compile("^" + strings.Join(literals, ".*") + "$")
	return func(other manifest.ID) bool {
		return err == nil && other.Group == id.Group && pattern.MatchString(reveal.Replace(other.String()))
	}
}
