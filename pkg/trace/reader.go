package trace

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A reader answers queries from the marked build, and checks each answer
// against the plain one.
type reader struct {
	*marker
	plain, marked *output
}

// A field is one value, as each of the two builds has it.
type field struct {
	plain, marked any
	key           string
	writer        *site // named by the field's marker
	copier        *site // the last step that copied or replaced a value around it
}

// locate returns the site that wrote a field, else the object's, else nil.
func (r reader) locate(query Query) *site {
	plain, marked := r.plain.object(query.Object), r.marked.counterpart(query.Object)
	if plain == nil || marked == nil {
		return nil
	}
	object := cmp.Or(
		r.named(marked[selfKey]),
		r.named(under(marked, "metadata", selfKey)),
		r.named(under(marked, "metadata", "annotations", selfKey)),
	)
	if object == nil && len(r.unseen) == 1 && !r.cautious {
		object = r.unseen[0]
	}

	var parent field
	at := field{plain: plain, marked: marked, writer: object}
	depth := 0
	for _, step := range query.Path {
		if _, present := step.Into(at.plain); !present {
			break
		}
		next, agree := r.descend(parent, at, step, depth)
		if !agree {
			return object
		}
		parent, at = at, next
		depth++
	}
	if depth == 0 {
		return object
	}
	return cmp.Or(r.writerOf(at), r.unmarkedWriter(at, marked), object)
}

// descend takes one step in both builds. It fails where they differ in shape.
func (r reader) descend(parent, at field, step manifest.Step, depth int) (next field, agree bool) {
	next = field{key: step.Key, copier: at.copier}
	next.plain, _ = step.Into(at.plain)
	if next.marked, agree = step.Into(at.marked); !agree {
		return next, false
	}
	if depth > 0 && at.writer.after(at.copier) && at.writer.value == nil {
		next.copier = at.writer
	}
	if !step.InList {
		next.writer = r.named(under(at.marked, step.Key+fieldSuffix))
		return next, true
	}
	plainItems, _ := at.plain.([]any)
	markedItems, _ := at.marked.([]any)
	if manifest.IsScalar(next.plain) {
		next.writer = r.itemWriter(parent, at, plainItems, step.Index)
	} else {
		next.writer = r.named(under(next.marked, selfKey))
	}
	return next, len(plainItems) == len(markedItems)
}

// named returns the site that a marker names, or nil for any other value.
func (r reader) named(value any) *site {
	marker, _ := value.(string)
	if decoded, err := base64.StdEncoding.DecodeString(marker); err == nil {
		marker = string(decoded) // from a Secret's generator
	}
	number, ok := strings.CutPrefix(marker, markerPrefix)
	if order, err := strconv.Atoi(number); ok && err == nil && order >= 0 && order < len(r.sites) {
		return r.sites[order]
	}
	return nil
}

// writerOf returns the last marked writer of a field, if the plain build bears it out.
func (r reader) writerOf(f field) *site {
	writer := f.writer
	if f.copier.after(writer) {
		writer = f.copier
	}
	if entry := r.valueMarker(f); entry.after(writer) {
		// An image entry writes a part of the value.
		if strings.Contains(scalarText(f.plain), entry.value.Value) {
			return entry
		}
		return nil
	}
	switch {
	case writer == nil:
		return nil
	case writer.value == nil:
		// There is no value to check, so nothing unseen may come after it.
		if len(r.unseen) > 0 && r.unseen[len(r.unseen)-1].after(writer) {
			return nil
		}
	case !manifest.IsScalar(f.plain):
		if _, isList := f.plain.([]any); writer.value.Kind == yaml.ScalarNode || isList == isMap(writer.value) {
			return nil
		}
	case !spells(writer.value, f.plain) && !r.derives(writer.value, f):
		return nil
	}
	return writer
}

// valueMarker returns the replicas or images entry whose marker a value holds.
func (r reader) valueMarker(f field) *site {
	marked := scalarText(f.marked)
	if marked == scalarText(f.plain) {
		return nil
	}
	_, marker := cutLast(marked, ":")
	if count, err := strconv.Atoi(marked); err == nil {
		marker = markerPrefix + strconv.Itoa(count-firstCountMarker)
	}
	if entry := r.named(marker); entry != nil && entry.value != nil {
		return entry
	}
	return nil
}

// derives reports whether a string is the source's, after the last steps of a
// build: an object's name with its prefixes, suffixes and hash, or text with
// its vars filled in.
func (r reader) derives(value *yaml.Node, f field) bool {
	plain, isText := f.plain.(string)
	if !isText || value.Kind != yaml.ScalarNode || value.Value == "" {
		return false
	}
	if before, _, found := strings.Cut(value.Value, "$("); found && r.hasVars {
		return strings.HasPrefix(plain, before) && len(r.unseen) == 0 && !r.cautious
	}
	marked := scalarText(f.marked)
	return r.marked.names[marked] && unhashed(marked) == unhashed(plain) && strings.Contains(plain, value.Value) &&
		f.key != "namespace" && f.key != "image" && !r.cautious
}

// unmarkedWriter explains a field that no marker accounts for, where only one
// step can have written it.
func (r reader) unmarkedWriter(f field, object map[string]any) *site {
	if f.key == "namespace" {
		// Such as a role binding's subjects, which follow their namespace.
		if namespace := r.named(under(object, "metadata", "namespace"+fieldSuffix)); namespace != nil &&
			namespace.value != nil && spells(namespace.value, f.plain) {
			return namespace
		}
		return nil
	}
	// Kustomize's own unmarked steps write only strings, and the maps around them.
	_, isNumber := f.plain.(json.Number)
	_, isSwitch := f.plain.(bool)
	if (isNumber || isSwitch) && object[selfKey] != nil && len(r.unseen) == 1 && r.unseen[0].after(f.writer) &&
		!r.cautious && !r.hasVars && f.key != "" {
		return r.unseen[0]
	}
	return nil
}

func scalarText(value any) string {
	if number, ok := value.(json.Number); ok {
		return number.String()
	}
	text, _ := value.(string)
	return text
}

// spells reports whether a node is the source text of a built scalar.
func spells(node *yaml.Node, value any) bool {
	if node.Kind != yaml.ScalarNode || !manifest.IsScalar(value) {
		return false
	}
	if text, isText := value.(string); isText {
		// Kustomize trims an inline patch, and with it a block that ends the patch.
		return text == node.Value || node.Style == yaml.LiteralStyle && text == strings.TrimRight(node.Value, "\n")
	}
	written, err := manifest.ToJSON(node)
	built, _ := json.Marshal(value) // a decoded scalar always encodes
	return err == nil && bytes.Equal(written, built)
}
