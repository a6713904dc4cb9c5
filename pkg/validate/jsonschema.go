package validate

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
	"github.com/ensemblectl/ensemblectl/pkg/validate/server"
)

// schemaNames lists the names that kubeconform's catalogs give a kind's schema, the most exact first.
func schemaNames(gvk schema.GroupVersionKind) []string {
	name := strings.ToLower(gvk.Kind)
	firstLabel, _, _ := strings.Cut(gvk.Group, ".")
	return []string{
		gvk.Group + "/" + name + "_" + gvk.Version + ".json",
		name + "-" + firstLabel + "-" + gvk.Version + ".json",
		name + "_" + gvk.Version + ".json",
	}
}

// indexSchemas gives each file the name that [schemaNames] would ask for. The first of a name wins.
func indexSchemas(files []inventory.SchemaFile) map[string]func() (*jsonSchema, error) {
	byName := map[string]func() (*jsonSchema, error){}
	for _, file := range slices.Backward(files) {
		name := path.Base(file.Name)
		// A group has a dot. A folder such as v1.33.0-standalone is none, and its files' names have no underscore.
		if folder := path.Base(path.Dir(file.Name)); strings.Contains(strings.Trim(folder, "."), ".") && strings.Contains(name, "_") {
			name = folder + "/" + name
		}
		byName[name] = sync.OnceValues(func() (*jsonSchema, error) { return compileSchema(file) })
	}
	return byName
}

// A jsonSchema is a CRD's schema as a catalog holds it.
type jsonSchema struct{ *jsonschema.Schema }

func compileSchema(file inventory.SchemaFile) (_ *jsonSchema, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("its schema %s cannot be used: %w", file.Name, err)
		}
	}()
	text, err := manifest.Text(file.Content)
	if err != nil {
		return nil, err
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	reopen(document)
	const address = "urn:schema"
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft4)         // which OpenAPI 3.0 builds on
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // a $ref may reach no file and no host
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(address)
	return &jsonSchema{compiled}, err
}

// reopen allows unknown fields wherever the server keeps them. Catalogs forbid them in every map that names some.
func reopen(node any) {
	if fields, ok := node.(map[string]any); ok && fields["additionalProperties"] == false &&
		(fields["x-kubernetes-preserve-unknown-fields"] == true || fields["x-kubernetes-embedded-resource"] == true) {
		delete(fields, "additionalProperties")
	}
	for _, step := range steps(node) {
		inner, _ := step.Into(node)
		reopen(inner)
	}
}

func (s *jsonSchema) Shape() decode.Shape { return s }

func (s *jsonSchema) Fields() []string { return slices.Sorted(maps.Keys(s.Properties)) }

func (s *jsonSchema) MergesItems(string) bool { return true } // the compiled schema does not say

func (s *jsonSchema) Field(key string) decode.Shape {
	inner := propertyOf(s.Schema, key)
	if items := itemsOf(inner); items != nil {
		inner = items
	}
	if inner == nil {
		return nil
	}
	return &jsonSchema{inner}
}

func propertyOf(parent *jsonschema.Schema, key string) *jsonschema.Schema {
	if property := parent.Properties[key]; property != nil {
		return property
	}
	other, _ := parent.AdditionalProperties.(*jsonschema.Schema)
	return other
}

func itemsOf(list *jsonschema.Schema) *jsonschema.Schema {
	if list == nil {
		return nil
	}
	if items, ok := list.Items.(*jsonschema.Schema); ok {
		return items
	}
	return list.Items2020
}

func (s *jsonSchema) Create(_ int, object []byte) (server.Answer, error) {
	answer, err := server.Metadata(object)
	if err != nil {
		return answer, err
	}
	tree, err := decode.Tree(object)
	if err != nil {
		return answer, err
	}
	prepare(tree, s.Schema)
	if refusal, ok := errors.AsType[*jsonschema.ValidationError](s.Validate(tree)); ok {
		addRefusal(&answer, refusal, tree)
	}
	for _, list := range []field.ErrorList{answer.Misfits, answer.Invalid} {
		slices.SortStableFunc(list, func(a, b *field.Error) int { return strings.Compare(a.Field, b.Field) })
	}
	return answer, nil
}

// prepare drops nulls and fills in defaults, as the server does before it validates.
func prepare(node any, by *jsonschema.Schema) {
	if by == nil {
		return
	}
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			prepare(item, itemsOf(by))
		}
	case map[string]any:
		maps.DeleteFunc(node, func(key string, value any) bool { return value == nil && !slices.Contains(by.Required, key) })
		for key, value := range node {
			prepare(value, propertyOf(by, key))
		}
		for key, property := range by.Properties {
			if node[key] == nil && property.Default != nil && slices.Contains(by.Required, key) {
				node[key] = *property.Default
			}
		}
	}
}

func addRefusal(answer *server.Answer, refusal *jsonschema.ValidationError, tree any) {
	var at *field.Path
	node := tree
	for _, token := range refusal.InstanceLocation {
		step := manifest.Key(token)
		if _, isList := node.([]any); isList {
			step.Index, _ = strconv.Atoi(token)
			step.InList, at = true, at.Index(step.Index)
		} else {
			at = at.Child(token)
		}
		node, _ = step.Into(node)
	}
	// Metadata has been judged, and a manifest's status is seldom stored.
	if len(refusal.InstanceLocation) > 0 && slices.Contains([]string{"metadata", "status"}, refusal.InstanceLocation[0]) {
		return
	}
	switch cause := refusal.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, inner := range refusal.Causes {
			addRefusal(answer, inner, tree)
		}
	case *kind.Format: // Kubernetes has formats of its own under the same names
	case *kind.AdditionalProperties:
		for _, key := range cause.Properties {
			if at != nil || !slices.Contains([]string{"apiVersion", "kind", "metadata"}, key) {
				answer.Misfits = append(answer.Misfits, &field.Error{Type: decode.UnknownField, Field: at.Child(key).String()})
			}
		}
	case *kind.Required:
		for _, key := range cause.Missing {
			answer.Invalid = append(answer.Invalid, field.Required(at.Child(key), ""))
		}
	case *kind.Type:
		answer.Invalid = append(answer.Invalid, field.TypeInvalid(at, node, "must be of type "+strings.Join(cause.Want, " or ")))
	case *kind.Pattern:
		answer.Invalid = append(answer.Invalid, field.Invalid(at, node, "should match '"+cause.Want+"'"))
	case *kind.Enum:
		var choices []string
		for _, choice := range cause.Want {
			choices = append(choices, fmt.Sprint(choice))
		}
		answer.Invalid = append(answer.Invalid, field.NotSupported(at, node, choices))
	default:
		answer.Invalid = append(answer.Invalid, field.Invalid(at, node, cause.LocalizedString(message.NewPrinter(language.English))))
	}
}
