// Package decode reads JSON into an API's Go types as strictly as the API
// server does. Upstream's decoder is the judge, but it stops at the first wrong
// type and does not say in which item of a list. This package finds every place.
package decode

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"hash/crc32"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"
)

// UnknownField is the type of the error for a field that does not exist.
const UnknownField field.ErrorType = "FieldUnknown"

// Strict decodes data into a zero value, and lists what does not fit. It leaves
// out unknown fields, and puts a filler for each value of the wrong type, so
// the result can still be validated. The same value gets the same filler.
func Strict(data []byte, into any, at *field.Path) (field.ErrorList, error) {
	target := reflect.ValueOf(into).Elem()
	if !mayHoldHugeQuantity(data) {
		if decodes(data, into, kjson.DisallowUnknownFields) {
			return nil, nil
		}
		target.SetZero()
	}
	tree, err := Tree(data)
	if err != nil {
		return nil, err
	}
	var faults field.ErrorList
	mended, err := json.Marshal(mend(tree, target.Type(), at, &faults))
	if err != nil {
		return nil, err
	}
	return faults, kjson.UnmarshalCaseSensitivePreserveInts(mended, into)
}

// Tree decodes JSON into maps and lists, and keeps numbers as they are written.
func Tree(data []byte) (tree any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return tree, decoder.Decode(&tree)
}

// mend returns a value that decodes as the given type.
func mend(value any, as reflect.Type, at *field.Path, faults *field.ErrorList) any {
	as = direct(as)
	entries, isMap := value.(map[string]any)
	items, isList := value.([]any)
	switch {
	case value == nil:
	case isLeaf(as) && fits(value, as):
	case isLeaf(as):
		*faults = append(*faults, field.TypeInvalid(at, value, expected(as)))
		return filler(value, as)
	case as.Kind() == reflect.Struct && isMap:
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if known, ok := fieldsOf(as)[key]; ok {
				if entries[key] = mend(entries[key], known.Type, at.Child(key), faults); entries[key] == nil {
					delete(entries, key) // as the server does; a duration's decoder refuses null
				}
			} else {
				*faults = append(*faults, &field.Error{Type: UnknownField, Field: at.Child(key).String()})
				delete(entries, key)
			}
		}
	case as.Kind() == reflect.Map && isMap:
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			entries[key] = mend(entries[key], as.Elem(), at.Key(key), faults)
		}
	case as.Kind() == reflect.Slice && isList:
		for i := range items {
			items[i] = mend(items[i], as.Elem(), at.Index(i), faults)
		}
	default:
		*faults = append(*faults, field.TypeInvalid(at, value, expected(as)))
		return nil
	}
	return value
}

func fits(value any, as reflect.Type) bool {
	data, err := json.Marshal(value)
	if err != nil || as == reflect.TypeFor[resource.Quantity]() && IsHugeQuantity(string(data)) {
		return false
	}
	return decodes(data, reflect.New(as).Interface(), kjson.DisallowDuplicateFields)
}

// decodes reports whether upstream's decoder takes the data. That of OLM's UpdateStrategy panics on a missing field.
func decodes(data []byte, into any, strictness kjson.StrictOption) bool {
	defer func() { _ = recover() }()
	faults, err := kjson.UnmarshalStrict(data, into, strictness)
	return err == nil && len(faults) == 0
}

func filler(value any, as reflect.Type) any {
	written, _ := json.Marshal(value) // it came from JSON
	const spread = 30000              // every filler is a valid port, and two seldom collide
	for _, candidate := range []any{1 + crc32.ChecksumIEEE(written)%spread, base64.StdEncoding.EncodeToString(written)} {
		if fits(candidate, as) {
			return candidate
		}
	}
	return nil
}

var longExponent = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[eE][+-]?0*[1-9]\d\d`) })

// IsHugeQuantity reports whether a quantity is too long, or its exponent too
// large, to be parsed: apimachinery would spend minutes on 1e-999999999.
func IsHugeQuantity(written string) bool {
	const longest = 100
	return len(written) > longest || longExponent().MatchString(written)
}

// mayHoldHugeQuantity is a quick test for a number with a long exponent or very many digits.
func mayHoldHugeQuantity(data []byte) bool {
	const longRun = 100
	digits, isExponent := 0, false
	for i, char := range data {
		if char >= '0' && char <= '9' {
			digits++
			continue
		}
		if digits > longRun || isExponent && digits > 2 && !isLetter(char) {
			return true
		}
		isSign := (char == '+' || char == '-') && isExponent && digits == 0
		isExponent = isSign || (char == 'e' || char == 'E') && i > 0 && !isLetter(data[i-1])
		digits = 0
	}
	return false
}

func isLetter(char byte) bool { return char >= 'a' && char <= 'z' || char >= 'A' && char <= 'Z' }
