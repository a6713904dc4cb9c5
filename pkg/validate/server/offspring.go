package server

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
)

// revisionHash is as long as the hash of a template usually is, and at most.
const revisionHash = "xxxxxxxxxx"

// validateOffspring validates what a valid workload's controller makes of it.
func validateOffspring(workload runtime.Object) field.ErrorList {
	var template *corev1.PodTemplateSpec
	switch object := workload.(type) {
	case *appsv1.StatefulSet:
		return validateMember(object)
	case *batchv1.CronJob:
		job := &batchv1.Job{ObjectMeta: metadataFrom(object.Spec.JobTemplate.ObjectMeta, "job"), Spec: *object.Spec.JobTemplate.Spec.DeepCopy()}
		invalid := validateMade(batchv1.SchemeGroupVersion.WithKind("Job"), job)
		if len(invalid) == 0 {
			invalid = validateOffspring(job)
		}
		return below("spec.jobTemplate", invalid)
	case *appsv1.Deployment:
		template = &object.Spec.Template
	case *appsv1.DaemonSet:
		template = &object.Spec.Template
	case *appsv1.ReplicaSet:
		template = &object.Spec.Template
	case *batchv1.Job:
		template = &object.Spec.Template
	case *corev1.ReplicationController:
		template = object.Spec.Template
	default:
		return nil
	}
	return validatePod(podFrom(template, "pod"))
}

// metadataFrom keeps what a controller copies from a template.
func metadataFrom(template metav1.ObjectMeta, name string) metav1.ObjectMeta {
	copied := template.DeepCopy()
	return metav1.ObjectMeta{Name: name, Labels: copied.Labels, Annotations: copied.Annotations, Finalizers: copied.Finalizers}
}

func podFrom(template *corev1.PodTemplateSpec, name string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metadataFrom(template.ObjectMeta, name), Spec: *template.Spec.DeepCopy()}
}

func validatePod(pod *corev1.Pod) field.ErrorList {
	return below("spec.template", validateMade(corev1.SchemeGroupVersion.WithKind("Pod"), pod))
}

func validateMade(gvk schema.GroupVersionKind, made runtime.Object) field.ErrorList {
	fillMetadata(made.(metav1.Object), true)
	legacyscheme.Scheme.Default(made)
	return validateNew(gvk, made)
}

// validateMember follows newStatefulSetPod in pkg/controller/statefulset.
func validateMember(set *appsv1.StatefulSet) field.ErrorList {
	pod := podFrom(&set.Spec.Template, set.Name+"-0")
	pod.Spec.Hostname, pod.Spec.Subdomain = "", set.Spec.ServiceName
	var invalid field.ErrorList
	for i, template := range set.Spec.VolumeClaimTemplates {
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: metadataFrom(template.ObjectMeta, template.Name+"-"+pod.Name), Spec: *template.Spec.DeepCopy()}
		at := fmt.Sprintf("spec.volumeClaimTemplates[%d]", i)
		invalid = append(invalid, below(at, validateMade(corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"), claim))...)

		volume := corev1.Volume{Name: template.Name}
		volume.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}
		if same := slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == volume.Name }); same >= 0 {
			pod.Spec.Volumes[same] = volume
		} else {
			pod.Spec.Volumes = append(pod.Spec.Volumes, volume)
		}
	}
	if len(invalid) > 0 {
		return invalid
	}
	metav1.SetMetaDataLabel(&pod.ObjectMeta, appsv1.StatefulSetRevisionLabel, set.Name+"-"+revisionHash)
	invalid = validatePod(pod)
	for _, fault := range invalid {
		if fault.BadValue == set.Name+"-"+revisionHash {
			fault.Field, fault.BadValue = "metadata.name", set.Name
			fault.Detail = "with a hash of 11 characters makes the pods' revision label, which " + fault.Detail
		}
	}
	return invalid
}

func below(prefix string, invalid field.ErrorList) field.ErrorList {
	for _, fault := range invalid {
		fault.Field = prefix + "." + fault.Field
	}
	return invalid
}

// DefaultPod gives a template the defaults that a pod made of it has, such as its host ports.
func DefaultPod(template *corev1.PodTemplateSpec) error {
	release, err := emulate(Newest)
	if err != nil {
		return err
	}
	defer release()
	pod := &corev1.Pod{Spec: template.Spec}
	legacyscheme.Scheme.Default(pod)
	template.Spec = pod.Spec
	return nil
}
