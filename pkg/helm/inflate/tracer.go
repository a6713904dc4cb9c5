package inflate

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// The limits on the search, past which a field is placed at its release.
const (
	maxVariants   = 60 // renderings of one release
	maxCandidates = 6  // for one field
	maxSwitches   = 12
)

// A tracer finds the value that a field follows. It does not read templates: it
// changes one value, renders again, and sees whether the field changed with it.
type tracer struct {
	job
	base     output
	read     []readLayer       // the weakest first
	variants map[string][]made // by what was changed; nil if that does not render
}

// A field is a path in one of the base's objects.
type field struct {
	object int
	path   manifest.Path
}

// newTracer lets adjust, if set, change the job's layers.
func newTracer(ctx context.Context, root fs.FS, r release.Release, opts render.Options, adjust func([]layer)) (*tracer, error) {
	client := opts.NewClient(root)
	defer client.Close()
	r.SkipSchema = true
	j, err := prepare(ctx, sources{root, client}, r, opts)
	if err != nil {
		return nil, err
	}
	if adjust != nil {
		adjust(j.layers)
	}
	t := &tracer{variants: map[string][]made{}}
	for i, l := range slices.Concat(j.defaults, j.layers) {
		t.read = append(t.read, readLayer{l, l.own(), i < len(j.defaults)})
	}
	j, t.base, err = j.settle(ctx)
	t.job = j.sparing(t.base)
	return t, err
}

// An effect is what a variant did to a field.
type effect uint8

const (
	unchanged effect = iota
	changed          // to another value
	toggled          // it came or went, and its object stayed
	unknown          // the variant does not render, or lacks the object
)

func (t *tracer) effectOf(ctx context.Context, name string, variant job, f field) effect {
	objects, tried := t.variants[name]
	if !tried && len(t.variants) >= maxVariants {
		return unchanged
	} else if !tried {
		if out, err := variant.render(ctx); err == nil {
			objects = out.objects
		}
		t.variants[name] = objects
	}
	other, ok := counterpart(t.base.objects, f.object, objects)
	if !ok {
		return unknown
	}
	before, was := manifest.Lookup(decode(t.base.objects[f.object].Object), f.path)
	switch after, is := manifest.Lookup(decode(other.Object), f.path); {
	case was != is:
		return toggled
	case !reflect.DeepEqual(before, after):
		return changed
	}
	return unchanged
}

// postRendererOf returns the last post-renderer that wrote a field, as against changing something within it.
func (t *tracer) postRendererOf(ctx context.Context, f field) (release.PostRenderer, bool) {
	value, _ := manifest.Lookup(decode(t.base.objects[f.object].Object), f.path)
	for i, step := range slices.Backward(t.PostRenderers) {
		variant := t.job
		variant.PostRenderers = t.PostRenderers[:i]
		if got := t.effectOf(ctx, "post-renderers "+strconv.Itoa(i), variant, f); got == toggled || got == changed && manifest.IsScalar(value) {
			return step, true
		}
	}
	return release.PostRenderer{}, false
}

// valueOf returns the key of the value that a field follows, or nil.
func (t *tracer) valueOf(ctx context.Context, f field) (key manifest.Path) {
	object := decode(t.base.objects[f.object].Object)
	present := f.path
	value, found := manifest.Lookup(object, present)
	for ; !found; value, found = manifest.Lookup(object, present) {
		present = present[:len(present)-1]
	}
	if len(present) > 0 && manifest.IsScalar(value) {
		key = t.scalarSource(ctx, field{f.object, present}, value)
	} else if len(present) > 0 {
		key = t.blockSource(ctx, field{f.object, present}, value)
	}
	if key == nil && len(f.path) > 0 {
		return t.switchOf(ctx, f, manifest.IsScalar(value))
	}
	return key
}

func (t *tracer) scalarSource(ctx context.Context, f field, value any) manifest.Path {
	type candidate struct {
		key   manifest.Path
		score int
	}
	var candidates []candidate
	text := spell(value)
	_, isText := value.(string)
	for key, given := range leaves(t.base.values) {
		part := spell(given)
		if part != text && (!isText || len(part) < 2 || !strings.Contains(text, part)) {
			continue
		}
		c := candidate{key, 2 * sharedEnd(key, f.path)}
		if part == text {
			c.score += 8
		}
		if t.isGiven(key) {
			c.score += 3
		}
		candidates = append(candidates, c)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	for _, c := range candidates[:min(len(candidates), maxCandidates)] {
		// A chart may refuse any other value, and then the same name has to do.
		if got := t.effectOfChanging(ctx, c.key, f); got == changed || got != unchanged && sharedEnd(c.key, f.path) > 0 {
			return c.key
		}
	}
	return nil
}

// blockSource finds the map or list that a template copied into a field.
func (t *tracer) blockSource(ctx context.Context, f field, value any) manifest.Path {
	tried := 0
	for below, leaf := range leaves(value) {
		if tried++; tried > maxCandidates/2 {
			break
		}
		key := t.scalarSource(ctx, field{f.object, slices.Concat(f.path, below)}, leaf)
		if len(key) <= len(below) || sharedEnd(key, below) < len(below) {
			continue
		}
		key = key[:len(key)-len(below)]
		block, _ := manifest.Lookup(t.base.values, key)
		copied := 0
		for at, given := range leaves(block) {
			if got, ok := manifest.Lookup(value, at); ok && spell(got) == spell(given) {
				copied++
			} else {
				copied--
			}
		}
		if copied >= 0 {
			return key
		}
	}
	return nil
}

// switchOf finds a boolean of the user's that decides a field.
func (t *tracer) switchOf(ctx context.Context, f field, isScalar bool) manifest.Path {
	tried := 0
	for key, given := range leaves(t.values) {
		if _, isSwitch := given.(bool); !isSwitch {
			continue
		}
		if tried++; tried > maxSwitches {
			break
		}
		if got := t.effectOfChanging(ctx, key, f); got == toggled || got == changed && isScalar {
			return key
		}
	}
	return nil
}

func (t *tracer) isGiven(key manifest.Path) bool {
	from := t.layerOf(key)
	return from != nil && !from.isDefault
}

func (t *tracer) effectOfChanging(ctx context.Context, key manifest.Path, f field) effect {
	variant := t.job
	variant.values, _ = withOther(t.values, t.base.values, key).(map[string]any)
	return t.effectOf(ctx, fmt.Sprint([]manifest.Step(key)), variant, f)
}

// sharedEnd counts the last steps that two paths have in common. Any two indexes are alike.
func sharedEnd(a, b manifest.Path) (count int) {
	for count < min(len(a), len(b)) {
		if x, y := a[len(a)-1-count], b[len(b)-1-count]; x.InList != y.InList || x.Key != y.Key {
			break
		}
		count++
	}
	return count
}
