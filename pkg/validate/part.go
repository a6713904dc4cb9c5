package validate

import (
	"bytes"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
)

// A part is a manifest that edits an object which something else made. Either
// kind of apply merges it into that object, so it needs no required field.

// standsAlone reports whether a fault would remain whatever else the object had.
func (v verdict) standsAlone(f fault) bool {
	switch {
	case f.stage == decoding || f.stage == applying:
		return true
	case f.Type == field.ErrorTypeRequired:
		return inReplacedList(v.shape, f.path)
	case f.Type == field.ErrorTypeNotFound || f.Type == field.ErrorTypeForbidden:
		return false
	}
	_, isScalar := f.text()
	return f.rest == "" && isScalar && steps(valueAt(v.tree, f.path)) == nil
}

// inReplacedList reports whether a path leads into a list whose items an apply does not merge.
func inReplacedList(shape decode.Shape, path manifest.Path) bool {
	for i := 0; shape != nil && i+1 < len(path); i++ {
		if path[i].InList {
			continue
		}
		if path[i+1].InList && !shape.MergesItems(path[i].Key) {
			return true
		}
		shape = shape.Field(path[i].Key)
	}
	return false
}

// lacksFields reports whether the object lacks a field that a live one could supply.
func (v verdict) lacksFields() bool {
	return slices.ContainsFunc(v.faults, func(f fault) bool {
		return f.stage == validating && f.Type == field.ErrorTypeRequired && !v.standsAlone(f)
	})
}

// lacksFields reports whether an object may be only a part of one. The judge may be nil.
func lacksFields(by judge, minor int, object *manifest.Object, how manner) (bool, error) {
	if by == nil {
		return true, nil
	}
	how.fragment = false
	v, err := ask(by, minor, object, how)
	return v.lacksFields(), err
}

// mergedAway returns the keys of the faults that an object may lose when it is applied. Unless a switch
// hints at a part, the only sign of one is that the deployed manifest has those faults too.
func mergedAway(by judge, minor int, s subject, v verdict) (keys map[string]bool, err error) {
	switch {
	case !v.lacksFields() || s.how.replaced || s.how.recreated:
		return nil, nil
	case s.how.mayMerge:
	case s.deployed == nil || s.deployed.APIVersion != s.APIVersion:
		return nil, nil
	case !bytes.Equal(s.deployed.JSON, s.JSON):
		if v, err = ask(by, minor, s.deployed.Object, s.how); err != nil || !v.lacksFields() {
			return nil, err
		}
	}
	keys = map[string]bool{}
	for _, f := range v.faults {
		keys[f.key()] = !v.standsAlone(f)
	}
	return keys, nil
}
