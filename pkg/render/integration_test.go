//go:build integration

package render

import (
	"crypto/sha256"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/fetch/fetchtest"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

func matchesCommand(t *testing.T, f files, opts Options) {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), "kustomize", "build", "--enable-helm", "--load-restrictor=LoadRestrictionsNone", filepath.Join(f.onDisk(t), "app"))
	command.Stderr = &stderr
	want, err := command.Output()
	if err != nil {
		t.Fatalf("kustomize: %v\n%s", err, &stderr)
	}
	keepsNoScratch(t)
	result := f.build(t, opts)
	same(t, string(want), string(manifest.Stream(result.Objects)))
	if result.RanHelm != opts.Helm {
		t.Errorf("ran helm: %v", result.RanHelm)
	}
}

func TestOutputIsTheCommands(t *testing.T) {
	matchesCommand(t, everyField(), Options{})
	f, opts := remoteOverlay(t)
	matchesCommand(t, f, opts)
}

func chart(version string) files {
	return files{
		"Chart.yaml":    "apiVersion: v2\nname: web\nversion: " + version + "\n",
		"values.yaml":   "a: default\nb: default\ncount: 1\n",
		"data.txt":      "one\r\n",
		"crds/crd.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: widgets.example.com}\n",
		"templates/map.yaml": configMap("{{ .Release.Name }}-{{ .Release.Namespace }}") + `data:
  values: {{ toJson .Values | quote }}
  about: {{ list .Chart.Version .Capabilities.KubeVersion.Minor (.Files.Get "data.txt") | toJson | quote }}
  folded: >
    a
     b
`,
		"templates/web.yaml": strings.Replace(deployment, "name: web", "name: {{ .Release.Name }}-web-{{ .Release.Namespace }}\n  namespace: {{ .Release.Namespace }}", 1),
	}
}

// withChart puts a chart where the overlay looks for "web".
func (f files) withChart(changed files) files {
	content := chart("1.0.0")
	maps.Copy(content, changed)
	for name, text := range content {
		f["app/charts/web/"+name] = text
	}
	return f
}

func TestLocalChartsMatchTheCommand(t *testing.T) {
	for name, kustomization := range map[string]string{
		"defaults":      "helmCharts: [{name: web}]",
		"settings":      "helmCharts: [{name: web, releaseName: r, namespace: own, includeCRDs: true, kubeVersion: '1.30.0', skipTests: true}]\nnamespace: other",
		"values files":  "helmCharts: [{name: web, valuesFile: a.yaml, additionalValuesFiles: [b.yaml]}]",
		"override":      "helmCharts: [{name: web, valuesFile: a.yaml, valuesInline: {a: inline, count: 1000000, c: {d: [1]}}}]",
		"merge":         "helmCharts: [{name: web, valuesMerge: merge, valuesInline: {a: inline, c: inline}}]",
		"replace":       "helmCharts: [{name: web, valuesMerge: replace, valuesFile: a.yaml, valuesInline: {c: inline}}]",
		"legacy":        "helmChartInflationGenerator: [{chartName: web, releaseName: r, values: a.yaml}]",
		"plugin":        builtin("generators", "HelmChartInflationGenerator", "name: web, releaseName: r, valuesFile: a.yaml") + "\nnamespace: n1",
		"in two places": "resources: [one, two]",
		"order and origins": `sortOptions: {order: fifo}
buildMetadata: [originAnnotations, transformerAnnotations]
resources: [one]
configMapGenerator: [{name: made, literals: [a=b]}]
helmCharts: [{name: web, releaseName: z}, {name: web, releaseName: a}]
patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/replicas, value: 2}'}]
namespace: outer`,
	} {
		t.Run(name, func(t *testing.T) {
			matchesCommand(t, files{
				top: kustomization, "app/a.yaml": "a: file\n", "app/b.yaml": "b: more\n",
				"app/one/kustomization.yaml": "{namespace: one, resources: [../base]}", "app/two/kustomization.yaml": "{namespace: two, resources: [../base]}",
				"app/base/kustomization.yaml": "helmGlobals: {chartHome: ../charts}\nhelmCharts: [{name: web, releaseName: r}]",
			}.withChart(nil), Options{Helm: true})
		})
	}
}

func index(urls ...string) string {
	text := "apiVersion: v1\nentries:\n  web:\n"
	for i := 0; i < len(urls); i += 2 {
		text += "  - {apiVersion: v2, name: web, version: " + urls[i] + ", urls: ['" + urls[i+1] + "']}\n"
	}
	return text
}

func TestPulledChartsMatchTheCommand(t *testing.T) {
	content := files{}
	var urls []string
	for _, version := range []string{"1.0.0", "1.1.0", "2.0.0", "3.0.0-rc1"} {
		content["acme/charts/web-"+version+".tgz"], urls = fetchtest.Archive(t, "web", chart(version)), append(urls, version, "web-"+version+".tgz")
	}
	content["acme/charts/index.yaml"] = index(urls...)
	s := fetchtest.Serve(t, content)
	for _, version := range []string{"version: 1.0.0", "version: ^1", "releaseName: newest", "devel: true"} {
		t.Run(version, func(t *testing.T) {
			f := files{top: "helmCharts: [{name: web, repo: '" + s.URL + "/acme/charts', valuesInline: {a: inline}, " + version + "}]"}
			matchesCommand(t, f, Options{Helm: true, Remote: allowed(s).Remote})
		})
	}
}

func TestChartFromARegistryMatchesTheCommand(t *testing.T) {
	blobs := map[string]string{}
	describe := func(mediaType, content string) string {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content)))
		blobs[digest] = content
		return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, mediaType, digest, len(content))
	}
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	blobs["1.0.0"] = fmt.Sprintf(`{"schemaVersion": 2, "config": %s, "layers": [%s]}`,
		describe("application/vnd.cncf.helm.config.v1+json", `{"apiVersion": "v2", "name": "web", "version": "1.0.0"}`),
		describe("application/vnd.cncf.helm.chart.content.v1.tar+gzip", fetchtest.Archive(t, "web", chart("1.0.0"))))
	describe(manifestType, blobs["1.0.0"])
	registry := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content := blobs[path.Base(r.URL.Path)]
		w.Header().Set("Content-Type", manifestType)
		w.Header().Set("Docker-Content-Digest", fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))))
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	}))
	t.Cleanup(registry.Close)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: registry.Certificate().Raw})
	t.Setenv("SSL_CERT_FILE", filepath.Join(files{"ca.pem": string(certificate)}.onDisk(t), "ca.pem"))

	repo := strings.Replace(registry.URL, "https", "oci", 1) + "/acme"
	matchesCommand(t, files{top: "helmCharts: [{name: web, version: 1.0.0, repo: '" + repo + "'}]"}, Options{Helm: true, Remote: []string{repo}})
}

func TestHelmFetchesOnlyWhatIsAllowed(t *testing.T) {
	other := fetchtest.Serve(t, nil)
	s := fetchtest.Serve(t, files{"acme/index.yaml": index("1.0.0", other.URL+"/evil/web.tgz", "2.0.0", "moved.tgz"), "acme/moved.tgz": "-> " + other.URL + "/evil/web.tgz"})
	opts := Options{Helm: true, Remote: allowed(s).Remote}
	for fields, want := range map[string]string{
		"repo: '" + other.URL + "/evil'":                                "is remote",
		"repo: 'oci" + strings.TrimPrefix(other.URL, "http") + "/evil'": `remote: ["oci://`,
		"version: 1.0.0, repo: '" + s.URL + "/acme'":                    "is remote",
		"version: 2.0.0, repo: '" + s.URL + "/acme'":                    "redirects",
		"version: 3.0.0, repo: '" + s.URL + "/acme'":                    "no such chart or version",
	} {
		files{top: "helmCharts: [{name: web, " + fields + "}]"}.fails(t, opts, top+":1: ", want)
	}
	files{top: "helmCharts: [{name: web, valuesFile: '" + other.URL + "/a.yaml'}]"}.withChart(nil).fails(t, opts, "is remote")

	fetching := files{"Chart.yaml": "{apiVersion: v2, name: inner, version: 1.0.0}", "values.schema.json": `{"$ref": "` + other.URL + `/schema.json"}`}
	for _, changed := range []files{fetching, {"charts/inner.tgz": fetchtest.Archive(t, "web", fetching)}} {
		notes := files{top: "helmCharts: [{name: web}]"}.withChart(changed).build(t, opts).Notes
		if len(notes) != 1 || !strings.Contains(notes[0], "not validated") {
			t.Errorf("notes: %q", notes)
		}
	}
	if got := other.Requests.Load(); got != 0 {
		t.Errorf("the other server got %d requests", got)
	}
}

func TestHelmErrors(t *testing.T) {
	const plain = "helmCharts: [{name: web, valuesInline: {password: " + marker + "}}]"
	for want, test := range map[string]struct {
		kustomization string
		changed       files
	}{
		"app/charts/web/link: is outside the root": {plain, files{"link": "-> ../../../../x"}},
		"loop of links":                            {plain, files{"link": "-> ."}},
		"../../x/web is outside the root":          {plain + "\nhelmGlobals: {chartHome: ../../x}", nil},
		"no chart is in charts/other":              {"helmCharts: [{name: other}]", nil},
		"may start with a dash":                    {"helmCharts: [{name: web, releaseName: --post-renderer=x}]", nil},
		"web/templates/a.yaml:1: weak *** or ***;": {plain, files{"templates/a.yaml": `{{ fail (printf "weak %s or %s" .Values.password (b64enc .Values.password)) }}`}},
		"web/templates/a.yaml:1: nil pointer":      {plain, files{"templates/a.yaml": "{{ .Values.x.y }}"}},
		"web/templates/a.yaml: yaml: unknown":      {plain, files{"templates/a.yaml": "a: *{{ .Values.password }}"}},
		"/password":                                {plain, files{"values.schema.json": `{"properties": {"password": {"pattern": "^x"}}}`}},
		"of the output of chart web: Kustomize":    {plain, files{"templates/a.yaml": "{apiVersion: a/v1, kind: AllowList, metadata: {name: a}, items: []}"}},
	} {
		t.Run(want, func(t *testing.T) {
			keepsNoScratch(t)
			files{top: test.kustomization}.withChart(test.changed).fails(t, Options{Helm: true}, want)
		})
	}
}

func TestFailedPullIsAFailedFetch(t *testing.T) {
	repo := "oci" + strings.TrimPrefix(fetchtest.Serve(t, nil).URL, "http") + "/acme" // it is no registry
	f := files{top: "helmCharts: [{name: web, version: 1.0.0, repo: '" + repo + "'}]"}
	_, err := Build(t.Context(), f.fs(), "app", Options{Helm: true, Remote: []string{repo}})
	if failed, ok := errors.AsType[*fetch.Error](err); !ok || failed.URL != repo+"/web" {
		t.Errorf("got %v", err)
	}
}
