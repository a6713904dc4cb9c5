package validate

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	fluxhelm "github.com/fluxcd/helm-controller/api/v2"
	fluxautomation "github.com/fluxcd/image-automation-controller/api/v1"
	fluximages "github.com/fluxcd/image-reflector-controller/api/v1"
	fluxkustomize "github.com/fluxcd/kustomize-controller/api/v1"
	fluxreceivers "github.com/fluxcd/notification-controller/api/v1"
	fluxalerts "github.com/fluxcd/notification-controller/api/v1beta3"
	fluxsources "github.com/fluxcd/source-controller/api/v1"
	apps "github.com/openshift/api/apps/v1"
	build "github.com/openshift/api/build/v1"
	config "github.com/openshift/api/config/v1"
	console "github.com/openshift/api/console/v1"
	image "github.com/openshift/api/image/v1"
	machines "github.com/openshift/api/machineconfiguration/v1"
	operator "github.com/openshift/api/operator/v1"
	project "github.com/openshift/api/project/v1"
	quota "github.com/openshift/api/quota/v1"
	route "github.com/openshift/api/route/v1"
	security "github.com/openshift/api/security/v1"
	template "github.com/openshift/api/template/v1"
	user "github.com/openshift/api/user/v1"
	olmgroups "github.com/operator-framework/api/pkg/operators/v1"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	gateway "sigs.k8s.io/gateway-api/apis/v1"
	gatewaybeta "sigs.k8s.io/gateway-api/apis/v1beta1"

	"github.com/ensemblectl/ensemblectl/internal/slip"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/validate/argo"
	"github.com/ensemblectl/ensemblectl/pkg/validate/decode"
	"github.com/ensemblectl/ensemblectl/pkg/validate/server"
)

// makersTypes holds the Go types of the common kinds whose CRDs are seldom in Git.
var makersTypes = sync.OnceValue(func() map[schema.GroupVersionKind]reflect.Type {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(
		fluxhelm.AddToScheme, fluxautomation.AddToScheme, fluximages.AddToScheme, fluxkustomize.AddToScheme,
		fluxreceivers.AddToScheme, fluxalerts.AddToScheme, fluxsources.AddToScheme,
		apps.Install, build.Install, config.Install, console.Install, image.Install, machines.Install, operator.Install,
		project.Install, quota.Install, route.Install, security.Install, template.Install, user.Install,
		olmgroups.AddToScheme, olm.AddToScheme, gateway.Install, gatewaybeta.Install,
	)
	utilruntime.Must(builder.AddToScheme(scheme))
	types := argo.Types()
	maps.Copy(types, scheme.AllKnownTypes())
	return types
})

// makersKinds lists those kinds by group.
var makersKinds = sync.OnceValue(func() map[string][]string {
	kinds := map[string][]string{}
	for gvk := range makersTypes() {
		kinds[gvk.Group] = append(kinds[gvk.Group], gvk.Kind)
	}
	for _, names := range kinds {
		slices.Sort(names)
	}
	return kinds
})

// misspeltKind warns of a kind that nothing in sight defines, and that is a slip away from one of its group,
// or is Kubernetes' own under another of its groups.
func misspeltKind(kinds *catalog, entry *inventory.Entry) (finding check.Finding) {
	known := makersKinds()[entry.Group]
	if slices.Contains(known, entry.Kind) || slices.Contains(kinds.cluster.Snapshot.APIs, entry.APIVersion+"/"+entry.Kind) {
		return finding
	}
	isIt := func(version server.Version) bool { return version.Kind == entry.Kind }
	if strings.HasSuffix(entry.Group, ".k8s.io") && slices.ContainsFunc(server.Versions(), isIt) {
		finding = neverServed(kinds, entry)
		finding.Level = check.Warning
		return finding
	}
	written := "/" + strings.ToLower(entry.Kind)
	for _, kind := range known {
		if meant := "/" + strings.ToLower(kind); meant == written || len(slip.Find([]string{written}, []string{meant})) > 0 {
			finding = invalidObject.Finding(entry)
			finding.Level, finding.Path, finding.Help = check.Warning, keys("kind"), fmt.Sprintf("did you mean %q?", kind)
			finding.Message = fmt.Sprintf("the API server may refuse this object: no %s is known in %s", entry.Kind, entry.Group)
			break
		}
	}
	return finding
}

// A makersType judges a kind by decoding it. The cluster may be newer or older, so that proves nothing.
type makersType struct{ goType reflect.Type }

func (t makersType) Shape() decode.Shape { return decode.ShapeOf(t.goType) }

func (t makersType) Create(_ int, object []byte) (server.Answer, error) {
	answer, err := server.Metadata(object)
	if err != nil || len(answer.Misfits)+len(answer.Invalid) > 0 {
		return answer, err
	}
	misfits, err := decode.Strict(object, reflect.New(t.goType).Interface(), nil)
	answer.Misfits = slices.DeleteFunc(misfits, func(misfit *field.Error) bool { return strings.HasPrefix(misfit.Field, "status.") })
	return answer, err
}
