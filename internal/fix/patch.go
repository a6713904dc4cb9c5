package fix

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// appendStep is the JSON Pointer step past a list's last item.
var appendStep = manifest.Key("-")

// An operation is one step of a JSON patch, as Kustomize reads it.
type operation struct {
	Op    string          `json:"op"`
	From  string          `json:"from,omitempty"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

var escapePointer = strings.NewReplacer("~", "~0", "/", "~1")

func pointer(path manifest.Path) string {
	var out strings.Builder
	for _, step := range path {
		if step.InList {
			out.WriteString("/" + strconv.Itoa(step.Index))
		} else {
			out.WriteString("/" + escapePointer.Replace(step.Key))
		}
	}
	return out.String()
}

// apply returns an object after one operation.
func apply(object []byte, op check.Operation) ([]byte, error) {
	patch, err := jsonpatch.DecodePatch(encode([]operation{{Op: op.Op, Path: pointer(op.Path), Value: op.Value}}))
	if err != nil {
		return nil, err
	}
	return patch.Apply(object)
}

// valueAt returns the JSON of a field, or nil.
func valueAt(value json.RawMessage, path ...manifest.Step) json.RawMessage {
	for _, step := range path {
		var items []json.RawMessage
		var fields map[string]json.RawMessage
		switch {
		case step.InList && json.Unmarshal(value, &items) == nil && step.Index >= 0 && step.Index < len(items):
			value = items[step.Index]
		case !step.InList && json.Unmarshal(value, &fields) == nil:
			value = fields[step.Key]
		default:
			return nil
		}
	}
	return value
}

// guarded spells operations as a JSON patch that fails, instead of changing
// the wrong item, once a base reorders a list.
func guarded(object []byte, ops []check.Operation) (patch []operation) {
	for _, op := range ops {
		for i, step := range op.Path {
			item := op.Path[:i+1]
			if !step.InList || valueAt(object, item...) == nil {
				continue
			}
			if named := append(slices.Clone(item), manifest.Key("name")); valueAt(object, named...) != nil {
				item = named
			}
			test := operation{Op: "test", Path: pointer(item), Value: valueAt(object, item...)}
			if !slices.ContainsFunc(patch, func(o operation) bool { return o.Op == test.Op && o.Path == test.Path }) {
				patch = append(patch, test)
			}
		}
		patch = append(patch, operation{Op: op.Op, Path: pointer(op.Path), Value: op.Value})
		object, _ = apply(object, op) // a change holds only operations that apply
	}
	return patch
}

// merged spells operations as the body of a strategic merge patch. It fails for
// a list whose items have no name to be merged by.
func merged(object json.RawMessage, ops []check.Operation) (json.RawMessage, bool) {
	if last := ops[len(ops)-1]; len(last.Path) == 0 {
		if last.Op == "remove" {
			return json.RawMessage("null"), true
		}
		return last.Value, true
	}
	var steps []manifest.Step
	below := map[manifest.Step][]check.Operation{}
	for _, op := range ops {
		if len(op.Path) == 0 || op.Path[0] == appendStep || op.Path[0].InList && len(op.Path) == 1 {
			return nil, false
		}
		step := op.Path[0]
		if below[step] == nil {
			steps = append(steps, step)
		}
		op.Path = op.Path[1:]
		below[step] = append(below[step], op)
	}
	// A merge puts the items that it names first, in its own order.
	slices.SortFunc(steps, func(a, b manifest.Step) int { return a.Index - b.Index })
	fields := map[string]json.RawMessage{}
	var items []json.RawMessage
	for _, step := range steps {
		inner, ok := merged(valueAt(object, step), below[step])
		name := valueAt(object, step, manifest.Key("name"))
		switch {
		case !ok, step.InList && name == nil:
			return nil, false
		case step.InList:
			items = append(items, joinMaps(encode(map[string]json.RawMessage{"name": name}), inner))
		default:
			fields[step.Key] = inner
		}
	}
	if items != nil {
		return encode(items), true
	}
	return encode(fields), true
}

// joinMaps joins two JSON maps that are not empty, and keeps their keys' order.
func joinMaps(first, second json.RawMessage) json.RawMessage {
	return slices.Concat(first[:len(first)-1], []byte(","), second[1:])
}
