package server

import (
	"cmp"
	"context"
	"maps"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration"
	aggregatorvalidation "k8s.io/kube-aggregator/pkg/apis/apiregistration/validation"
	pvutil "k8s.io/kubernetes/pkg/api/persistentvolume"
	pvcutil "k8s.io/kubernetes/pkg/api/persistentvolumeclaim"
	podutil "k8s.io/kubernetes/pkg/api/pod"
	"k8s.io/kubernetes/pkg/apis/apps"
	appsvalidation "k8s.io/kubernetes/pkg/apis/apps/validation"
	"k8s.io/kubernetes/pkg/apis/certificates"
	certificatesvalidation "k8s.io/kubernetes/pkg/apis/certificates/validation"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/pkg/apis/discovery"
	discoveryvalidation "k8s.io/kubernetes/pkg/apis/discovery/validation"
	"k8s.io/kubernetes/pkg/apis/resource"
	resourcevalidation "k8s.io/kubernetes/pkg/apis/resource/validation"
	"k8s.io/kubernetes/pkg/features"
	volumevalidation "k8s.io/kubernetes/pkg/volume/validation"
	podsecurity "k8s.io/pod-security-admission/api"
)

// directStrategies holds the other kinds. Each follows its strategy.go under
// pkg/registry in k8s.io/kubernetes, less what cannot change a verdict.
var directStrategies = sync.OnceValue(func() map[string]strategy {
	all := map[string]strategy{
		"/ConfigMap":      plain(validation.ValidateConfigMap, validation.ValidateConfigMapUpdate).in(""),
		"/Endpoints":      plain(validation.ValidateEndpointsCreate, validation.ValidateEndpointsUpdate).in(""),
		"/Secret":         plain(validation.ValidateSecret, validation.ValidateSecretUpdate).in(""),
		"/ServiceAccount": plain(validation.ValidateServiceAccount, validation.ValidateServiceAccountUpdate).in(""),
		"/Namespace": direct[*core.Namespace]{
			clusterScoped: true, validate: validateNamespace, update: validation.ValidateNamespaceUpdate,
		}.in(""),

		"/Node":                  nodeStrategy(),
		"/PersistentVolume":      volumeStrategy(),
		"/PersistentVolumeClaim": claimStrategy(),
		"/Pod":                   podStrategy(),
		"/ReplicationController": replicationControllerStrategy(),
		"/Service":               serviceStrategy(),
		"apps/ReplicaSet":        replicaSetStrategy(),
		"batch/Job":              jobStrategy(),

		definitionsGroup + "/CustomResourceDefinition": definitionStrategy(),
		aggregatorGroup + "/APIService": direct[*apiregistration.APIService]{
			clusterScoped: true,
			validate: func(service *apiregistration.APIService) field.ErrorList {
				return aggregatorvalidation.ValidateAPIService(context.Background(), service)
			},
		}.in(aggregatorGroup),

		certificates.GroupName + "/CertificateSigningRequest": direct[*certificates.CertificateSigningRequest]{
			clusterScoped: true, validate: certificatesvalidation.ValidateCertificateSigningRequestCreate,
			prepare: func(request *certificates.CertificateSigningRequest) {
				request.Status = certificates.CertificateSigningRequestStatus{}
			},
		}.in(certificates.GroupName),
		discovery.GroupName + "/EndpointSlice": plain(
			discoveryvalidation.ValidateEndpointSliceCreate, discoveryvalidation.ValidateEndpointSliceUpdate).in(discovery.GroupName),
		resource.GroupName + "/ResourceClaim": deviceStrategy(
			resourcevalidation.ValidateResourceClaim, resourcevalidation.ValidateResourceClaimUpdate),
		resource.GroupName + "/ResourceClaimTemplate": deviceStrategy(
			resourcevalidation.ValidateResourceClaimTemplate, resourcevalidation.ValidateResourceClaimTemplateUpdate),
	}
	maps.Copy(all, admissionStrategies())
	return all
})

// validateNamespace adds the PodSecurity plugin's verdict on its own labels.
func validateNamespace(namespace *core.Namespace) field.ErrorList {
	_, invalid := podsecurity.PolicyToEvaluate(namespace.Labels, podsecurity.Policy{})
	return append(validation.ValidateNamespace(namespace), invalid...)
}

func plain[T runtime.Object](validate func(T) field.ErrorList, update func(T, T) field.ErrorList) direct[T] {
	return direct[T]{validate: validate, update: update}
}

func deviceStrategy[T runtime.Object](validate func(T) field.ErrorList, update func(T, T) field.ErrorList) strategy {
	return direct[T]{validate: validate, update: update, normalize: resourcevalidation.ResourceNormalizationRules}.in(resource.GroupName)
}

func nodeStrategy() strategy {
	const gate = features.InPlacePodVerticalScalingSchedulerPreemption
	prepare := func(node *core.Node) {
		node.Spec.ConfigSource = nil //nolint:staticcheck // The server drops this deprecated field.
		if !utilfeature.DefaultFeatureGate.Enabled(gate) {
			node.Spec.PodPreemptionPolicy = nil
		}
	}
	return direct[*core.Node]{
		clusterScoped: true, validate: validation.ValidateNode, option: gate,
		prepare: prepare, prepareUpdate: func(node, _ *core.Node) { prepare(node) },
	}.in("")
}

func volumeStrategy() strategy {
	return direct[*core.PersistentVolume]{
		clusterScoped: true,
		prepare:       func(volume *core.PersistentVolume) { pvutil.DropDisabledSpecFields(&volume.Spec, nil) },
		prepareUpdate: func(volume, old *core.PersistentVolume) { pvutil.DropDisabledSpecFields(&volume.Spec, &old.Spec) },
		validate: func(volume *core.PersistentVolume) field.ErrorList {
			invalid := validation.ValidatePersistentVolume(volume, validation.ValidationOptionsForPersistentVolume(volume, nil))
			return append(invalid, volumevalidation.ValidatePersistentVolume(volume)...)
		},
		update: func(volume, old *core.PersistentVolume) field.ErrorList {
			return validation.ValidatePersistentVolumeUpdate(volume, old, validation.ValidationOptionsForPersistentVolume(volume, old))
		},
	}.in("")
}

func claimStrategy() strategy {
	prepare := func(spec, old *core.PersistentVolumeClaimSpec) {
		pvcutil.DropDisabledFields(spec, old)
		pvcutil.EnforceDataSourceBackwardsCompatibility(spec, old)
		pvcutil.NormalizeDataSources(spec)
	}
	return direct[*core.PersistentVolumeClaim]{
		prepare: func(claim *core.PersistentVolumeClaim) { prepare(&claim.Spec, nil) },
		prepareUpdate: func(claim, old *core.PersistentVolumeClaim) {
			claim.Status = old.Status
			prepare(&claim.Spec, &old.Spec)
		},
		validate: func(claim *core.PersistentVolumeClaim) field.ErrorList {
			return validation.ValidatePersistentVolumeClaim(claim, validation.ValidationOptionsForPersistentVolumeClaim(claim, nil))
		},
		update: func(claim, old *core.PersistentVolumeClaim) field.ErrorList {
			return validation.ValidatePersistentVolumeClaimUpdate(claim, old, validation.ValidationOptionsForPersistentVolumeClaim(claim, old))
		},
	}.in("")
}

func podStrategy() strategy {
	// The ServiceAccount plugin does this before validation looks.
	admit := func(pod *core.Pod) {
		pod.Spec.ServiceAccountName = cmp.Or(pod.Spec.ServiceAccountName, "default")
		pod.Spec.DeprecatedServiceAccount = pod.Spec.ServiceAccountName //nolint:staticcheck // The server still fills it in.
	}
	return direct[*core.Pod]{
		prepare: func(pod *core.Pod) {
			pod.Status = core.PodStatus{}
			admit(pod)
			podutil.DropDisabledPodFields(pod, nil)
			podutil.DefaultPodLevelResources(pod)
		},
		prepareUpdate: func(pod, old *core.Pod) {
			admit(pod)
			podutil.DropDisabledPodFields(pod, old)
			// The Priority plugin set these from a class that is not in sight.
			if old.Spec.Priority == nil && (old.Spec.PriorityClassName != "" || pod.Spec.Priority != nil && *pod.Spec.Priority == 0) {
				old.Spec.Priority = pod.Spec.Priority
			}
			if old.Spec.PreemptionPolicy == nil {
				old.Spec.PreemptionPolicy = pod.Spec.PreemptionPolicy
			}
		},
		validate: func(pod *core.Pod) field.ErrorList {
			options := podutil.GetValidationOptionsFromPodSpecAndMeta(&pod.Spec, nil, &pod.ObjectMeta, nil)
			options.ResourceIsPod = true
			return validation.ValidatePodCreate(pod, options)
		},
		update: func(pod, old *core.Pod) field.ErrorList {
			options := podutil.GetValidationOptionsFromPodSpecAndMeta(&pod.Spec, &old.Spec, &pod.ObjectMeta, &old.ObjectMeta)
			options.ResourceIsPod = true
			return validation.ValidatePodUpdate(pod, old, options)
		},
	}.in("")
}

func replicaSetStrategy() strategy {
	return direct[*apps.ReplicaSet]{
		prepare: func(set *apps.ReplicaSet) { podutil.DropDisabledTemplateFields(&set.Spec.Template, nil) },
		validate: func(set *apps.ReplicaSet) field.ErrorList {
			return appsvalidation.ValidateReplicaSet(set, podutil.GetValidationOptionsFromPodTemplate(&set.Spec.Template, nil))
		},
		update: func(set, old *apps.ReplicaSet) field.ErrorList {
			return appsvalidation.ValidateReplicaSetUpdate(set, old, podutil.GetValidationOptionsFromPodTemplate(&set.Spec.Template, &old.Spec.Template))
		},
	}.in(apps.GroupName)
}

func replicationControllerStrategy() strategy {
	return direct[*core.ReplicationController]{
		prepare: func(set *core.ReplicationController) { podutil.DropDisabledTemplateFields(set.Spec.Template, nil) },
		validate: func(set *core.ReplicationController) field.ErrorList {
			return validation.ValidateReplicationController(set, podutil.GetValidationOptionsFromPodTemplate(set.Spec.Template, nil))
		},
	}.in("")
}

// settle gives a new object the status that its controller soon writes, where an update depends on it.
func settle(internal runtime.Object) {
	switch object := internal.(type) {
	case *core.PersistentVolumeClaim:
		object.Status = core.PersistentVolumeClaimStatus{Phase: core.ClaimBound, Capacity: object.Spec.Resources.Requests}
	case *apiextensions.CustomResourceDefinition:
		object.Status.AcceptedNames = object.Spec.Names
		apiextensions.SetCRDCondition(object, apiextensions.CustomResourceDefinitionCondition{
			Type: apiextensions.Established, Status: apiextensions.ConditionTrue,
		})
	}
}
