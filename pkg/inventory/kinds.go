package inventory

import (
	"slices"
	"strings"
	"sync"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A groupKind names a kind of object, whatever its version.
type groupKind struct{ group, kind string }

func kindOf(id manifest.ID) groupKind { return groupKind{id.Group, id.Kind} }

// IsCRD reports whether an object is a CustomResourceDefinition.
func IsCRD(id manifest.ID) bool {
	return kindOf(id) == groupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}
}

// IsDeployer reports whether an object deploys manifests that are kept elsewhere.
func IsDeployer(id manifest.ID) bool {
	return deployers(kindOf(id))
}

// IsClusterScoped reports whether a well-known kind has no namespace.
func IsClusterScoped(group, kind string) bool { return clusterScoped(groupKind{group, kind}) }

// clusterScoped lists, by group, the kinds that have no namespace. A
// CustomResourceDefinition in the input overrides it.
var clusterScoped = kindSet(map[string]string{
	"":                             "ComponentStatus Namespace Node PersistentVolume",
	"admissionregistration.k8s.io": "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration",
	"apiextensions.k8s.io":         "CustomResourceDefinition",
	"apiregistration.k8s.io":       "APIService",
	"certificates.k8s.io":          "CertificateSigningRequest ClusterTrustBundle",
	"flowcontrol.apiserver.k8s.io": "FlowSchema PriorityLevelConfiguration",
	"networking.k8s.io":            "IPAddress IngressClass ServiceCIDR",
	"node.k8s.io":                  "RuntimeClass",
	"policy":                       "PodSecurityPolicy",
	"rbac.authorization.k8s.io":    "ClusterRole ClusterRoleBinding",
	"resource.k8s.io":              "DeviceClass DeviceTaintRule ResourceSlice",
	"scheduling.k8s.io":            "PriorityClass",
	"storage.k8s.io":               "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass",

	"authorization.openshift.io":          "ClusterRole ClusterRoleBinding",
	"config.openshift.io":                 "APIServer Authentication Build ClusterOperator ClusterVersion Console DNS FeatureGate Image ImageDigestMirrorSet ImageTagMirrorSet Infrastructure Ingress Network Node OAuth OperatorHub Project Proxy Scheduler",
	"console.openshift.io":                "ConsoleCLIDownload ConsoleExternalLogLink ConsoleLink ConsoleNotification ConsolePlugin ConsoleQuickStart ConsoleYAMLSample",
	"imageregistry.operator.openshift.io": "Config ImagePruner",
	"machineconfiguration.openshift.io":   "ContainerRuntimeConfig KubeletConfig MachineConfig MachineConfigPool",
	"oauth.openshift.io":                  "OAuthClient",
	"operator.openshift.io":               "ClusterCSIDriver Console DNS ImageContentSourcePolicy Network Storage",
	"project.openshift.io":                "Project ProjectRequest",
	"quota.openshift.io":                  "ClusterResourceQuota",
	"security.openshift.io":               "RangeAllocation SecurityContextConstraints",
	"user.openshift.io":                   "Group Identity User",

	"cert-manager.io":           "ClusterIssuer",
	"external-secrets.io":       "ClusterExternalSecret ClusterSecretStore",
	"gateway.networking.k8s.io": "GatewayClass",
	"keda.sh":                   "ClusterTriggerAuthentication",
	"kyverno.io":                "ClusterCleanupPolicy ClusterPolicy",
	"snapshot.storage.k8s.io":   "VolumeSnapshotClass VolumeSnapshotContent",
	"templates.gatekeeper.sh":   "ConstraintTemplate",
})

// deployers lists, by group, the kinds that deploy manifests kept elsewhere.
var deployers = kindSet(map[string]string{
	"apps.open-cluster-management.io": "Subscription",
	"argoproj.io":                     "Application ApplicationSet",
	"fleet.cattle.io":                 "GitRepo",
	"fluxcd.controlplane.io":          "ResourceSet",
	"helm.cattle.io":                  "HelmChart",
	"helm.crossplane.io":              "Release",
	"helm.fluxcd.io":                  "HelmRelease",
	"helm.toolkit.fluxcd.io":          "HelmRelease",
	"kappctrl.k14s.io":                "App",
	"kustomize.toolkit.fluxcd.io":     "Kustomization",
	"olm.operatorframework.io":        "ClusterExtension",
	"operators.coreos.com":            "Subscription",
	"packaging.carvel.dev":            "PackageInstall",
	"template.openshift.io":           "Template TemplateInstance",
})

func kindSet(groups map[string]string) func(groupKind) bool {
	split := sync.OnceValue(func() map[string][]string {
		kinds := make(map[string][]string, len(groups))
		for group, names := range groups {
			kinds[group] = strings.Fields(names)
		}
		return kinds
	})
	return func(kind groupKind) bool { return slices.Contains(split()[kind.group], kind.kind) }
}
