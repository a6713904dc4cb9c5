package server

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	jobutil "k8s.io/kubernetes/pkg/api/job"
	podutil "k8s.io/kubernetes/pkg/api/pod"
	"k8s.io/kubernetes/pkg/apis/batch"
	"k8s.io/kubernetes/pkg/apis/batch/validation"
	"k8s.io/kubernetes/pkg/features"
	"k8s.io/utils/ptr"
)

// jobStrategy follows pkg/registry/batch/job/strategy.go.
func jobStrategy() strategy {
	return direct[*batch.Job]{
		prepare: func(job *batch.Job) {
			if !ptr.Deref(job.Spec.ManualSelector, false) {
				generateSelector(job)
			}
			jobutil.DropDisabledFields(&job.Spec, nil)
			podutil.DropDisabledTemplateFields(&job.Spec.Template, nil)
		},
		prepareUpdate: func(job, old *batch.Job) {
			jobutil.DropDisabledFields(&job.Spec, &old.Spec)
			podutil.DropDisabledTemplateFields(&job.Spec.Template, &old.Spec.Template)
		},
		validate: func(job *batch.Job) field.ErrorList {
			return validation.ValidateJobCreate(job, validation.JobValidationOptions{
				PodValidationOptions: podutil.GetValidationOptionsFromPodTemplate(&job.Spec.Template, nil), RequirePrefixedLabels: true,
			})
		},
		update: func(job, old *batch.Job) field.ErrorList {
			suspended := ptr.Deref(old.Spec.Suspend, false) // and so taken never to have started
			return validation.ValidateJobUpdate(job, old, validation.JobValidationOptions{
				PodValidationOptions:             podutil.GetValidationOptionsFromPodTemplate(&job.Spec.Template, &old.Spec.Template),
				AllowMutableSchedulingDirectives: suspended,
				AllowMutablePodResources:         suspended && utilfeature.DefaultFeatureGate.Enabled(features.MutablePodResourcesForSuspendedJobs),
			})
		},
		option: features.WorkloadWithJob,
	}.in(batch.GroupName)
}

func generateSelector(job *batch.Job) {
	supply := func(labels *map[string]string, value string, keys ...string) {
		for _, key := range keys {
			if _, written := (*labels)[key]; !written {
				metadata := metav1.ObjectMeta{Labels: *labels}
				metav1.SetMetaDataLabel(&metadata, key, value)
				*labels = metadata.Labels
			}
		}
	}
	job.Spec.Selector = cmp.Or(job.Spec.Selector, &metav1.LabelSelector{})
	supply(&job.Spec.Template.Labels, job.Name, batch.LegacyJobNameLabel, batch.JobNameLabel)
	supply(&job.Spec.Template.Labels, string(job.UID), batch.LegacyControllerUidLabel, batch.ControllerUidLabel)
	supply(&job.Spec.Selector.MatchLabels, string(job.UID), batch.ControllerUidLabel)
}
