package validate

import (
	"maps"
	"slices"
)

// applied merges a manifest into the live object, as either kind of apply does:
// what the old manifest wrote and the new one lacks goes, and what the server filled in stays.
func applied(live, before, after any, key string) any {
	if items, isList := after.([]any); isList && (key == "containers" || key == "initContainers") {
		// The only lists whose items get a default that depends on a field which may change: the pull policy.
		merged := make([]any, len(items))
		for i, item := range items {
			merged[i] = applied(namesake(live, item), namesake(before, item), item, "")
		}
		return merged
	}
	written, isMap := after.(map[string]any)
	kept, wasMap := live.(map[string]any)
	if !isMap || !wasMap {
		return after
	}
	merged := maps.Clone(kept)
	owned, _ := before.(map[string]any)
	for key, value := range owned {
		switch {
		case value == nil || written[key] != nil:
		case key == "metadata" || key == "labels": // the server keeps a Job's generated labels there
			merged[key] = applied(kept[key], value, map[string]any{}, key)
		default:
			delete(merged, key)
		}
	}
	for key, value := range written {
		if value != nil {
			merged[key] = applied(kept[key], owned[key], value, key)
		}
	}
	return merged
}

func namesake(list, item any) any {
	items, _ := list.([]any)
	name, _ := valueAt(item, keys("name")).(string)
	if i := slices.IndexFunc(items, func(other any) bool { return valueAt(other, keys("name")) == name }); i >= 0 {
		return items[i]
	}
	return nil
}

// keepKnown takes back the edits that may be none, since a variable, a
// placeholder or ciphertext hides one of the two values. It names the variables.
func keepKnown(before, after any, was, is unknowns) (known any, variables []string) {
	old, _ := before.(string)
	now, _ := after.(string)
	oldNames, names := was.variables(before), is.variables(after)
	switch {
	case old != "" && old == now:
		return after, nil
	case was.isPlaceholder(before) && after != nil, is.isPlaceholder(after) && before != nil:
		return before, nil
	case !slices.Equal(oldNames, names),
		// Two texts that hold the same variables still differ by what surrounds them.
		len(names) > 0 && slices.Equal(variable().Split(old, -1), variable().Split(now, -1)):
		return before, slices.Concat(oldNames, names)
	}
	keep := func(old, now any) any {
		kept, found := keepKnown(old, now, was, is)
		variables = append(variables, found...)
		return kept
	}
	switch now := after.(type) {
	case []any:
		if old, _ := before.([]any); len(old) == len(now) {
			items := make([]any, len(now))
			for i := range items {
				items[i] = keep(old[i], now[i])
			}
			return items, variables
		}
	case map[string]any:
		if old, ok := before.(map[string]any); ok {
			fields := maps.Clone(old)
			maps.Copy(fields, now)
			for key := range fields {
				fields[key] = keep(old[key], now[key])
			}
			return fields, variables
		}
	}
	return after, nil
}
