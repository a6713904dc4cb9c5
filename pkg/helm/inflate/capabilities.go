package inflate

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
)

// newestMinor stands in for a version that is not declared. It is that of the linked client-go.
const newestMinor = 37

// lastDefaultBeta is the last minor whose new beta APIs were on by default.
const lastDefaultBeta = 23

// openShiftAPIs are those that every OpenShift 4 serves, by group and version.
var openShiftAPIs = map[string]string{
	"apps.openshift.io/v1":          "DeploymentConfig",
	"authorization.openshift.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding RoleBindingRestriction",
	"build.openshift.io/v1":         "Build BuildConfig",
	"config.openshift.io/v1":        "APIServer Authentication ClusterOperator ClusterVersion DNS Infrastructure Ingress Network OAuth Proxy",
	"console.openshift.io/v1":       "ConsoleCLIDownload ConsoleLink ConsoleNotification ConsolePlugin",
	"image.openshift.io/v1":         "Image ImageStream ImageStreamTag",
	"oauth.openshift.io/v1":         "OAuthClient",
	"operator.openshift.io/v1":      "Console DNS IngressController Network",
	"project.openshift.io/v1":       "Project ProjectRequest",
	"quota.openshift.io/v1":         "ClusterResourceQuota",
	"route.openshift.io/v1":         "Route",
	"security.openshift.io/v1":      "SecurityContextConstraints",
	"template.openshift.io/v1":      "Template TemplateInstance",
	"user.openshift.io/v1":          "Group Identity User",
	"monitoring.coreos.com/v1":      "Alertmanager PodMonitor Probe Prometheus PrometheusRule ServiceMonitor ThanosRuler",
	"operators.coreos.com/v1":       "OperatorGroup",
	"operators.coreos.com/v1alpha1": "CatalogSource ClusterServiceVersion InstallPlan Subscription",
}

// capabilities is what templates learn of the cluster. Flux has applied a chart's crds/ by then.
func capabilities(r release.Release, crds []made) *common.Capabilities {
	minor, version := kubeVersion(r.Cluster.Version)
	apis := slices.Clone(r.Cluster.APIs)
	if r.Installer == release.ArgoCD {
		apis = append(apis, common.DefaultVersionSet...)
	} else {
		for _, crd := range crds {
			apis = append(apis, release.APIsOf(crd.Object)...)
		}
	}
	if !r.Cluster.OnlyAPIs {
		apis = append(apis, builtInAPIs(minor)...)
	}
	if !r.Cluster.OnlyAPIs && r.Cluster.Distro == "openshift" {
		for api, kinds := range openShiftAPIs {
			apis = append(apis, api)
			for kind := range strings.FieldsSeq(kinds) {
				apis = append(apis, api+"/"+kind)
			}
		}
	}
	slices.Sort(apis)
	all := common.DefaultCapabilities.Copy()
	all.KubeVersion, all.APIVersions = version, slices.Compact(apis)
	// A library's build has no patch number, which charts that test for Helm 3 look for.
	if strings.Count(all.HelmVersion.Version, ".") == 1 {
		all.HelmVersion.Version += ".0"
	}
	return all
}

func kubeVersion(declared string) (minor int, _ common.KubeVersion) {
	if strings.Count(declared, ".") == 1 {
		declared += ".0"
	}
	parsed, err := common.ParseKubeVersion(declared)
	if err != nil {
		return kubeVersion("1." + strconv.Itoa(newestMinor))
	}
	minor, _ = strconv.Atoi(parsed.Minor) // Helm has just printed it
	return minor, *parsed
}

// suitsVersion is false only if no cluster of the declared version meets a chart's kubeVersion.
func suitsVersion(constraint, declared string) bool {
	if constraint == "" || declared == "" {
		return true
	}
	if _, version := kubeVersion(declared); strings.Count(declared, ".") > 1 {
		return chartutil.IsCompatibleRange(constraint, version.String())
	}
	return chartutil.IsCompatibleRange(constraint, declared+".0") || chartutil.IsCompatibleRange(constraint, declared+".99")
}

// builtInAPIs lists what a minor serves by default, from the lifecycle of upstream's types.
func builtInAPIs(minor int) []string {
	apis := []string{"apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1/APIService"}
	for gvk, goType := range scheme.Scheme.AllKnownTypes() {
		object, isObject := reflect.New(goType).Interface().(metav1.Object)
		introduced, removed := 0, minor+1
		if recorded, ok := object.(interface{ APILifecycleIntroduced() (int, int) }); ok {
			_, introduced = recorded.APILifecycleIntroduced()
		}
		if recorded, ok := object.(interface{ APILifecycleRemoved() (int, int) }); ok {
			_, removed = recorded.APILifecycleRemoved()
		}
		isOff := strings.Contains(gvk.Version, "alpha") || strings.Contains(gvk.Version, "beta") && (introduced == 0 || introduced > lastDefaultBeta)
		if isObject && !isOff && introduced <= minor && minor < removed {
			apis = append(apis, gvk.GroupVersion().String(), gvk.GroupVersion().String()+"/"+gvk.Kind)
		}
	}
	return apis
}
