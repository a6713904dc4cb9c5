package trace

import (
	"bytes"
	"encoding/json"
	"regexp"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// nameHash matches the suffix that Kustomize derives from a generated object's
// data. Markers in the data change it.
var nameHash = regexp.MustCompile(`-[245-9bcdfghkmt]{10}$`)

func unhashed(name string) string { return nameHash.ReplaceAllString(name, "-") }

// An output is the objects of one build, decoded on demand.
type output struct {
	raw     map[manifest.ID][]byte
	stems   map[manifest.ID][]manifest.ID // by ID without the name's hash
	names   map[string]bool
	decoded map[manifest.ID]map[string]any
}

func newOutput(objects []manifest.Object) *output {
	o := &output{
		raw:     map[manifest.ID][]byte{},
		stems:   map[manifest.ID][]manifest.ID{},
		names:   map[string]bool{},
		decoded: map[manifest.ID]map[string]any{},
	}
	for _, object := range objects {
		// Two API versions of one ID cannot be told apart, so neither is traced.
		if other, taken := o.raw[object.ID]; taken && !bytes.Equal(other, object.JSON) {
			o.decoded[object.ID] = nil
		}
		o.raw[object.ID] = object.JSON
		o.stems[stem(object.ID)] = append(o.stems[stem(object.ID)], object.ID)
		o.names[object.Name] = true
	}
	return o
}

func stem(id manifest.ID) manifest.ID {
	id.Name = unhashed(id.Name)
	return id
}

// object returns the object with that ID, or nil.
func (o *output) object(id manifest.ID) map[string]any {
	object, done := o.decoded[id]
	if !done {
		decoder := json.NewDecoder(bytes.NewReader(o.raw[id]))
		decoder.UseNumber()
		if decoder.Decode(&object) != nil {
			object = nil
		}
		o.decoded[id] = object
	}
	return object
}

// counterpart is object, for an ID from a build whose name hashes may differ.
func (o *output) counterpart(id manifest.ID) map[string]any {
	if similar := o.stems[stem(id)]; len(similar) == 1 {
		id = similar[0]
	}
	return o.object(id)
}

// under returns the value below the keys, or nil.
func under(value any, keys ...string) any {
	for _, key := range keys {
		value, _ = manifest.Key(key).Into(value)
	}
	return value
}
