package inflate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// maxSingleValues is how many of a Secret's values are tried one by one.
const maxSingleValues = 64

// secretsOf lists what no report may show of a release: the texts that came out
// of Secrets, and what the templates computed from them, such as a hash.
func secretsOf(ctx context.Context, j job, out output) (copied []manifest.Copy) {
	var texts []string
	var keys []manifest.Path
	for _, l := range j.layers {
		if !l.Secret {
			continue
		}
		texts = append(texts, l.Text)
		own, _ := l.over(map[string]any{}) // it was merged before
		for key, value := range leaves(own) {
			// A switch or a small number is no secret, and is found everywhere.
			_, isText := value.(string)
			if text := spell(value); isText && text != "" || len(text) >= secret.MinEmbedded {
				texts, keys = append(texts, text), append(keys, key)
			}
		}
	}
	if len(keys) > 0 {
		texts = append(texts, computedFrom(ctx, j, fieldsOf(out), keys)...)
	}
	for _, text := range texts {
		copied = append(copied, manifest.Copy{Value: text})
	}
	return copied
}

// computedFrom renders with other values at the keys, and returns the texts that follow them.
func computedFrom(ctx context.Context, j job, fields map[madeField]string, keys []manifest.Path) []string {
	texts, sameShape := changedBy(ctx, j, fields, keys)
	if sameShape || len(keys) == 1 {
		return texts
	}
	// One value chose what is made, which hid what the others do there.
	for i := range min(len(keys), maxSingleValues) {
		more, _ := changedBy(ctx, j, fields, keys[i:i+1])
		texts = append(texts, more...)
	}
	return texts
}

// changedBy leaves out a line that differs only by a plain copy, which is found and hidden on its own.
func changedBy(ctx context.Context, j job, fields map[madeField]string, keys []manifest.Path) (texts []string, sameShape bool) {
	var swapped []string
	values := clone(j.values)
	for _, key := range keys {
		if value, found := manifest.Lookup(j.values, key); found && isScalar(value) {
			other := shifted(value)
			setAt(values, key, other)
			swapped = append(swapped, spell(value), spell(other))
		}
	}
	j.values, j.SkipSchema = values.(map[string]any), true
	out, err := j.render(ctx)
	if err != nil {
		return nil, false
	}
	copies := secret.NewValues(nil, swapped)
	bare := func(text string) string { return copies.Replace(text, func(string) string { return "\x00" }) }
	others, sameShape := fieldsOf(out), true
	for field, text := range fields {
		other, found := others[field]
		if sameShape = sameShape && found; !found || other == text {
			continue
		}
		if bare(text) == bare(other) {
			continue
		}
		unchanged := map[string]bool{}
		for line := range strings.Lines(bare(other)) {
			unchanged[strings.TrimSpace(line)] = true
		}
		for line := range strings.Lines(text) {
			switch line = strings.TrimSpace(line); {
			case unchanged[bare(line)]:
			case len(line) >= secret.MinEmbedded:
				texts = append(texts, line)
			default:
				texts = append(texts, text)
			}
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts), sameShape
}

// A madeField names a field without its object's name, which may follow a value too.
type madeField struct {
	template string
	nth      int
	path     string
}

// fieldsOf passes over Secrets, whose values are hidden anyway.
func fieldsOf(out output) map[madeField]string {
	fields, counts := map[madeField]string{}, map[string]int{}
	for _, m := range out.objects {
		if counts[m.template]++; m.inCRDs {
			continue
		}
		for path, value := range leaves(decode(m.Object)) {
			if top := path[0].Key; !m.IsSecret() || top != "data" && top != "stringData" {
				fields[madeField{m.template, counts[m.template], path.String()}] = spell(value)
			}
		}
	}
	return fields
}

// shifted gives another value of the same form, so that templates take the same way.
func shifted(value any) any {
	switch value := value.(type) {
	case float64:
		return value + 1
	case int64:
		return value + 1
	case string:
		other := strings.Map(nextOfItsKind, value)
		if other == value {
			return value + "a"
		}
		return other
	}
	return value
}

func nextOfItsKind(r rune) rune {
	for _, kind := range [][2]rune{{'a', 'z'}, {'A', 'Z'}, {'0', '9'}} {
		if first, last := kind[0], kind[1]; first <= r && r <= last {
			return first + (r-first+1)%(last-first+1)
		}
	}
	return r
}

func clone(value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := maps.Clone(value)
		for key, field := range fields {
			fields[key] = clone(field)
		}
		return fields
	case []any:
		items := slices.Clone(value)
		for i, item := range items {
			items[i] = clone(item)
		}
		return items
	}
	return value
}

// setAt replaces a value that is there.
func setAt(top any, path manifest.Path, value any) {
	last := path[len(path)-1]
	switch parent, _ := manifest.Lookup(top, path[:len(path)-1]); parent := parent.(type) {
	case map[string]any:
		parent[last.Key] = value
	case []any:
		parent[last.Index] = value
	}
}
