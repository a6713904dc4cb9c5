package validate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

func keys(names ...string) manifest.Path { return manifest.Path(nil).Below(names...) }

func with(path manifest.Path, step manifest.Step) manifest.Path {
	return append(slices.Clip(path), step)
}

// valueAt returns nil where there is nothing.
func valueAt(node any, path manifest.Path) any {
	value, _ := manifest.Lookup(node, path)
	return value
}

// steps lists the ways into a map or a list, in order.
func steps(node any) (all []manifest.Step) {
	switch node := node.(type) {
	case []any:
		for i := range node {
			all = append(all, manifest.Index(i))
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			all = append(all, manifest.Key(key))
		}
	}
	return all
}

// replaced returns a tree with one value changed, or removed if that is nil. It shares the rest.
func replaced(node any, path manifest.Path, value any) any {
	if len(path) == 0 {
		return value
	}
	inner := replaced(valueAt(node, path[:1]), path[1:], value)
	if items, ok := node.([]any); ok && path[0].InList && path[0].Index < len(items) {
		items = slices.Clone(items)
		items[path[0].Index] = inner
		return items
	}
	fields := map[string]any{}
	if old, ok := node.(map[string]any); ok {
		fields = maps.Clone(old)
	}
	if fields[path[0].Key] = inner; inner == nil {
		delete(fields, path[0].Key)
	}
	return fields
}

func sharedSteps(a, b manifest.Path) (count int) {
	for count < min(len(a), len(b)) && a[count] == b[count] {
		count++
	}
	return count
}

func liesIn(inner, outer manifest.Path) bool { return sharedSteps(inner, outer) == len(outer) }

// resolve follows upstream's name for a field, such as spec.ports[0].name or
// data[a.b], as far as the object has it. It also returns the rest of the name.
func resolve(node any, name string) (path manifest.Path, rest string) {
	if name == "<nil>" || name == "[]" { // upstream's two spellings of the whole object
		return nil, ""
	}
	for rest = name; rest != ""; {
		rest = strings.TrimPrefix(rest, ".")
		taken, after := firstSteps(node, rest)
		if taken == nil {
			break
		}
		path, node, rest = append(path, taken...), valueAt(node, taken), after
	}
	return path, rest
}

func firstSteps(node any, name string) (taken manifest.Path, rest string) {
	if items, ok := node.([]any); ok {
		inside, rest, _ := strings.Cut(strings.TrimPrefix(name, "["), "]")
		if i, err := strconv.Atoi(inside); err == nil && i >= 0 && i < len(items) {
			return manifest.Path{manifest.Index(i)}, rest
		}
		if len(items) == 1 && !strings.HasPrefix(name, "[") { // some validation leaves out the index
			return manifest.Path{manifest.Index(0)}, name
		}
		return nil, name
	}
	fields, _ := node.(map[string]any)
	if key, rest, ok := cutKey(fields, name); ok {
		return keys(key), rest
	}
	// Upstream names a template's labels without their metadata.
	if metadata, _ := fields["metadata"].(map[string]any); metadata != nil {
		if key, rest, ok := cutKey(metadata, name); ok && (key == "labels" || key == "annotations") {
			return keys("metadata", key), rest
		}
	}
	return nil, name
}

// cutKey finds the longest key that a name starts with. Keys may hold dots and brackets.
func cutKey(fields map[string]any, name string) (key, rest string, ok bool) {
	inner, bracketed := strings.CutPrefix(name, "[")
	for end := len(inner); end >= 0; end-- {
		rest = inner[end:]
		if bracketed && !strings.HasPrefix(rest, "]") || !bracketed && rest != "" && rest[0] != '.' && rest[0] != '[' {
			continue
		}
		if _, ok := fields[inner[:end]]; ok {
			return inner[:end], strings.TrimPrefix(rest, "]"), true
		}
	}
	return "", name, false
}
