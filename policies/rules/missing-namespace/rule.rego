# METADATA
# title: Object has no namespace to land in
# description: Neither Flux nor Argo CD falls back on a default namespace, so the sync fails.
# custom:
#   level: error
#   help: set metadata.namespace, or namespace in the kustomization
package ensemble.rules["missing-namespace"]

import data.ensemble.lib.controllers
import data.ensemble.lib.values

findings contains {"object": item, "path": ["metadata", "namespace"], "message": message, "help": help} if {
	some [item, owner] in _without_namespace
	_namespaced(item)
	message := sprintf(
		"the sync will fail: this object names no namespace, and %s %s supplies none",
		[owner.kind, owner.metadata.name],
	)
	help := sprintf(
		"set metadata.namespace, namespace in the kustomization, or %s in the %s",
		[values.dotted(_namespace_fields[values.kind(owner)]), owner.kind],
	)
}

undecided contains {"object": item, "fact": "the kind's CRD, for its scope,"} if {
	some [item, _] in _without_namespace
	not _namespaced(item)
}

_namespace_fields := {
	"kustomize.toolkit.fluxcd.io/Kustomization": ["spec", "targetNamespace"],
	"argoproj.io/Application": ["spec", "destination", "namespace"],
}

# By unit, its owner, if that supplies no namespace.
_silent_owners := {name: unit.owners[0].object |
	some name, unit in input.units
	_supplies_none(unit.owners[0].object)
}

_supplies_none(owner) if object.get(owner, _namespace_fields[values.kind(owner)], "") == ""

_without_namespace := [[item, owner] |
	count(_silent_owners) > 0
	some item in input.objects
	owner := _silent_owners[item.ensemble.overlay]
	item.ensemble.namespace != ""
	object.get(item, ["metadata", "namespace"], "") == ""
	not controllers.withheld(item)
	not controllers.ignored(item)
]

# The input takes any kind that it does not know for a namespaced one, which is no proof.
_namespaced(item) if item.kind in split(_known[item.ensemble.group], " ")

_namespaced(item) if [item.ensemble.group, item.kind] in _declared

_declared := {[crd.spec.group, crd.spec.names.kind] |
	some crd in input.kinds["apiextensions.k8s.io/CustomResourceDefinition"]
	crd.spec.scope == "Namespaced"
}

_known := {
	"": concat(" ", [
		"ConfigMap Endpoints LimitRange PersistentVolumeClaim Pod PodTemplate",
		"ReplicationController ResourceQuota Secret Service ServiceAccount",
	]),
	"apps": "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
	"autoscaling": "HorizontalPodAutoscaler",
	"batch": "CronJob Job",
	"coordination.k8s.io": "Lease",
	"discovery.k8s.io": "EndpointSlice",
	"networking.k8s.io": "Ingress NetworkPolicy",
	"policy": "PodDisruptionBudget",
	"rbac.authorization.k8s.io": "Role RoleBinding",
	"resource.k8s.io": "ResourceClaim ResourceClaimTemplate",
	"apps.openshift.io": "DeploymentConfig",
	"build.openshift.io": "BuildConfig",
	"image.openshift.io": "ImageStream",
	"route.openshift.io": "Route",
	"template.openshift.io": "Template",
	"argoproj.io": "Application ApplicationSet AppProject Rollout",
	"bitnami.com": "SealedSecret",
	"cert-manager.io": "Certificate Issuer",
	"external-secrets.io": "ExternalSecret PushSecret SecretStore",
	"gateway.networking.k8s.io": "Gateway GRPCRoute HTTPRoute ReferenceGrant TCPRoute TLSRoute UDPRoute",
	"helm.toolkit.fluxcd.io": "HelmRelease",
	"image.toolkit.fluxcd.io": "ImagePolicy ImageRepository ImageUpdateAutomation",
	"kustomize.toolkit.fluxcd.io": "Kustomization",
	"monitoring.coreos.com": "Alertmanager AlertmanagerConfig PodMonitor Probe Prometheus PrometheusRule ServiceMonitor",
	"notification.toolkit.fluxcd.io": "Alert Provider Receiver",
	"operators.coreos.com": "CatalogSource OperatorGroup Subscription",
	"snapshot.storage.k8s.io": "VolumeSnapshot",
	"source.extensions.fluxcd.io": "ArtifactGenerator",
	"source.toolkit.fluxcd.io": "Bucket GitRepository HelmChart HelmRepository OCIRepository",
}
