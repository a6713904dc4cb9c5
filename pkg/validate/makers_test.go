package validate

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
)

// Some types decode themselves, and refuse null. A wrong value in one is a finding like any other.
func TestNoValueStopsTheDecoding(t *testing.T) {
	seen, ofFields := map[reflect.Type]bool{}, map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(goType reflect.Type) {
		if seen[goType] {
			return
		}
		seen[goType] = true
		switch goType.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			visit(goType.Elem())
		case reflect.Struct:
			for field := range goType.Fields() {
				if field.Tag.Get("json") != "" {
					ofFields[field.Type] = true
					visit(field.Type)
				}
			}
		}
	}
	for _, goType := range makersTypes() {
		visit(goType)
	}
	for goType := range ofFields {
		holder := reflect.StructOf([]reflect.StructField{{Name: "Field", Type: goType, Tag: `json:"field"`}})
		for _, value := range []string{`"1d"`, `1.5`, `true`, `null`, `[true,null]`, `{"a":true,"b":null}`} {
			if _, err := decode.Strict(fmt.Appendf(nil, `{"field":%s}`, value), reflect.New(holder).Interface(), nil); err != nil {
				t.Errorf("%s as %s: %v", value, goType, err)
			}
		}
	}
}
