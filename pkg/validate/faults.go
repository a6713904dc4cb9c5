package validate

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
	"github.com/ensemblectl/ensemblectl/pkg/validate/server"
)

// maxFaults bounds the faults of each stage that are looked into, for one object.
const maxFaults = 200

// A stage is the part of the server that objects.
type stage int

const (
	decoding stage = iota
	validating
	makingPods
	applying
)

// A fault is one of upstream's errors, placed in the object as it is written.
type fault struct {
	*field.Error
	stage stage
	path  manifest.Path
	rest  string // of upstream's name for the field, where that is not written
}

func (f fault) key() string { return f.Field + "\x00" + string(f.Type) }

// depth is that of the field, written or not.
func (f fault) depth() int {
	if f.rest == "" {
		return len(f.path)
	}
	return len(f.path) + 1 + strings.Count(f.rest, ".")
}

func (f fault) isMissingVolume() bool {
	return f.Type == field.ErrorTypeNotFound && (strings.Contains(f.Field, ".volumeMounts[") || strings.Contains(f.Field, ".volumeDevices["))
}

// overflows reports whether a whole number is too large for its field, and for no other reason does not decode.
func (f fault) overflows() bool {
	number, _ := f.BadValue.(json.Number)
	_, err := number.Int64()
	return f.stage == decoding && err == nil && strings.Contains(f.Detail, "whole number")
}

// text gives the value that upstream objects to, if that is a scalar.
func (f fault) text() (string, bool) {
	switch value := reflect.Indirect(reflect.ValueOf(f.BadValue)); {
	case value.Kind() == reflect.String:
		return value.String(), true
	case value.Kind() == reflect.Bool, value.CanInt(), value.CanUint(), value.CanFloat():
		return fmt.Sprint(value), true
	}
	return "", false
}

func faultsOf(answer server.Answer, tree any) (all []fault) {
	for at, list := range []field.ErrorList{decoding: answer.Misfits, validating: answer.Invalid, makingPods: answer.Pods, applying: answer.Duplicates} {
		for _, err := range list {
			all = append(all, place(err, stage(at), tree))
		}
	}
	return all
}

func place(err *field.Error, at stage, tree any) fault {
	f := fault{Error: err, stage: at}
	f.path, f.rest = resolve(tree, err.Field)
	// The server has merged a Secret's stringData into its data by now.
	if key, ok := strings.CutPrefix(err.Field, "data["); ok && at == validating {
		if path, rest := resolve(tree, "stringData["+key); rest == "" {
			f.path, f.rest = path, ""
		}
	}
	// An error on labels and the like names the map, and quotes the key or the value.
	if fields, isMap := valueAt(tree, f.path).(map[string]any); isMap && f.rest == "" && at != decoding {
		if bad, ok := f.text(); ok && bad != "" {
			if _, isKey := fields[bad]; isKey {
				f.path = f.path.Below(bad)
			} else if key, found := firstKeyOf(fields, bad); found {
				f.path = f.path.Below(key)
			}
		}
	}
	return f
}

func firstKeyOf(fields map[string]any, value string) (first string, found bool) {
	for key, other := range fields {
		if other == value && (!found || key < first) {
			first, found = key, true
		}
	}
	return first, found
}

// certain leaves out the faults that may come of a value which is not known yet.
// It reports whether a variable is among those values.
func certain(faults []fault, u unknowns, values []unknownValue) (kept []fault, needsVariable bool) {
	objectedAt, quoted := map[string]bool{}, map[string]bool{}
	for _, f := range faults {
		objectedAt[f.path.String()] = true
		if bad, _ := f.text(); bad != "" {
			quoted[bad] = true
		}
	}
	isUnknown := map[string]unknownValue{}
	for i, value := range values {
		isUnknown[value.path.String()] = value
		values[i].objectedTo = objectedAt[value.path.String()] || quoted[value.text]
	}
	for _, f := range faults {
		value, doubtful := isUnknown[f.path.String()]
		if !doubtful && f.stage != decoding && len(kept) < maxFaults {
			if i := slices.IndexFunc(values, func(v unknownValue) bool { return v.mayCause(f) }); i >= 0 {
				value, doubtful = values[i], true
			} else if bad, _ := f.text(); u.holds(bad) || len(u.variables(f.Detail)) > 0 {
				value, doubtful = unknownValue{isVariable: !u.isPlaceholder(bad)}, true
			}
		}
		if needsVariable = needsVariable || value.isVariable; !doubtful && len(kept) < maxFaults {
			kept = append(kept, f)
		}
	}
	return kept, needsVariable
}

// causes keeps one fault for each mistake.
func causes(faults []fault) (kept []fault) {
	// The server stops at the first stage that objects.
	for _, f := range faults {
		if f.stage == faults[0].stage && !slices.ContainsFunc(faults, f.followsFrom) && !slices.ContainsFunc(kept, f.repeats) {
			kept = append(kept, f)
		}
	}
	return kept
}

// followsFrom reports whether mending another fault mends this one.
func (f fault) followsFrom(other fault) bool {
	_, isScalar := f.text()
	switch {
	case f.stage != other.stage || f.stage == decoding || f.Error == other.Error:
		return false
	case f.isMissingVolume(): // an invalid volume counts as absent
		return strings.Contains(other.Field, ".volumes[")
	case strings.Contains(f.Detail, "`selector` does not match"):
		return strings.Contains(other.Field, "selector") && !strings.Contains(other.Detail, "`selector` does not match")
	case f.rest != "": // a default that was copied from a wrong value
		return other.rest == "" && f.sameComplaint(other)
	}
	isWithin := liesIn(other.path, f.path) && other.depth() > f.depth()
	return isWithin && (!isScalar && strings.HasSuffix(f.Field, "selector") || strings.Contains(f.Detail, "must validate"))
}

func (f fault) repeats(earlier fault) bool {
	isLabel := func(f fault) bool { return strings.HasSuffix(strings.ToLower(f.Field), "labels") }
	return slices.Equal(f.path, earlier.path) && f.rest == earlier.rest || isLabel(f) && isLabel(earlier) && f.sameComplaint(earlier)
}

func (f fault) sameComplaint(other fault) bool {
	own, _ := f.text()
	theirs, _ := other.text()
	return own != "" && own == theirs && f.Type != decode.UnknownField
}
