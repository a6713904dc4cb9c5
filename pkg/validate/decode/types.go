package decode

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// A Shape says which fields a value may have. A list has the shape of its items.
type Shape interface {
	Fields() []string       // sorted
	Field(key string) Shape // nil if nothing is known of it
	// MergesItems reports whether an apply may merge the items of a field's list with the live ones.
	MergesItems(key string) bool
}

// ShapeOf gives the shape of a Go type.
func ShapeOf(goType reflect.Type) Shape {
	for goType = direct(goType); goType.Kind() == reflect.Slice; {
		goType = direct(goType.Elem())
	}
	if isLeaf(goType) {
		return nil
	}
	return goShape{goType}
}

type goShape struct{ reflect.Type }

func (s goShape) Fields() []string { return slices.Sorted(maps.Keys(fieldsOf(s.Type))) }

func (s goShape) MergesItems(key string) bool {
	return fieldsOf(s.Type)[key].Tag.Get("patchMergeKey") != ""
}

func (s goShape) Field(key string) Shape {
	if s.Kind() == reflect.Map {
		return ShapeOf(s.Elem())
	}
	if known, ok := fieldsOf(s.Type)[key]; ok {
		return ShapeOf(known.Type)
	}
	return nil
}

func direct(goType reflect.Type) reflect.Type {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	return goType
}

// isLeaf reports whether a type decodes as a whole.
func isLeaf(goType reflect.Type) bool {
	switch kind := goType.Kind(); {
	case kind != reflect.Struct && kind != reflect.Map && kind != reflect.Slice:
		return true
	case kind == reflect.Slice && goType.Elem().Kind() == reflect.Uint8:
		return true
	}
	return reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]())
}

var knownFields sync.Map // by reflect.Type

// fieldsOf lists a struct's fields by their names in JSON, with those of the structs that it embeds.
func fieldsOf(goType reflect.Type) map[string]reflect.StructField {
	if known, ok := knownFields.Load(goType); ok {
		return known.(map[string]reflect.StructField)
	}
	fields := map[string]reflect.StructField{}
	for i := 0; goType.Kind() == reflect.Struct && i < goType.NumField(); i++ {
		own := goType.Field(i)
		switch name, _, _ := strings.Cut(own.Tag.Get("json"), ","); {
		case name == "" && own.Anonymous:
			for name, inner := range fieldsOf(direct(own.Type)) {
				if _, shadowed := fields[name]; !shadowed {
					inner.Index = slices.Concat(own.Index, inner.Index)
					fields[name] = inner
				}
			}
		case name != "-" && own.IsExported():
			fields[cmp.Or(name, own.Name)] = own
		}
	}
	knownFields.Store(goType, fields)
	return fields
}

// expected says what a type takes, as the detail of an error.
func expected(goType reflect.Type) string {
	switch goType {
	case reflect.TypeFor[resource.Quantity]():
		return "must be a quantity, such as 500m, 512Mi or 1G"
	case reflect.TypeFor[intstr.IntOrString]():
		return "must be a whole number or a string"
	case reflect.TypeFor[metav1.Duration]():
		return "must be a duration, such as 30s or 1h30m"
	case reflect.TypeFor[metav1.Time](), reflect.TypeFor[metav1.MicroTime]():
		return "must be a time, such as 2026-01-31T12:00:00Z"
	case reflect.TypeFor[[]byte]():
		return "must be base64"
	}
	switch kind := goType.Kind(); {
	case kind == reflect.String:
		return MustBeString
	case kind == reflect.Bool:
		return "must be true or false"
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return "must be a whole number (" + kind.String() + ")"
	case kind == reflect.Float32 || kind == reflect.Float64:
		return "must be a number"
	case isLeaf(goType):
		return "must be a valid " + goType.Name()
	case kind == reflect.Slice:
		return "must be a list"
	}
	return "must be a map"
}

// MustBeString is the detail of the error for another value in a string's place.
const MustBeString = "must be a string"
