package decode

import (
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// secondKeys completes the lists whose +listMapKey markers name a field beside
// their patchMergeKey. The markers are comments, so they cannot be read here.
var secondKeys = map[string]string{"containerPort": "protocol", "port": "protocol", "topologyKey": "whenUnsatisfiable"}

// Duplicates lists the items of a defaulted object's keyed lists that repeat a
// key. Server-side apply refuses them, even where validation does not.
func Duplicates(object any) (found field.ErrorList) {
	var walk func(value reflect.Value, at *field.Path)
	walk = func(value reflect.Value, at *field.Path) {
		if value = reflect.Indirect(value); value.Kind() != reflect.Struct {
			return
		}
		for name, known := range fieldsOf(value.Type()) {
			inner, err := value.FieldByIndexErr(known.Index)
			switch {
			case err != nil:
			case inner.Kind() == reflect.Slice && known.Type.Elem().Kind() == reflect.Struct:
				if key := known.Tag.Get("patchMergeKey"); key != "" && inner.Len() > 1 {
					found = append(found, repeated(inner, key, at.Child(name))...)
				}
				for i := range inner.Len() {
					walk(inner.Index(i), at.Child(name).Index(i))
				}
			case reflect.Indirect(inner).Kind() == reflect.Struct && name != "status":
				walk(inner, at.Child(name))
			}
		}
	}
	walk(reflect.ValueOf(object), nil)
	return found
}

func repeated(list reflect.Value, key string, at *field.Path) (found field.ErrorList) {
	valueOf := func(item reflect.Value, name string) string {
		if known, ok := fieldsOf(item.Type())[name]; ok {
			return fmt.Sprint(reflect.Indirect(item.FieldByIndex(known.Index)))
		}
		return ""
	}
	seen := make(map[[2]string]bool, list.Len())
	for i := range list.Len() {
		keys := [2]string{valueOf(list.Index(i), key), valueOf(list.Index(i), secondKeys[key])}
		if seen[keys] {
			found = append(found, field.Invalid(at.Index(i).Child(key), keys[0], "repeats an earlier item, which server-side apply refuses"))
		}
		seen[keys] = true
	}
	return found
}
