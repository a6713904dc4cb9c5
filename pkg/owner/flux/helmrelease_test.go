package flux

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner/ownertest"
)

func TestReleaseName(t *testing.T) {
	for _, test := range []struct {
		spec helmReleaseSpec
		want string
	}{
		{helmReleaseSpec{}, "web"},
		{helmReleaseSpec{TargetNamespace: "shop"}, "shop-web"},
		{helmReleaseSpec{TargetNamespace: "shop", ReleaseName: "front"}, "front"},
		{helmReleaseSpec{ReleaseName: strings.Repeat("a", 53)}, strings.Repeat("a", 53)},
		{helmReleaseSpec{ReleaseName: strings.Repeat("a", 54)}, strings.Repeat("a", 40) + "-a3f01b693925"},
	} {
		if got := releaseName("web", test.spec); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestTargetPathIsReadAsASetFlag(t *testing.T) {
	for _, test := range []struct {
		text    string
		literal bool
		want    release.Values
	}{
		{`007`, false, release.Values{Key: "a.b", Format: release.Set, Text: "007"}},
		{`"007"`, false, release.Values{Key: "a.b", Format: release.SetString, Text: "007"}},
		{`'true'`, false, release.Values{Key: "a.b", Format: release.SetString, Text: "true"}},
		{`"a,b"`, true, release.Values{Key: "a.b", Format: release.SetLiteral, Text: `"a,b"`}},
	} {
		got := atPath(release.Values{Text: test.text}, valuesReference{TargetPath: "a.b", Literal: test.literal})
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s: %s", test.text, diff)
		}
	}
}

func TestValuesThatCannotBeSeen(t *testing.T) {
	sight := ownertest.New(map[string]string{"web/Chart.yaml": ""})
	for _, text := range []string{
		`kind: ConfigMap, metadata: {name: plain, namespace: shop}, data: {values.yaml: "a: 1"}`,
		`kind: Secret, metadata: {name: filled, namespace: shop}, stringData: {values.yaml: "${VALUES}"}`,
		`kind: Secret, metadata: {name: sops, namespace: shop}, data: {values.yaml: "ENC[AES256_GCM,data:YQ==]"}`,
	} {
		sight.Objects = append(sight.Objects, ownertest.Object(t, "{apiVersion: v1, "+text+"}"))
	}
	const certain, incomplete, uncertain = "certain", "incomplete", "incomplete uncertain"
	for _, test := range []struct {
		spec      string
		unsettled bool
		want      string
	}{
		{`valuesFrom: [{kind: ConfigMap, name: plain}]`, false, certain},
		{`valuesFrom: [{kind: ConfigMap, name: plain, valuesKey: other, optional: true}]`, false, certain},
		{`valuesFrom: [{kind: ConfigMap, name: plain, valuesKey: other}]`, false, "ConfigMap shop/plain has no key other"},
		{`valuesFrom: [{kind: Secret, name: sops}]`, false, uncertain},
		{`valuesFrom: [{kind: Secret, name: filled, targetPath: a}]`, false, uncertain},
		{`valuesFrom: [{kind: Secret, name: absent, optional: true}]`, false, uncertain},
		{`values: {a: "ENC[AES256_GCM,data:YQ==]"}`, false, uncertain},
		{`values: {script: "${HOME}"}`, false, certain},
		{`values: {host: "web.${DOMAIN}"}`, true, incomplete},
		{`values: {enabled: "${FLAG}"}`, true, uncertain},
	} {
		object := ownertest.Object(t, fmt.Sprintf("{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web, namespace: shop}, "+
			"spec: {chart: {spec: {chart: web, sourceRef: {kind: GitRepository, name: flux-system}}}, %s}}", test.spec))
		object.Unsettled, object.DeployedBy = test.unsettled, manifest.ID{Kind: "Kustomization", Name: "apps"}
		got := certain
		if plan := HelmRelease(object, sight); len(plan.Obstacles) > 0 {
			got = plan.Obstacles[0].Message
		} else if plan.Recipes[0].Chart.Incomplete && plan.Uncertain {
			got = uncertain
		} else if plan.Recipes[0].Chart.Incomplete || plan.Uncertain {
			got = incomplete
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", test.spec, got, test.want)
		}
	}
}
