package server

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/registry/apps/controllerrevision"
	"k8s.io/kubernetes/pkg/registry/apps/daemonset"
	"k8s.io/kubernetes/pkg/registry/apps/deployment"
	"k8s.io/kubernetes/pkg/registry/apps/statefulset"
	"k8s.io/kubernetes/pkg/registry/autoscaling/horizontalpodautoscaler"
	"k8s.io/kubernetes/pkg/registry/batch/cronjob"
	"k8s.io/kubernetes/pkg/registry/certificates/clustertrustbundle"
	"k8s.io/kubernetes/pkg/registry/coordination/lease"
	"k8s.io/kubernetes/pkg/registry/core/limitrange"
	"k8s.io/kubernetes/pkg/registry/core/podtemplate"
	"k8s.io/kubernetes/pkg/registry/core/resourcequota"
	"k8s.io/kubernetes/pkg/registry/flowcontrol/flowschema"
	"k8s.io/kubernetes/pkg/registry/flowcontrol/prioritylevelconfiguration"
	"k8s.io/kubernetes/pkg/registry/networking/ingress"
	"k8s.io/kubernetes/pkg/registry/networking/ingressclass"
	"k8s.io/kubernetes/pkg/registry/networking/ipaddress"
	"k8s.io/kubernetes/pkg/registry/networking/networkpolicy"
	"k8s.io/kubernetes/pkg/registry/networking/servicecidr"
	"k8s.io/kubernetes/pkg/registry/node/runtimeclass"
	"k8s.io/kubernetes/pkg/registry/policy/poddisruptionbudget"
	"k8s.io/kubernetes/pkg/registry/rbac/clusterrole"
	"k8s.io/kubernetes/pkg/registry/rbac/clusterrolebinding"
	"k8s.io/kubernetes/pkg/registry/rbac/role"
	"k8s.io/kubernetes/pkg/registry/rbac/rolebinding"
	"k8s.io/kubernetes/pkg/registry/resource/deviceclass"
	"k8s.io/kubernetes/pkg/registry/resource/devicetaintrule"
	"k8s.io/kubernetes/pkg/registry/scheduling/podgroup"
	"k8s.io/kubernetes/pkg/registry/scheduling/priorityclass"
	"k8s.io/kubernetes/pkg/registry/scheduling/workload"
	"k8s.io/kubernetes/pkg/registry/storage/csidriver"
	"k8s.io/kubernetes/pkg/registry/storage/csinode"
	"k8s.io/kubernetes/pkg/registry/storage/csistoragecapacity"
	"k8s.io/kubernetes/pkg/registry/storage/storageclass"
	"k8s.io/kubernetes/pkg/registry/storage/volumeattachment"
	"k8s.io/kubernetes/pkg/registry/storage/volumeattributesclass"
)

// A strategy is how the server prepares and validates one kind.
type strategy = rest.RESTCreateUpdateStrategy

// upstreamStrategies holds, by group and kind, those that can be imported without etcd.
var upstreamStrategies = sync.OnceValue(func() map[string]strategy {
	return map[string]strategy{
		"apps/DaemonSet":                          daemonset.Strategy,
		"apps/Deployment":                         deployment.Strategy,
		"apps/StatefulSet":                        statefulset.Strategy,
		"apps/ControllerRevision":                 controllerrevision.Strategy,
		"autoscaling/HorizontalPodAutoscaler":     horizontalpodautoscaler.Strategy,
		"batch/CronJob":                           cronjob.Strategy,
		"certificates.k8s.io/ClusterTrustBundle":  clustertrustbundle.Strategy,
		"coordination.k8s.io/Lease":               lease.Strategy,
		"/LimitRange":                             limitrange.Strategy,
		"/PodTemplate":                            podtemplate.Strategy,
		"/ResourceQuota":                          resourcequota.Strategy,
		"flowcontrol.apiserver.k8s.io/FlowSchema": flowschema.Strategy,
		"flowcontrol.apiserver.k8s.io/PriorityLevelConfiguration": prioritylevelconfiguration.Strategy,
		"networking.k8s.io/Ingress":                               ingress.Strategy,
		"networking.k8s.io/IngressClass":                          ingressclass.Strategy,
		"networking.k8s.io/IPAddress":                             ipaddress.Strategy,
		"networking.k8s.io/NetworkPolicy":                         networkpolicy.Strategy,
		"networking.k8s.io/ServiceCIDR":                           servicecidr.Strategy,
		"node.k8s.io/RuntimeClass":                                runtimeclass.Strategy,
		"policy/PodDisruptionBudget":                              poddisruptionbudget.Strategy,
		"rbac.authorization.k8s.io/ClusterRole":                   clusterrole.Strategy,
		"rbac.authorization.k8s.io/ClusterRoleBinding":            clusterrolebinding.Strategy,
		"rbac.authorization.k8s.io/Role":                          role.Strategy,
		"rbac.authorization.k8s.io/RoleBinding":                   rolebinding.Strategy,
		"resource.k8s.io/DeviceClass":                             deviceclass.Strategy,
		"scheduling.k8s.io/PriorityClass":                         priorityclass.Strategy,
		"resource.k8s.io/DeviceTaintRule":                         devicetaintrule.Strategy,
		"scheduling.k8s.io/PodGroup":                              podgroup.NewStrategy(),
		"scheduling.k8s.io/Workload":                              workload.Strategy,
		"storage.k8s.io/CSINode":                                  csinode.Strategy,
		"storage.k8s.io/CSIStorageCapacity":                       csistoragecapacity.Strategy,
		"storage.k8s.io/VolumeAttachment":                         volumeattachment.Strategy,
		"storage.k8s.io/CSIDriver":                                csidriver.Strategy,
		"storage.k8s.io/StorageClass":                             storageclass.Strategy,
		"storage.k8s.io/VolumeAttributesClass":                    volumeattributesclass.Strategy,
	}
})

func strategyOf(gvk schema.GroupVersionKind) strategy {
	name := gvk.Group + "/" + gvk.Kind
	if known, ok := upstreamStrategies()[name]; ok {
		return known
	}
	if known, ok := directStrategies()[name]; ok {
		return known
	}
	return metadataStrategy{}
}
