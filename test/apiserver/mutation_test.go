//go:build integration

package apiserver

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/test/internal/harness"
)

// otherValues are wrong for most fields, and right for some.
var otherValues = []any{
	nil, true, false, 0, 1, -1, 7, 1.5, 644, 70000, 1 << 40,
	"", " a", "a", "Ab", "a_b", "a.b", "a/b", "../a", "/a", "1a", "80", "1GB", "2Gi", "150%", "None", "Never", "Always", "*",
	"192.0.2.9/24", strings.Repeat("a", 55), strings.Repeat("a", 70),
	[]any{}, []any{"a"}, tree{}, tree{"a": "b"},
}

// mutate makes one mistake of the kind that people make, and says which. The kind and the namespace stay.
func mutate(t *testing.T, random *rand.Rand, object manifest.Object) (manifest.Object, string) {
	t.Helper()
	for {
		var root tree
		harness.Must(t, json.Unmarshal(object.JSON, &root))
		edits := editsOf(random, root, nil, "")
		description := edits[random.IntN(len(edits))]()
		read, err := manifest.Read("mutation", toJSON(t, root))
		if err == nil && read[0].APIVersion == object.APIVersion && read[0].Kind == object.Kind && read[0].Namespace == object.Namespace {
			return read[0], object.Kind + description
		}
	}
}

func editsOf(random *rand.Rand, fields, parent tree, at string) (edits []func() string) {
	other := func() any { return otherValues[random.IntN(len(otherValues))] }
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		value, here := fields[key], at+"."+key
		replace := func() string { fields[key] = other(); return fmt.Sprintf("%s = %#v", here, fields[key]) }
		edits = append(edits, replace, func() string {
			delete(fields, key)
			switch choice := random.IntN(6); {
			case choice == 0:
				fields[key[:len(key)-1]] = value
				return here + " misspelt"
			case choice == 1 && parent != nil && parent[key] == nil:
				parent[key] = value
				return here + " moved up"
			}
			return here + " removed"
		})
		switch value := value.(type) {
		case tree:
			edits = append(edits, editsOf(random, value, fields, here)...)
		case []any:
			edits = append(edits, func() string { fields[key] = append(value, value[0]); return here + " has its first item twice" })
			for i, item := range value {
				if inner, ok := item.(tree); ok {
					edits = append(edits, editsOf(random, inner, fields, fmt.Sprintf("%s[%d]", here, i))...)
				} else {
					edits = append(edits, func() string { value[i] = other(); return fmt.Sprintf("%s[%d] = %#v", here, i, value[i]) })
				}
			}
		default:
			edits = append(edits, replace, replace) // most mistakes are in a value
		}
	}
	return edits
}
