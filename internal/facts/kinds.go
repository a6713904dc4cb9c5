package facts

import (
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Kind is a kind of object that is saved, and the parts of it that are kept.
// What is kept is listed, not what is dropped: annotations, a class's parameters
// and a volume's source can all hold credentials.
type Kind struct {
	Name string // group/Kind

	fields              string   // paths with dots, which lead through lists
	labels, annotations []string // a final * matches any ending

	// finish edits what is left, and reports whether that is of any use.
	finish func(fields map[string]any) bool
}

// The kinds that other code names.
const (
	CRDs       = "apiextensions.k8s.io/CustomResourceDefinition"
	Namespaces = "/Namespace"
	Volumes    = "/PersistentVolume"

	nodeKind  = "/Node"
	classKind = "storage.k8s.io/StorageClass"
)

const (
	cinderZone    = "topology.cinder.csi.openstack.org/zone"
	generalZone   = "topology.kubernetes.io/zone"
	uidRange      = "openshift.io/sa.scc.uid-range"
	provisionedBy = "pv.kubernetes.io/provisioned-by"

	bindingFields = "roleRef subjects.kind subjects.name subjects.namespace"
)

// NamedKinds lists the kinds of which only the names are saved.
var NamedKinds = []string{"/ConfigMap", "/Secret", "/ServiceAccount"}

// Kinds lists the kinds whose objects are saved. The role in docs/snapshot.md must cover them.
var Kinds = []Kind{
	{Name: Namespaces, labels: []string{"*"}, annotations: []string{uidRange, "openshift.io/sa.scc.supplemental-groups", "openshift.io/sa.scc.mcs"}},
	{Name: nodeKind, fields: "spec.providerID", finish: keepOnlyProvider, labels: []string{
		"topology.*", "node-role.kubernetes.io/*", "kubernetes.io/arch", "kubernetes.io/os", "minikube.k8s.io/primary",
	}},
	{
		Name:        Volumes,
		fields:      "spec.storageClassName spec.persistentVolumeReclaimPolicy spec.claimRef.namespace spec.claimRef.name",
		annotations: []string{provisionedBy, "volume.beta.kubernetes.io/storage-class"},
	},
	{
		Name: classKind,
		// Of several default classes, the newest counts.
		fields: `metadata.creationTimestamp provisioner reclaimPolicy volumeBindingMode allowVolumeExpansion allowedTopologies
			parameters.availability parameters.type parameters.onDelete parameters.archiveOnDelete parameters.bucketName`,
		annotations: []string{
			"storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class",
			"storageclass.kubevirt.io/is-default-virt-class",
		},
	},
	{Name: "storage.k8s.io/VolumeAttributesClass", fields: "driverName"},
	{Name: "snapshot.storage.k8s.io/VolumeSnapshotClass", fields: "driver deletionPolicy"},
	{Name: "networking.k8s.io/IngressClass", fields: "spec.controller", annotations: []string{"ingressclass.kubernetes.io/is-default-class"}},
	{Name: "gateway.networking.k8s.io/GatewayClass", fields: "spec.controllerName"},
	{Name: "node.k8s.io/RuntimeClass", fields: "handler"},
	{Name: "scheduling.k8s.io/PriorityClass", fields: "value globalDefault preemptionPolicy"},

	{Name: "rbac.authorization.k8s.io/Role", fields: "rules", annotations: []string{"ensemblectl/owns"}},
	// A ClusterRole is aggregated by any of its labels.
	{Name: "rbac.authorization.k8s.io/ClusterRole", fields: "rules aggregationRule", labels: []string{"*"}, annotations: []string{"ensemblectl/owns"}},
	{Name: "rbac.authorization.k8s.io/RoleBinding", fields: bindingFields, finish: dropPeopleFromBinding},
	{Name: "rbac.authorization.k8s.io/ClusterRoleBinding", fields: bindingFields, finish: dropPeopleFromBinding},
	{
		Name: "security.openshift.io/SecurityContextConstraints",
		fields: `priority users groups runAsUser fsGroup supplementalGroups seLinuxContext seccompProfiles
			volumes allowedFlexVolumes readOnlyRootFilesystem userNamespaceLevel allowedUnsafeSysctls forbiddenSysctls
			allowedCapabilities defaultAddCapabilities requiredDropCapabilities
			allowPrivilegedContainer allowPrivilegeEscalation defaultAllowPrivilegeEscalation
			allowHostDirVolumePlugin allowHostIPC allowHostNetwork allowHostPID allowHostPorts`,
		finish: dropPeopleFromSCC,
	},
	{
		Name: CRDs,
		fields: `spec.group spec.names spec.scope spec.preserveUnknownFields spec.versions.name spec.versions.served spec.versions.storage
			spec.versions.deprecated spec.versions.schema spec.versions.subresources`,
		finish: dropSchemaProse,
	},
}

// KindOf returns an object's row of [Kinds], if it has one.
func KindOf(id manifest.ID) (Kind, bool) {
	i := slices.IndexFunc(Kinds, func(kind Kind) bool { return kind.Name == kindName(id) })
	if i < 0 {
		return Kind{}, false
	}
	return Kinds[i], true
}

func kindName(id manifest.ID) string { return id.Group + "/" + id.Kind }

// keepOnlyProvider drops the machine's ID from a node's providerID.
func keepOnlyProvider(node map[string]any) bool {
	spec := mapAt(node, "spec")
	if provider, _, ok := strings.Cut(textAt(spec, "providerID"), ":"); ok {
		spec["providerID"] = provider + "://"
	} else {
		delete(node, "spec")
	}
	return true
}

// isPerson reports whether a user or group cannot hold a pod's account. People's
// names are of no use to the rules, and do not belong in Git.
func isPerson(name any) bool {
	text, _ := name.(string)
	return !strings.HasPrefix(text, "system:")
}

func dropPeopleFromBinding(binding map[string]any) bool {
	subjects := slices.DeleteFunc(listAt(binding, "subjects"), func(item any) bool {
		subject, _ := item.(map[string]any)
		return textAt(subject, "kind") != "ServiceAccount" && isPerson(subject["name"])
	})
	binding["subjects"] = subjects
	return len(subjects) > 0
}

func dropPeopleFromSCC(scc map[string]any) bool {
	for _, key := range []string{"users", "groups"} {
		if names := listAt(scc, key); names != nil {
			scc[key] = slices.DeleteFunc(names, isPerson)
		}
	}
	return true
}

// dropSchemaProse removes what validates nothing, which is most of a CRD.
func dropSchemaProse(crd map[string]any) bool {
	for _, item := range listAt(mapAt(crd, "spec"), "versions") {
		version, _ := item.(map[string]any)
		dropProse(mapAt(version, "schema")["openAPIV3Schema"])
	}
	return true
}

// dropProse follows only the keys that hold schemas, since a property or a
// default's key may itself be named description.
func dropProse(schemaOrList any) {
	switch schema := schemaOrList.(type) {
	case []any:
		for _, item := range schema {
			dropProse(item)
		}
	case map[string]any:
		for _, key := range []string{"description", "title", "example", "externalDocs"} {
			delete(schema, key)
		}
		for _, key := range []string{"items", "additionalProperties", "allOf", "anyOf", "oneOf", "not"} {
			dropProse(schema[key])
		}
		for _, property := range mapAt(schema, "properties") {
			dropProse(property)
		}
	}
}
