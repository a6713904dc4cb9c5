package hosts_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/chartutil"
	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// valueTexts are the keys of the ConfigMap and of the Secret that the releases read.
var valueTexts = map[string]string{
	"values.yaml": "{a: 1, m: {x: 1, deep: {z: 1}}, l: [1, {k: 1}]}",
	"other":       "a: {b: 2}\nm: {w: 2}\nl: [2]\n",
	"nulls":       "{a: null, m: {x: null}}",
	"documents":   "a: 3\n---\nm: {x: 3}\n",
	"leading":     "---\n# only a comment\n---\na: 4\n",
	"block":       "a: |\n  5",
	"spellings":   "{a: 010, m: {x: yes, 6: 1e3}}",
	"empty":       "",
	"number":      "7",
	"quoted":      `"007"`,
	"list":        "{8,9}",
	"pairs":       "1,m.w=2",
	"escapes":     `[1]\,2`,
	"null":        "null",
	"line":        "true\n",
}

// TestValuesAsFluxMergesThem gives HelmReleases with random valuesFrom to ensemblectl
// and to Flux's own code. Both must give the chart the same values, and refuse the same releases.
func TestValuesAsFluxMergesThem(t *testing.T) {
	s := shell{t, t.TempDir(), baseEnv}
	s.write("web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
	// A Secret's values reach no policy, so the chart only says whether they are the expected ones.
	s.write("web/templates/a.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }} }, data: {
  same: {{ eq (toJson .Values) (.Files.Get .Release.Name) | ternary "same" "other" }}, got: {{ toJson .Values | quote }} }}`)
	holders := map[string]any{"ConfigMap": "data", "Secret": "stringData"}
	for kind, field := range holders {
		s.write("cluster/"+kind+".yaml", fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: given, namespace: shop}, %s: %s}", kind, field, asJSON(t, valueTexts)))
	}
	random, want, specs := rand.New(rand.NewPCG(1, 2)), map[string]string{}, map[string]string{}
	for i := range 300 {
		name := fmt.Sprint("r", i)
		inline, refs := randomValues(random)
		specs[name] = fmt.Sprintf("values: %s, valuesFrom: %s", inline, asJSON(t, refs))
		s.write("cluster/"+name+".yaml", fmt.Sprintf("{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: %s, namespace: shop}, "+
			"spec: {interval: 1h, chart: {spec: {chart: web, sourceRef: {kind: GitRepository, name: flux-system}}}, %s}}", name, specs[name]))
		values, err := chartutil.ChartValuesFromReferences(t.Context(), logr.Discard(), valueHolders{}, "shop", parse[map[string]any](t, inline), refs...)
		if want[name] = "refused"; err == nil {
			want[name] = "same"
			s.write("web/"+name, asJSON(t, values))
		}
	}
	got, refused := map[string]string{}, 0
	for name, unit := range followWithEnsemble(s, "cluster") {
		if name = name[strings.Index(name, "/")+1:]; unit.Failed {
			got[name], refused = "refused", refused+1
		}
		for _, object := range unit.Objects {
			if data := object["data"].(map[string]any); data["same"] == "same" {
				got[name] = "same"
			} else {
				got[name] = fmt.Sprint(data["got"], " from ", specs[name])
			}
		}
	}
	if diff := cmp.Diff(want, got); diff != "" || refused == 0 || refused > len(want)/2 {
		t.Errorf("%d refused (-Flux's +ours):\n%s", refused, diff)
	}
}

func randomValues(random *rand.Rand) (inline string, refs []meta.ValuesReference) {
	pick := func(choices string) string {
		all := strings.Fields(choices)
		return all[random.IntN(len(all))]
	}
	refs = []meta.ValuesReference{}
	for range 1 + random.IntN(4) {
		ref := meta.ValuesReference{Kind: pick("ConfigMap ConfigMap Secret"), Name: "given", Optional: random.IntN(2) == 0}
		if random.IntN(2) == 0 {
			ref.ValuesKey = strings.Trim(pick("- - - - other other nulls documents leading block spellings empty absent"), "-")
		} else {
			ref.ValuesKey, ref.Literal = pick("number number quoted list pairs escapes null line empty absent"), random.IntN(4) == 0
			ref.TargetPath = pick(`a new m m.x m.x m.deep.z m.new l[0] l[1].k l[3] m.b\.c`)
		}
		refs = append(refs, ref)
	}
	return pick(`{} {"a":0} {"m":{"x":0}} {"m":{"deep":{"z":0}},"l":[0,{"k":0}]}`), refs
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// valueHolders serves valueTexts as any ConfigMap or Secret.
type valueHolders struct{ client.Client }

func (valueHolders) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	switch into := into.(type) {
	case *corev1.ConfigMap:
		into.Data = valueTexts
	case *corev1.Secret:
		into.Data = map[string][]byte{}
		for key, text := range valueTexts {
			into.Data[key] = []byte(text)
		}
	}
	return nil
}
