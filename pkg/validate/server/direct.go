package server

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/component-base/featuregate"
)

// A direct stands in for a strategy whose package would double the time to
// compile. It calls the same functions, on the internal type T.
type direct[T runtime.Object] struct {
	strategy // nil: rest.ValidateCreate and rest.ValidateUpdate call only the methods below
	rest.DeclarativeValidationStrategy

	clusterScoped bool
	prepare       func(object T)
	validate      func(object T) field.ErrorList
	prepareUpdate func(object, old T)
	update        func(object, old T) field.ErrorList
	option        featuregate.Feature // that the kind's declarative validation asks about
	normalize     []field.NormalizationRule
}

// in completes a strategy for a kind of an API group.
func (d direct[T]) in(group string) strategy {
	d.DeclarativeValidationStrategy = rest.DeclarativeValidation{Scheme: schemeOf(group)}
	return d
}

func (d direct[T]) NamespaceScoped() bool { return !d.clusterScoped }

func (d direct[T]) PrepareForCreate(_ context.Context, object runtime.Object) {
	if d.prepare != nil {
		d.prepare(object.(T))
	}
}

func (d direct[T]) Validate(_ context.Context, object runtime.Object) field.ErrorList {
	if d.validate == nil {
		return nil
	}
	return d.validate(object.(T))
}

func (d direct[T]) PrepareForUpdate(_ context.Context, object, old runtime.Object) {
	if d.prepareUpdate != nil {
		d.prepareUpdate(object.(T), old.(T))
	}
}

func (d direct[T]) ValidateUpdate(_ context.Context, object, old runtime.Object) field.ErrorList {
	if d.update == nil {
		return nil
	}
	return d.update(object.(T), old.(T))
}

func (d direct[T]) DeclarativeValidationConfig(context.Context, runtime.Object, runtime.Object) rest.DeclarativeValidationConfig {
	config := rest.DeclarativeValidationConfig{NormalizationRules: d.normalize}
	if d.option != "" {
		config.Options = map[string]bool{string(d.option): utilfeature.DefaultFeatureGate.Enabled(d.option)}
	}
	return config
}

// A metadataStrategy judges a kind that has no strategy here, such as an
// Event, by its metadata alone. Its scope is unknown, and harmless.
type metadataStrategy struct{ strategy }

func (metadataStrategy) NamespaceScoped() bool                                            { return true }
func (metadataStrategy) PrepareForCreate(context.Context, runtime.Object)                 {}
func (metadataStrategy) PrepareForUpdate(context.Context, runtime.Object, runtime.Object) {}
func (metadataStrategy) Validate(context.Context, runtime.Object) field.ErrorList         { return nil }

func (metadataStrategy) ValidateUpdate(context.Context, runtime.Object, runtime.Object) field.ErrorList {
	return nil
}
