package server

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/features"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kubernetes/pkg/apis/admissionregistration"
	"k8s.io/kubernetes/pkg/apis/admissionregistration/validation"
)

// admissionStrategies follows those of pkg/registry/admissionregistration, less
// their question whether the client may read a policy's parameters.
func admissionStrategies() map[string]strategy {
	const group = admissionregistration.GroupName + "/"
	return map[string]strategy{
		group + "MutatingAdmissionPolicy":          admissionStrategy(validation.ValidateMutatingAdmissionPolicy),
		group + "MutatingAdmissionPolicyBinding":   admissionStrategy(validation.ValidateMutatingAdmissionPolicyBinding),
		group + "MutatingWebhookConfiguration":     admissionStrategy(validation.ValidateMutatingWebhookConfiguration),
		group + "ValidatingAdmissionPolicy":        admissionStrategy(validation.ValidateValidatingAdmissionPolicy),
		group + "ValidatingAdmissionPolicyBinding": admissionStrategy(validation.ValidateValidatingAdmissionPolicyBinding),
		group + "ValidatingWebhookConfiguration":   admissionStrategy(validation.ValidateValidatingWebhookConfiguration),
	}
}

// admissionStrategy has nothing to say of updates, since no field of these kinds is immutable.
func admissionStrategy[T interface {
	runtime.Object
	metav1.Object
}](validate func(T) field.ErrorList) strategy {
	return direct[T]{clusterScoped: true, validate: func(object T) field.ErrorList {
		invalid := validate(object)
		if utilfeature.DefaultFeatureGate.Enabled(features.ManifestBasedAdmissionControlConfig) {
			invalid = append(invalid, validation.ValidateStaticSuffix(object.GetName(), field.NewPath("metadata", "name"))...)
		}
		return invalid
	}}.in(admissionregistration.GroupName)
}
