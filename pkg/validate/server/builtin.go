package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
)

// ErrOtherVersion says that an object cannot be converted to the version asked for.
var ErrOtherVersion = errors.New("the object is of a version that cannot be converted")

type builtIn struct {
	gvk    schema.GroupVersionKind
	goType reflect.Type
}

// BuiltIn returns one of Kubernetes' own kinds, whether or not it is still served, or nil.
func BuiltIn(gvk schema.GroupVersionKind) Kind {
	goType := schemeOf(gvk.Group).AllKnownTypes()[gvk]
	if goType == nil || gvk.Version == runtime.APIVersionInternal || !hasMetadata(goType) {
		return nil
	}
	return builtIn{gvk, goType}
}

func hasMetadata(goType reflect.Type) bool {
	return reflect.PointerTo(goType).Implements(reflect.TypeFor[metav1.Object]())
}

func (k builtIn) Shape() decode.Shape { return decode.ShapeOf(k.goType) }

func (k builtIn) Create(minor int, object []byte) (Answer, error) {
	if k.gvk.Group != definitionsGroup {
		return k.create(minor, object)
	}
	return judgedDefinitions.do(strconv.Itoa(minor), object, func() (Answer, error) { return k.create(minor, object) })
}

func (k builtIn) create(minor int, object []byte) (answer Answer, err error) {
	release, err := emulate(minor)
	if err != nil {
		return answer, err
	}
	defer release()
	versioned, misfits, err := k.decode(object)
	if err != nil {
		return answer, err
	}
	answer = Answer{Misfits: misfits, Duplicates: decode.Duplicates(versioned)}
	if answer.Invalid = validateNew(k.gvk, versioned); len(answer.Invalid) == 0 {
		answer.Pods = validateOffspring(versioned)
	}
	return answer, nil
}

func (k builtIn) Store(minor int, object []byte) ([]byte, error) {
	release, err := emulate(minor)
	if err != nil {
		return nil, err
	}
	defer release()
	var written struct{ APIVersion string }
	_ = json.Unmarshal(object, &written) // no version is no known version
	from, ok := BuiltIn(schema.FromAPIVersionAndKind(written.APIVersion, k.gvk.Kind)).(builtIn)
	if !ok {
		return nil, ErrOtherVersion
	}
	internal, err := from.decodeInternal(object)
	if err != nil {
		return nil, err
	}
	strategyOf(k.gvk).PrepareForCreate(requestFor(from.gvk), internal)
	settle(internal)
	stored, err := schemeOf(k.gvk.Group).ConvertToVersion(internal, k.gvk.GroupVersion())
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOtherVersion, err)
	}
	return json.Marshal(stored)
}

func (k builtIn) Update(minor int, live, next []byte) (field.ErrorList, error) {
	release, err := emulate(minor)
	if err != nil {
		return nil, err
	}
	defer release()
	old, oldErr := k.decodeInternal(live)
	updated, err := k.decodeInternal(next)
	if err := errors.Join(oldErr, err); err != nil {
		return nil, err
	}
	ctx, strategy := requestFor(k.gvk), strategyOf(k.gvk)
	strategy.PrepareForUpdate(ctx, updated, old)
	return rest.ValidateUpdate(ctx, updated, old, strategy), nil
}

// decode gives the object in its own version, with its defaults.
func (k builtIn) decode(object []byte) (runtime.Object, field.ErrorList, error) {
	versioned := reflect.New(k.goType).Interface().(runtime.Object)
	misfits, err := decode.Strict(object, versioned, nil)
	if err != nil {
		return nil, nil, err
	}
	fillMetadata(versioned.(metav1.Object), strategyOf(k.gvk).NamespaceScoped())
	schemeOf(k.gvk.Group).Default(versioned)
	return versioned, misfits, nil
}

// decodeInternal gives one side of an update.
func (k builtIn) decodeInternal(object []byte) (runtime.Object, error) {
	versioned, _, err := k.decode(withoutSchemas(k.gvk, object))
	if err != nil {
		return nil, err
	}
	internal, err := toInternal(k.gvk, versioned)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOtherVersion, err)
	}
	return internal, nil
}

func toInternal(gvk schema.GroupVersionKind, versioned runtime.Object) (runtime.Object, error) {
	if gvk.Group == definitionsGroup { // large, and not read again, so it is not copied first
		return delegatedScheme().UnsafeConvertToVersion(versioned, runtime.InternalGroupVersioner)
	}
	return schemeOf(gvk.Group).ConvertToVersion(versioned, runtime.InternalGroupVersioner)
}

// validateNew is rest.BeforeCreate, with its errors kept apart and no warnings worked out.
func validateNew(gvk schema.GroupVersionKind, versioned runtime.Object) field.ErrorList {
	internal, err := toInternal(gvk, versioned)
	if err != nil {
		return field.ErrorList{field.Invalid(nil, field.OmitValueType{}, err.Error())}
	}
	ctx, strategy := requestFor(gvk), strategyOf(gvk)
	strategy.PrepareForCreate(ctx, internal)
	invalid := rest.ValidateCreate(ctx, internal, strategy)
	if gvk == definitionKind {
		nameAsWritten(invalid)
	}
	return invalid
}

// requestFor tells declarative validation which version was sent.
func requestFor(gvk schema.GroupVersionKind) context.Context {
	resource, _ := meta.UnsafeGuessKindToResource(gvk)
	return request.WithRequestInfo(context.Background(), &request.RequestInfo{
		IsResourceRequest: true, APIGroup: gvk.Group, APIVersion: gvk.Version, Resource: resource.Resource,
	})
}

// fillMetadata sets what the request and the store would. The values are fixed, so that no message varies.
func fillMetadata(object metav1.Object, namespaced bool) {
	rest.WipeObjectMetaSystemFields(object)
	object.SetUID("00000000-0000-0000-0000-000000000000")
	object.SetCreationTimestamp(metav1.NewTime(time.Unix(1, 0)))
	object.SetResourceVersion("1")
	object.SetGeneration(1)
	object.SetManagedFields(nil)
	if prefix := object.GetGenerateName(); object.GetName() == "" && prefix != "" {
		const longestPrefix = 58 // names.MaxGeneratedNameLength
		object.SetName(prefix[:min(len(prefix), longestPrefix)] + "xxxxx")
	}
	if !namespaced {
		object.SetNamespace("")
	} else if object.GetNamespace() == "" {
		object.SetNamespace(metav1.NamespaceDefault)
	}
}
