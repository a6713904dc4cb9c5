package server

import (
	"sync"

	extensionsinstall "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/install"
	"k8s.io/apimachinery/pkg/runtime"
	aggregatorinstall "k8s.io/kube-aggregator/pkg/apis/apiregistration/install"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	// Each of these adds its group to legacyscheme.Scheme.
	_ "k8s.io/kubernetes/pkg/apis/admissionregistration/install"
	_ "k8s.io/kubernetes/pkg/apis/apiserverinternal/install"
	_ "k8s.io/kubernetes/pkg/apis/apps/install"
	_ "k8s.io/kubernetes/pkg/apis/autoscaling/install"
	_ "k8s.io/kubernetes/pkg/apis/batch/install"
	_ "k8s.io/kubernetes/pkg/apis/certificates/install"
	_ "k8s.io/kubernetes/pkg/apis/coordination/install"
	_ "k8s.io/kubernetes/pkg/apis/core/install"
	_ "k8s.io/kubernetes/pkg/apis/discovery/install"
	_ "k8s.io/kubernetes/pkg/apis/events/install"
	_ "k8s.io/kubernetes/pkg/apis/extensions/install"
	_ "k8s.io/kubernetes/pkg/apis/flowcontrol/install"
	_ "k8s.io/kubernetes/pkg/apis/networking/install"
	_ "k8s.io/kubernetes/pkg/apis/node/install"
	_ "k8s.io/kubernetes/pkg/apis/policy/install"
	_ "k8s.io/kubernetes/pkg/apis/rbac/install"
	_ "k8s.io/kubernetes/pkg/apis/resource/install"
	_ "k8s.io/kubernetes/pkg/apis/scheduling/install"
	_ "k8s.io/kubernetes/pkg/apis/storage/install"
	_ "k8s.io/kubernetes/pkg/apis/storagemigration/install"
)

// The two groups that servers of their own serve, inside kube-apiserver.
const (
	definitionsGroup = "apiextensions.k8s.io"
	aggregatorGroup  = "apiregistration.k8s.io"
)

var delegatedScheme = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	extensionsinstall.Install(scheme)
	aggregatorinstall.Install(scheme)
	return scheme
})

func schemeOf(group string) *runtime.Scheme {
	if group == definitionsGroup || group == aggregatorGroup {
		return delegatedScheme()
	}
	return legacyscheme.Scheme
}

// IsBuiltInGroup reports whether Kubernetes itself defines an API group.
func IsBuiltInGroup(group string) bool { return schemeOf(group).IsGroupRegistered(group) }
