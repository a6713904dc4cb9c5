package render

import (
	_ "embed"
	"strings"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// mergeSchema is all that a strategic merge asks of Kustomize's built-in OpenAPI
// schema, in a form that loads many times faster. TestMergeSchema generates it,
// and proves that both give the same answers. Kustomize itself parses the whole
// schema at the first merge (kyaml/openapi/openapi.go, initSchema).
//
// A definition is a line "NAME [GROUP/VERSION/KIND ...]", and each of its fields
// a line "<tab>FIELD TYPE [STRATEGY [KEY [KEYS]]]". A TYPE is a definition's
// name, "-" for one without fields, or either after "[]" (list) or "{}" (map).
//
//go:embed schema.txt
var mergeSchema string

// mergeSchemaInUse mirrors Kustomize's global.
var mergeSchemaInUse bool

// useFullSchema leaves Kustomize as a new process finds it, for a build that sets
// its own schema or refers into the built-in one.
func useFullSchema() {
	openapi.ResetOpenAPI()
	mergeSchemaInUse = false
}

func useMergeSchema() {
	if mergeSchemaInUse {
		return
	}
	openapi.ResetOpenAPI()
	openapi.SuppressBuiltInSchemaUse()
	openapi.AddDefinitions(parseMergeSchema())
	mergeSchemaInUse = true
}

func parseMergeSchema() spec.Definitions {
	// A field shares the map of the definition that it refers to, which spares
	// Kustomize resolving a reference at each step of each merge.
	shared := map[string]map[string]spec.Schema{"-": nil}
	fieldsOf := func(name string) map[string]spec.Schema {
		if _, ok := shared[name]; !ok {
			shared[name] = map[string]spec.Schema{}
		}
		return shared[name]
	}
	var typed func(string) spec.Schema
	typed = func(name string) (schema spec.Schema) {
		if element, ok := strings.CutPrefix(name, "[]"); ok {
			schema.Type, schema.Items = spec.StringOrArray{"array"}, &spec.SchemaOrArray{Schema: new(typed(element))}
		} else if element, ok := strings.CutPrefix(name, "{}"); ok {
			schema.AdditionalProperties = &spec.SchemaOrBool{Schema: new(typed(element))}
		} else {
			schema.Properties = fieldsOf(name)
		}
		return schema
	}

	definitions := spec.Definitions{}
	var fields map[string]spec.Schema
	for line := range strings.Lines(mergeSchema) {
		switch words := strings.Fields(line); line[0] {
		case '#':
		case '\t':
			field := typed(words[1])
			field.Extensions = mergeExtensions(words[2:])
			fields[words[0]] = field
		default:
			definition := typed(words[0])
			if fields = definition.Properties; len(words) > 1 {
				definition.Extensions = kindExtensions(words[1:])
				definitions[words[0]] = definition
			}
		}
	}
	return definitions
}

func mergeExtensions(words []string) spec.Extensions {
	if len(words) == 0 {
		return nil
	}
	extensions := spec.Extensions{"x-kubernetes-patch-strategy": words[0]}
	if len(words) > 1 {
		extensions["x-kubernetes-patch-merge-key"] = words[1]
	}
	if len(words) > 2 {
		var keys []any
		for _, key := range words[2:] {
			keys = append(keys, key)
		}
		extensions["x-kubernetes-list-map-keys"] = keys
	}
	return extensions
}

func kindExtensions(names []string) spec.Extensions {
	kinds := make([]any, len(names))
	for i, name := range names {
		parts := strings.Split(name, "/")
		kinds[i] = map[string]any{"group": parts[0], "version": parts[1], "kind": parts[2]}
	}
	return spec.Extensions{"x-kubernetes-group-version-kind": kinds}
}
