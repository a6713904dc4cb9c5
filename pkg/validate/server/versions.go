package server

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
)

// Never is the minor that removes a version which is here to stay.
const Never = math.MaxInt

// A Version is one version of a built-in kind, with the minors that serve it.
type Version struct {
	schema.GroupVersionKind
	Introduced int // the first minor that serves it; 0 if that is not recorded
	Removed    int // the first that does not
}

// ServedBy reports whether a minor has the version. An alpha or a beta may still be switched off.
func (v Version) ServedBy(minor int) bool { return v.Introduced <= minor && minor < v.Removed }

// IsOffByDefault holds for every alpha, and for the betas that came in 1.24 or later, but for those of flow control.
func (v Version) IsOffByDefault() bool {
	isNewBeta := strings.Contains(v.Version, "beta") && v.Introduced >= 24 && v.Group != "flowcontrol.apiserver.k8s.io"
	return isNewBeta || strings.Contains(v.Version, "alpha")
}

// unrecorded gives the removals that upstream's types cannot tell, since they are deleted or have no lifecycle.
var unrecorded = []struct {
	group, version string
	removed        int
	kinds          []string
}{
	{"autoscaling", "v2beta1", 25, []string{"HorizontalPodAutoscaler"}},
	{"autoscaling", "v2beta2", 26, []string{"HorizontalPodAutoscaler"}},
	{"batch", "v2alpha1", 21, []string{"CronJob"}},
	{"extensions", "v1beta1", 16, []string{"PodSecurityPolicy"}},
	{"flowcontrol.apiserver.k8s.io", "v1alpha1", 21, []string{"FlowSchema", "PriorityLevelConfiguration"}},
	{"node.k8s.io", "v1alpha1", 24, []string{"RuntimeClass"}},
	{"policy", "v1beta1", 25, []string{"PodSecurityPolicy"}},
	{"rbac.authorization.k8s.io", "v1alpha1", 23, []string{"ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"}},
	{"scheduling.k8s.io", "v1alpha1", 23, []string{"PriorityClass"}},
	{"settings.k8s.io", "v1alpha1", 20, []string{"PodPreset"}},
}

// VersionOf returns a version that Kubernetes has or once had.
func VersionOf(gvk schema.GroupVersionKind) (Version, bool) {
	found := Version{GroupVersionKind: gvk, Removed: Never}
	for _, row := range unrecorded {
		if row.group == gvk.Group && row.version == gvk.Version && slices.Contains(row.kinds, gvk.Kind) {
			found.Removed = row.removed
			return found, true
		}
	}
	kind, ok := BuiltIn(gvk).(builtIn)
	if !ok {
		return found, false
	}
	object := reflect.New(kind.goType).Interface()
	if recorded, ok := object.(interface{ APILifecycleIntroduced() (int, int) }); ok {
		_, found.Introduced = recorded.APILifecycleIntroduced()
	}
	if recorded, ok := object.(interface{ APILifecycleRemoved() (int, int) }); ok {
		_, found.Removed = recorded.APILifecycleRemoved()
	}
	return found, true
}

// Versions lists every version whose type is still there, the most stable and newest first.
var Versions = sync.OnceValue(func() (all []Version) {
	for _, scheme := range []*runtime.Scheme{legacyscheme.Scheme, delegatedScheme()} {
		for gvk := range scheme.AllKnownTypes() {
			if found, ok := VersionOf(gvk); ok {
				all = append(all, found)
			}
		}
	}
	slices.SortFunc(all, func(a, b Version) int {
		return cmp.Or(version.CompareKubeAwareVersionStrings(b.Version, a.Version), cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})
	return all
})
