package flux

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
)

type helmReleaseSpec struct {
	Chart           *struct{ Spec chartSpec }
	ChartRef        *reference
	KubeConfig      *kubeConfig
	ReleaseName     string
	TargetNamespace string

	ValuesFrom []valuesReference
	Values     json.RawMessage

	Install, Upgrade struct {
		CRDs                                            string
		SkipCRDs, DisableHooks, DisableSchemaValidation bool
	}
	Rollback, Uninstall struct{ DisableHooks bool }
	Test                struct{ Enable bool }

	PostRenderers      []struct{ Kustomize map[string]json.RawMessage }
	PostRenderStrategy string
	CommonMetadata     struct{ Labels, Annotations map[string]string }
}

// HelmRelease is the [owner.Reader] of a HelmRelease.
func HelmRelease(object owner.Object, sight owner.Sight) owner.Plan {
	spec := specOf[helmReleaseSpec](object.Object)
	build, noChart := findChart(object, spec, sight)
	values, noValues := findValues(object, spec, sight)
	cluster, elsewhere := spec.KubeConfig.cluster(sight)
	if obstacle := cmp.Or(noChart, noValues, elsewhere); obstacle != nil {
		return owner.Blocked(*obstacle)
	}
	if cluster != "" {
		sight = sight.On(cluster)
	}
	namespace := cmp.Or(spec.TargetNamespace, object.LandsIn)
	install, upgrade := spec.Install, spec.Upgrade
	*build.Chart = release.Release{
		Installer: release.Flux, Name: releaseName(object.Name, spec), Namespace: cmp.Or(namespace, "default"),
		Chart: build.Chart.Chart, Values: values.layers, Cluster: owner.Capabilities(object, sight),
		Incomplete: values.hidden || values.hasVariable,

		// It may be installed or upgraded next. An upgrade skips crds/ by default.
		SkipCRDs:   (install.CRDs == "Skip" || install.SkipCRDs) && cmp.Or(upgrade.CRDs, "Skip") == "Skip",
		SkipSchema: install.DisableSchemaValidation || upgrade.DisableSchemaValidation,
		Tests:      spec.Test.Enable,
		SkipHooks: map[string]bool{
			"install": install.DisableHooks, "upgrade": upgrade.DisableHooks, "rollback": spec.Rollback.DisableHooks, "delete": spec.Uninstall.DisableHooks,
		},

		PostRenderers: postRenderers(spec), PlainHooks: spec.PostRenderStrategy == "nohooks",
		Labels: spec.CommonMetadata.Labels, Annotations: spec.CommonMetadata.Annotations,
	}
	return owner.Plan{Cluster: cluster, Namespace: namespace, Recipes: []recipe.Recipe{build}, Uncertain: values.hidden, Finish: markHidden}
}

// markHidden says which of a chart's objects hold a variable for a Secret's value.
func markHidden(object manifest.Object) (manifest.Object, []inventory.Obstacle) {
	if bytes.Contains(object.JSON, []byte(release.Hidden)) {
		return object, []inventory.Obstacle{{Kind: inventory.UnknownVariable}}
	}
	return object, nil
}

const (
	maxReleaseName = 53
	nameHashLength = 12
)

// releaseName is GetReleaseName and ShortenName of helm-controller.
func releaseName(own string, spec helmReleaseSpec) string {
	if spec.TargetNamespace != "" {
		own = spec.TargetNamespace + "-" + own
	}
	name := cmp.Or(spec.ReleaseName, own)
	if len(name) <= maxReleaseName {
		return name
	}
	return fmt.Sprintf("%s-%x", name[:maxReleaseName-nameHashLength-1], sha256.Sum256([]byte(name)))[:maxReleaseName]
}

func postRenderers(spec helmReleaseSpec) (steps []release.PostRenderer) {
	for i, step := range spec.PostRenderers {
		known := map[string]json.RawMessage{}
		for _, key := range []string{"patches", "images"} {
			if step.Kustomize[key] != nil {
				known[key] = step.Kustomize[key]
			}
		}
		text, _ := json.Marshal(known) // it was decoded from JSON
		field := append(owner.Field("spec", "postRenderers"), manifest.Index(i), manifest.Key("kustomize"))
		steps = append(steps, release.PostRenderer{Kustomization: string(text), Field: field})
	}
	return steps
}
