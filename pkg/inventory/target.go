package inventory

import (
	"cmp"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A Target is what an Application sends, and where. A hub's rules see no more than this of a spoke.
type Target struct {
	Position // of the Application
	Aliases
	Objects []Sent
}

// Aliases are what Argo CD may call a cluster. An empty list is unknown.
type Aliases struct {
	Names, Servers []string
}

// A Sent is an object's identity, by where it lands.
type Sent struct {
	manifest.ID
	ClusterScoped bool
	Namespaced    bool // neither is set for a custom kind whose definition is not in sight
}

// Sender returns the function that places objects on a cluster which has some definitions.
func Sender(definitions []manifest.Object) func(objects []manifest.Object, namespace string) []Sent {
	declared := scopes{}
	declared.add(definitions)
	return func(objects []manifest.Object, namespace string) []Sent {
		all := make([]Sent, len(objects))
		for i, object := range objects {
			_, defined := declared[kindOf(object.ID)]
			sent := Sent{ID: object.ID, ClusterScoped: declared.isClusterScoped(object.ID)}
			sent.Namespaced = !sent.ClusterScoped && (defined || hasKnownScopes(object.Group))
			sent.Namespace = cmp.Or(object.Namespace, namespace)
			all[i] = sent
		}
		return all
	}
}

// hasKnownScopes reports whether clusterScoped lists every cluster-scoped kind of a group.
func hasKnownScopes(group string) bool {
	switch group {
	case "networking.k8s.io", "rbac.authorization.k8s.io", "storage.k8s.io", "coordination.k8s.io", "discovery.k8s.io", "resource.k8s.io",
		"route.openshift.io", "apps.openshift.io", "build.openshift.io", "cert-manager.io", "gateway.networking.k8s.io", "monitoring.coreos.com":
		return true
	}
	return !strings.Contains(group, ".")
}
