package server

import (
	"slices"

	serviceutil "k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/validation"
)

// allocatedPort stands for a node port of the server's choice.
const allocatedPort = 32767

// serviceStrategy follows pkg/registry/core/service, whose storage fills in
// what its allocators choose. An address of the server's choice stays empty here.
func serviceStrategy() strategy {
	return direct[*core.Service]{
		prepare: allocate,
		prepareUpdate: func(service, old *core.Service) {
			keepAllocated(service, old)
			dropTypeDependentFields(service, old)
			allocate(service)
		},
		validate: validation.ValidateServiceCreate,
		update:   validation.ValidateServiceUpdate,
	}.in("")
}

func allocate(service *core.Service) {
	spec := &service.Spec
	if spec.ClusterIP != "" && len(spec.ClusterIPs) == 0 {
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
	if serviceutil.NeedsHealthCheck(service) && spec.HealthCheckNodePort == 0 {
		spec.HealthCheckNodePort = allocatedPort
	}
}

// keepAllocated follows patchAllocatedValues and normalizeClusterIPs. A value
// that is named for the first time is taken to be the one that the server chose.
func keepAllocated(service, old *core.Service) {
	now, was := &service.Spec, &old.Spec
	if serviceutil.NeedsHealthCheck(service) && serviceutil.NeedsHealthCheck(old) {
		if now.HealthCheckNodePort == 0 {
			now.HealthCheckNodePort = was.HealthCheckNodePort
		} else if was.HealthCheckNodePort == allocatedPort {
			was.HealthCheckNodePort = now.HealthCheckNodePort
		}
	}
	if now.Type == core.ServiceTypeExternalName || was.Type == core.ServiceTypeExternalName {
		return
	}
	if now.ClusterIP == "" {
		now.ClusterIP = was.ClusterIP
	}
	if now.ClusterIP != "" && (len(now.ClusterIPs) == 0 || now.ClusterIP != was.ClusterIP && slices.Equal(now.ClusterIPs, was.ClusterIPs)) {
		now.ClusterIPs = []string{now.ClusterIP}
		if now.ClusterIP == was.ClusterIP {
			now.ClusterIPs = was.ClusterIPs
		}
	}
	if len(now.IPFamilies) == 0 {
		now.IPFamilies = was.IPFamilies
	}
	if was.ClusterIP == "" && now.ClusterIP == core.ClusterIPNone {
		was.ClusterIP = "192.0.2.1" // whichever it was, it was not None
		was.ClusterIPs = []string{was.ClusterIP}
	}
}

// dropTypeDependentFields clears what only the old type could have, unless the update changes it.
func dropTypeDependentFields(service, old *core.Service) {
	now, was := &service.Spec, &old.Spec
	if now.Type == core.ServiceTypeExternalName && (now.ClusterIP == was.ClusterIP || now.ClusterIP == "") && slices.Equal(now.ClusterIPs, was.ClusterIPs) {
		now.ClusterIP, now.ClusterIPs = "", nil
	}
	if !serviceutil.NeedsHealthCheck(service) && now.HealthCheckNodePort == was.HealthCheckNodePort {
		now.HealthCheckNodePort = 0
	}
	if now.Type != core.ServiceTypeLoadBalancer && was.Type == core.ServiceTypeLoadBalancer {
		now.AllocateLoadBalancerNodePorts, now.LoadBalancerClass = nil, nil
	}
	if !serviceutil.ExternallyAccessible(service) && now.ExternalTrafficPolicy == was.ExternalTrafficPolicy {
		now.ExternalTrafficPolicy = ""
	}
}
