package tree

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// CheckRepeatable refuses an overlay of which two builds differ, since no tree
// could ever be in step with it. It names fields, and never their values.
func CheckRepeatable(overlay string, first, second []manifest.Object) error {
	again := make(map[manifest.ID][]byte, len(second))
	for _, object := range second {
		again[object.ID] = object.JSON
	}
	var list strings.Builder
	for _, object := range first {
		other, found := again[object.ID]
		delete(again, object.ID)
		if !found {
			fmt.Fprintf(&list, "\n  %s: its name, or whether it exists", object.ID)
		} else if !bytes.Equal(object.JSON, other) {
			fmt.Fprintf(&list, "\n  %s: %s", object.ID, firstDifference(object.JSON, other))
		}
	}
	if list.Len() == 0 {
		for _, id := range slices.SortedFunc(maps.Keys(again), manifest.ID.Compare) {
			fmt.Fprintf(&list, "\n  %s: whether it exists", id)
		}
	}
	if list.Len() == 0 {
		return nil
	}
	return fmt.Errorf("%s: two builds of the same sources differ, so its rendered files could never be up to date:%s\n"+
		"A Helm chart does that when a template calls randAlphaNum, uuidv4, genCA, now or the like. "+
		"Fix the value in the chart's values or with a patch, or leave the object out, as `skipTests: true` does a chart's tests", overlay, list.String())
}

// firstDifference gives the deepest field that two unequal values both have, on the way to where they first differ.
func firstDifference(a, b json.RawMessage) manifest.Path {
	var mapA, mapB map[string]json.RawMessage
	if json.Unmarshal(a, &mapA) == nil && json.Unmarshal(b, &mapB) == nil {
		for _, key := range slices.Sorted(maps.Keys(mapA)) {
			if other, ok := mapB[key]; ok && !bytes.Equal(mapA[key], other) {
				return append(manifest.Path{manifest.Key(key)}, firstDifference(mapA[key], other)...)
			}
		}
	}
	var listA, listB []json.RawMessage
	if json.Unmarshal(a, &listA) == nil && json.Unmarshal(b, &listB) == nil {
		for i := range min(len(listA), len(listB)) {
			if !bytes.Equal(listA[i], listB[i]) {
				return append(manifest.Path{manifest.Index(i)}, firstDifference(listA[i], listB[i])...)
			}
		}
	}
	return nil
}
