package facts

import (
	"cmp"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// platformFields holds the fields that show what a cluster runs on.
type platformFields struct {
	Metadata    struct{ Labels, Annotations map[string]string }
	Spec        struct{ ProviderID string }
	Provisioner string
}

func (p platformFields) onOpenStack() bool { return strings.HasPrefix(p.Spec.ProviderID, "openstack:") }

// countNodes returns the number of nodes and their Nova zones. Another cloud's
// zones are left out, since the rules compare these with Cinder's.
func countNodes(objects []manifest.Object, distro string) (count int, zones []string) {
	for _, object := range objects {
		if kindName(object.ID) != nodeKind {
			continue
		}
		count++
		var node platformFields
		decode(object.JSON, &node)
		zone := node.Metadata.Labels[cinderZone]
		if node.onOpenStack() || distro == "openstack" {
			zone = cmp.Or(zone, node.Metadata.Labels[generalZone])
		}
		if zone != "" {
			zones = append(zones, zone)
		}
	}
	return count, sorted(zones)
}

// markedDistro returns the distro of which only a running cluster would hold one of the objects.
func markedDistro(objects []manifest.Object) string {
	var openshift, minikube, openstack bool
	for _, object := range objects {
		var p platformFields
		decode(object.JSON, &p)
		labels := p.Metadata.Labels
		openshift = openshift || object.Kind == "SecurityContextConstraints" || object.Group == "config.openshift.io" ||
			p.Metadata.Annotations[uidRange] != "" || labels["node.openshift.io/os_id"] != ""
		minikube = minikube || labels["minikube.k8s.io/name"] != "" || p.Provisioner == "k8s.io/minikube-hostpath"
		openstack = openstack || p.onOpenStack() || labels[cinderZone] != "" ||
			p.Provisioner == "cinder.csi.openstack.org" || p.Provisioner == "kubernetes.io/cinder"
	}
	switch { // the earlier may run on the later
	case openshift:
		return "openshift"
	case minikube:
		return "minikube"
	case openstack:
		return "openstack"
	}
	return ""
}
