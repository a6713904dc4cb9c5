package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"
	kjson "sigs.k8s.io/json"

	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
)

// A custom is one version of a CRD. It follows pkg/registry/customresource and
// the coercer of pkg/apiserver in k8s.io/apiextensions-apiserver.
type custom struct {
	apiVersion string
	namespaced bool
	hasStatus  bool   // as a subresource, so a manifest's is ignored
	replicas   string // the path of the count behind its scale subresource, such as .spec.replicas
	structure  *structural.Structural
	schema     validation.SchemaValidator
	rules      *cel.Validator // nil if there are none
}

var compiledVersions byContent[Kind]

// Custom compiles one entry of a CRD's spec.versions. It fails if the server would not serve it.
func Custom(group string, namespaced bool, versionJSON []byte) (Kind, error) {
	return compiledVersions.do(fmt.Sprint(group, " ", namespaced), versionJSON, func() (Kind, error) { return compile(group, namespaced, versionJSON) })
}

func compile(group string, namespaced bool, versionJSON []byte) (Kind, error) {
	var version apiextensionsv1.CustomResourceDefinitionVersion
	if err := kjson.UnmarshalCaseSensitivePreserveInts(versionJSON, &version); err != nil {
		return nil, err
	}
	if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return nil, errors.New("it has no schema")
	}
	var properties apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(version.Schema.OpenAPIV3Schema, &properties, nil); err != nil {
		return nil, err
	}
	structure, err := structural.NewStructural(&properties)
	if err != nil {
		return nil, err
	}
	if invalid := structural.ValidateStructural(nil, structure); len(invalid) > 0 {
		return nil, invalid.ToAggregate()
	}
	structure = structure.DeepCopy()
	if err := defaulting.PruneDefaults(structure); err != nil {
		return nil, err
	}
	release, err := emulate(Newest)
	if err != nil {
		return nil, err
	}
	defer release()
	schema, _, err := validation.NewSchemaValidator(&properties)
	kind := &custom{
		apiVersion: group + "/" + version.Name, namespaced: namespaced,
		structure: structure, schema: schema, rules: cel.NewValidator(structure, true, celconfig.PerCallLimit),
	}
	if offered := version.Subresources; offered != nil {
		if kind.hasStatus = offered.Status != nil; offered.Scale != nil {
			kind.replicas = offered.Scale.SpecReplicasPath
		}
	}
	return kind, err
}

func (k *custom) Shape() decode.Shape { return schemaShape{k.structure, true} }

func (k *custom) Create(minor int, data []byte) (Answer, error) {
	release, err := emulate(minor)
	if err != nil {
		return Answer{}, err
	}
	defer release()
	object, answer, err := k.decode(data)
	if err != nil {
		return answer, err
	}
	ctx := context.Background()
	answer.Invalid = slices.Concat(answer.Invalid,
		validation.ValidateCustomResource(nil, object, k.schema),
		k.validateScale(object),
		objectmeta.Validate(ctx, nil, object, k.structure, false),
		listtype.ValidateListSetsAndMaps(nil, k.structure, object),
	)
	if !slices.ContainsFunc(answer.Invalid, blocksRules) {
		broken, _ := k.rules.Validate(ctx, nil, k.structure, object, nil, celconfig.RuntimeCELCostBudget)
		answer.Invalid = append(answer.Invalid, broken...)
	}
	return answer, nil
}

// validateScale follows ValidateScaleSpec, whose package imports etcd.
func (k *custom) validateScale(object map[string]any) field.ErrorList {
	path := strings.TrimPrefix(k.replicas, ".")
	count, _, err := unstructured.NestedInt64(object, strings.Split(path, ".")...)
	if path == "" || err == nil && count >= 0 && count <= math.MaxInt32 {
		return nil
	}
	written, _, _ := unstructured.NestedFieldNoCopy(object, strings.Split(path, ".")...)
	return field.ErrorList{field.Invalid(field.NewPath(path), written, "must be a whole number from 0 to 2147483647")}
}

func (k *custom) Store(_ int, data []byte) ([]byte, error) {
	object, _, err := k.decode(data)
	if err != nil {
		return nil, err
	}
	object["apiVersion"] = k.apiVersion
	return json.Marshal(object)
}

// Update runs only the CEL rules, since nothing else in a schema looks at the old object.
func (k *custom) Update(minor int, live, next []byte) (field.ErrorList, error) {
	release, err := emulate(minor)
	if err != nil {
		return nil, err
	}
	defer release()
	old, _, oldErr := k.decode(live)
	object, _, err := k.decode(next)
	if err := errors.Join(oldErr, err); err != nil || k.rules == nil {
		return nil, err
	}
	if slices.ContainsFunc(validation.ValidateCustomResource(nil, object, k.schema), blocksRules) {
		return nil, nil
	}
	ratcheting := cel.WithRatcheting(common.NewCorrelatedObject(object, old, &model.Structural{Structural: k.structure}))
	broken, _ := k.rules.Validate(context.Background(), nil, k.structure, object, old, celconfig.RuntimeCELCostBudget, ratcheting)
	// The live object may have what a rule did not find, such as a status.
	return slices.DeleteFunc(broken, func(fault *field.Error) bool { return strings.Contains(fault.Detail, "no such key") }), nil
}

// decode prunes and defaults an object, and judges its metadata.
func (k *custom) decode(data []byte) (object map[string]any, answer Answer, err error) {
	if err := kjson.UnmarshalCaseSensitivePreserveInts(data, &object); err != nil {
		return nil, answer, err
	}
	metadata, answer, err := readMetadata(data, k.namespaced, metavalidation.NameIsDNSSubdomain)
	if err != nil {
		return nil, answer, err
	}
	unknown := pruning.PruneWithOptions(object, k.structure, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(object, k.structure)
	misfit, embedded := objectmeta.CoerceWithOptions(nil, object, k.structure, false, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	if misfit != nil {
		answer.Misfits = append(answer.Misfits, misfit)
	}
	for _, path := range slices.Concat(unknown, embedded) {
		answer.Misfits = append(answer.Misfits, &field.Error{Type: decode.UnknownField, Field: path})
	}
	if err := objectmeta.SetObjectMeta(object, metadata); err != nil {
		return nil, answer, err
	}
	defaulting.Default(object, k.structure)
	if k.hasStatus {
		delete(object, "status")
	}
	return object, answer, nil
}

// blocksRules reports whether an error keeps the server from running CEL rules.
func blocksRules(fault *field.Error) bool {
	return slices.Contains([]field.ErrorType{
		field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid,
	}, fault.Type)
}

// Metadata judges what every kind has in common. Each kind has its own rule for names, so any that fits in a
// URL passes, except in the controllers' groups: those come from CRDs, which all share one rule.
func Metadata(object []byte) (Answer, error) {
	var typed metav1.TypeMeta
	_ = kjson.UnmarshalCaseSensitivePreserveInts(object, &typed) // an object has both fields
	name := func(name string, _ bool) []string { return content.IsPathSegmentName(name) }
	if group := typed.GroupVersionKind().Group; group == "argoproj.io" || strings.HasSuffix(group, ".fluxcd.io") {
		name = metavalidation.NameIsDNSSubdomain
	}
	_, answer, err := readMetadata(object, true, name)
	return answer, err
}

func readMetadata(object []byte, namespaced bool, name metavalidation.ValidateNameFunc) (*metav1.ObjectMeta, Answer, error) {
	var parts struct {
		Metadata json.RawMessage `json:"metadata"`
	}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(object, &parts); err != nil {
		return nil, Answer{}, err
	}
	metadata, at := &metav1.ObjectMeta{}, field.NewPath("metadata")
	misfits, err := decode.Strict(parts.Metadata, metadata, at)
	fillMetadata(metadata, namespaced)
	return metadata, Answer{Misfits: misfits, Invalid: metavalidation.ValidateObjectMeta(metadata, namespaced, name, at)}, err
}

type schemaShape struct {
	*structural.Structural
	isRoot bool
}

func (s schemaShape) Fields() []string { return slices.Sorted(maps.Keys(s.Properties)) }

func (s schemaShape) MergesItems(key string) bool {
	listType := s.Properties[key].XListType
	return listType != nil && *listType == "map"
}

func (s schemaShape) Field(key string) decode.Shape {
	if s.isRoot && key == "metadata" {
		return decode.ShapeOf(reflect.TypeFor[metav1.ObjectMeta]())
	}
	var inner *structural.Structural
	if property, ok := s.Properties[key]; ok {
		inner = &property
	} else if s.AdditionalProperties != nil {
		inner = s.AdditionalProperties.Structural
	}
	for inner != nil && inner.Items != nil {
		inner = inner.Items
	}
	if inner == nil {
		return nil
	}
	return schemaShape{Structural: inner}
}
