package inflate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/internal/cache"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/fetch/fetchtest"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/recipe"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

type files = map[string]string

// configMap is a template whose one value is the given action's.
func configMap(name, action string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {v: {{ %s | quote }} }\n", name, action)
}

func chartAt(dir, about string, more files) files {
	all := files{dir + "Chart.yaml": "apiVersion: v2\n" + cmp.Or(about, "name: web\nversion: 1.0.0")}
	for name, text := range more {
		all[dir+name] = text
	}
	return all
}

func local(r release.Release) release.Release {
	r.Name, r.Namespace = cmp.Or(r.Name, "shop"), "apps"
	if r.Chart.Repo == "" && r.Chart.Source.URL == "" {
		r.Chart.Path = "web"
	}
	return r
}

func build(t *testing.T, root files, r release.Release, opts render.Options) (*render.Result, error) {
	t.Helper()
	return Build(t.Context(), fetchtest.FS(root), local(r), opts)
}

// summary gives each object's name, and the value of a [configMap].
func summary(result *render.Result, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var parts []string
	for _, object := range result.Objects {
		if v, ok := manifest.Lookup(decode(object), manifest.Path{manifest.Key("data"), manifest.Key("v")}); ok {
			parts = append(parts, object.Name+"="+spell(v))
		} else {
			parts = append(parts, object.Name)
		}
	}
	return strings.Join(parts, " ")
}

func expect(t *testing.T, want string, result *render.Result, err error) {
	t.Helper()
	if got := summary(result, err); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestValues(t *testing.T) {
	root := chartAt("web/", "", files{
		"values.yaml": "{a: chart, m: {x: 1}}", "small.yaml": "{a: small}", "templates/a.yaml": configMap("a", "toJson .Values"),
	})
	maps.Copy(root, files{"env/1.yaml": "\ufeffa: one\r\nb: one\r\n", "env/2.yaml": "a: two", "broken.yaml": "a: [\n"})
	referred := release.Values{Text: "m: {x: 2}\n---\na: second", OneDocument: true}
	inline := release.Values{Text: `{"top":"inline","m":{"x":"inline"}}`, Field: manifest.Path{manifest.Key("values")}}
	for name, test := range map[string]struct {
		chart  release.Chart
		values []release.Values
		want   string
	}{
		"later layers win": {values: []release.Values{{Text: "a: 1"}, {Text: "{a: 2, m: {z: 2}}"}}, want: `a={"a":2,"m":{"x":1,"z":2}}`},
		"null deletes":     {values: []release.Values{{Text: "m: null"}}, want: `a={"a":"chart"}`},
		"set formats": {
			values: []release.Values{
				{Format: release.Set, Key: "a", Text: "1"}, {Format: release.SetString, Key: "m.x", Text: "1"},
				{Format: release.SetLiteral, Key: `m.b\.c`, Text: "{x,y}"},
			},
			want: `a={"a":1,"m":{"b.c":"{x,y}","x":"1"}}`,
		},
		"a targetPath outranks only inline maps": {
			values: []release.Values{inline, {Format: release.Set, Key: "m.x", Text: "set"}, inline, {Format: release.Set, Key: "top", Text: "set"}, inline},
			want:   `a={"a":"chart","m":{"x":"set"},"top":"inline"}`,
		},
		"valuesFrom is read anew, as far as its first document goes": {
			values: []release.Values{referred, {Format: release.Set, Key: "m.x", Text: "set"}, referred},
			want:   `a={"a":"chart","m":{"x":2}}`,
		},
		"a glob":            {values: []release.Values{{File: &release.File{Path: "env/*.yaml", Glob: true}}}, want: `a={"a":"two","b":"one","m":{"x":1}}`},
		"a file in a chart": {values: []release.Values{{File: &release.File{Path: "small.yaml", InChart: true}}}, want: `a={"a":"small","m":{"x":1}}`},
		"an optional file":  {values: []release.Values{{File: &release.File{Path: "gone.yaml", Optional: true}}}, want: `a={"a":"chart","m":{"x":1}}`},
		"a missing file": {
			values: []release.Values{{File: &release.File{Path: "gone.yaml"}}},
			want:   "error: release shop: its values file gone.yaml is missing; add it, or correct the path",
		},
		"other defaults": {chart: release.Chart{Defaults: []string{"web/small.yaml", "gone.yaml"}, IgnoreMissingDefaults: true}, want: `a={"a":"small"}`},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := build(t, root, release.Release{Chart: test.chart, Values: test.values}, render.Options{})
			expect(t, test.want, result, err)
		})
	}
	_, err := build(t, root, release.Release{Values: []release.Values{{File: &release.File{Path: "broken.yaml"}}}}, render.Options{})
	if !strings.Contains(fmt.Sprint(err), "broken.yaml:") {
		t.Errorf("a broken file gives %v", err)
	}
}

const widgets = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec: {group: example.com, names: {kind: Widget}, versions: [{name: v1, served: true}, {name: v2, served: false}]}
`

func TestCapabilities(t *testing.T) {
	for _, test := range []struct {
		release.Release
		served, absent string
	}{
		{release.Release{Cluster: release.Cluster{Version: "1.33"}}, "v1 policy/v1 apps/v1/Deployment example.com/v1/Widget", "policy/v1beta1 resource.k8s.io/v1 route.openshift.io/v1 example.com/v2"},
		{release.Release{Cluster: release.Cluster{Version: "1.24"}}, "policy/v1beta1/PodDisruptionBudget", "extensions/v1beta1 apps/v1beta1"},
		{release.Release{Cluster: release.Cluster{Distro: "openshift", APIs: []string{"a.io/v1"}}}, "security.openshift.io/v1/SecurityContextConstraints a.io/v1 resource.k8s.io/v1", "b.io/v1"},
		{release.Release{Installer: release.ArgoCD}, "policy/v1beta1 policy/v1/PodDisruptionBudget", "policy/v1beta1/PodDisruptionBudget example.com/v1"},
		{release.Release{Installer: release.ArgoCD, Cluster: release.Cluster{Distro: "openshift", OnlyAPIs: true}}, "apps/v1", "apps/v1/Deployment route.openshift.io/v1"},
	} {
		for apis, want := range map[string]string{test.served: "true", test.absent: "false"} {
			for api := range strings.FieldsSeq(apis) {
				root := chartAt("web/", "", files{"crds/w.yaml": widgets, "templates/a.yaml": configMap("a", fmt.Sprintf(".Capabilities.APIVersions.Has %q", api))})
				if got := summary(build(t, root, test.Release, render.Options{})); got != "widgets.example.com a="+want {
					t.Errorf("%s on %+v: %s", api, test.Cluster, got)
				}
			}
		}
	}
}

func TestNewestMinorIsThatOfGoMod(t *testing.T) {
	requirements, err := os.ReadFile("../../../go.mod")
	if err != nil || !strings.Contains(string(requirements), fmt.Sprintf("k8s.io/client-go v0.%d.", newestMinor)) {
		t.Errorf("go.mod does not require client-go 0.%d: %v", newestMinor, err)
	}
}

func TestKubeVersion(t *testing.T) {
	root := chartAt("web/", "name: web\nversion: 1.0.0\nkubeVersion: '>=1.30.2 <1.35.0'", files{"templates/a.yaml": configMap("a", ".Capabilities.KubeVersion.Version")})
	for version, want := range map[string]string{
		"1.30": "a=v1.30.0", "": fmt.Sprintf("a=v1.%d.0", newestMinor),
		"1.29":    "error: release shop: its chart needs Kubernetes >=1.30.2 <1.35.0, and the cluster has 1.29",
		"v1.30.1": "error: release shop: its chart needs Kubernetes >=1.30.2 <1.35.0, and the cluster has v1.30.1",
	} {
		result, err := build(t, root, release.Release{Cluster: release.Cluster{Version: version}}, render.Options{})
		expect(t, want, result, err)
	}
}

func TestHooks(t *testing.T) {
	templates := files{"crds/w.yaml": widgets + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: stray}}", "templates/NOTES.txt": "kind: [x"}
	for _, event := range []string{"pre-install", "test", "post-rollback", "pre-delete", "crd-install"} {
		templates["templates/"+event+".yaml"] = fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s, annotations: {helm.sh/hook: %[1]s}}}", event)
	}
	for want, r := range map[string]release.Release{
		"widgets.example.com post-rollback pre-delete pre-install": {},
		"post-rollback pre-delete test":                            {SkipHooks: map[string]bool{"install": true}, Tests: true, SkipCRDs: true},
		"widgets.example.com pre-install":                          {SkipHooks: map[string]bool{"upgrade": true, "rollback": true, "delete": true}},
		"widgets.example.com stray pre-delete pre-install":         {Installer: release.ArgoCD},
	} {
		result, err := build(t, chartAt("web/", "", templates), r, render.Options{})
		expect(t, want, result, err)
	}
}

func TestPostRenderers(t *testing.T) {
	root := chartAt("web/", "", files{
		"templates/a.yaml":    configMap("a", `"chart"`),
		"templates/hook.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: hook, annotations: {helm.sh/hook: pre-install}}, data: {v: chart}}",
	})
	patch := func(operation string) release.PostRenderer {
		text := fmt.Sprintf(`{"patches": [{"target": {"kind": "ConfigMap"}, "patch": %q}]}`, "- "+operation)
		return release.PostRenderer{Kustomization: text, Field: manifest.Path{manifest.Key("renderer")}}
	}
	r := release.Release{Labels: files{"team": "a"}, PostRenderers: []release.PostRenderer{
		patch("{op: add, path: /metadata/annotations/x, value: z}"), patch("{op: copy, from: /metadata/annotations/x, path: /data/v}"),
	}}
	result, err := build(t, root, r, render.Options{})
	expect(t, "a=z hook=z", result, err)
	if want := `"metadata":{"annotations":{"x":"z"},"labels":{"team":"a"},"name":"a"}`; err == nil && !strings.Contains(string(result.Objects[0].JSON), want) {
		t.Errorf("got %s", result.Objects[0].JSON)
	}
	r.PlainHooks = true
	result, err = build(t, root, r, render.Options{})
	expect(t, "a=z hook=chart", result, err)

	r.PostRenderers = []release.PostRenderer{patch("{op: remove, path: /spec}")}
	if got := summary(build(t, root, r, render.Options{})); !strings.HasPrefix(got, "error: release shop: renderer: ") {
		t.Errorf("got %s", got)
	}
}

func TestSameReleaseGivesTheSameObjects(t *testing.T) {
	templates := files{"values.yaml": "{a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8, i: 9}"}
	for i, action := range []string{
		"randAlphaNum 24", "randAlpha 9", "randAscii 9", "randNumeric 9", "randBytes 9", "randInt 0 999999", "uuidv4", `shuffle "abcdefghijkl"`,
		"now", `date "15:04:05.000000000" ""`, `bcrypt "a"`, `htpasswd "a" "b"`, `encryptAES "a" "b"`, `genPrivateKey "rsa"`, "keys .Values", "values .Values",
		`(genSignedCert "a" nil nil 1 (genCA "ca" 1)).Cert`, `(genSelfSignedCert "a" nil nil 1).Key`, `getHostByName "localhost"`, `lookup "v1" "Secret" "" ""`,
	} {
		templates[fmt.Sprintf("templates/%d.yaml", i)] = configMap(fmt.Sprint("c", i), action)
	}
	first, err := build(t, chartAt("web/", "", templates), release.Release{}, render.Options{})
	if err != nil || len(first.Objects) != len(templates)-1 || first.Volatile || strings.Contains(summary(first, nil), "127.0.0.1") {
		t.Fatalf("got %s", summary(first, err))
	}
	result, err := build(t, chartAt("web/", "", templates), release.Release{}, render.Options{})
	expect(t, summary(first, nil), result, err)

	if _, err := build(t, chartAt("web/", "", files{"templates/a.yaml": configMap("a", `env "PATH"`)}), release.Release{}, render.Options{}); err == nil {
		t.Error("a template read the environment")
	}
}

func TestJobWithAFreshNameIsReplaced(t *testing.T) {
	for suffix, fresh := range map[string]bool{".Release.Revision": true, "randAlphaNum 5 | lower": true, `now | date "20060102150405"`: true, `"fixed"`: false} {
		root := chartAt("web/", "", files{"templates/a.yaml": "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: run-{{ " + suffix + " }}\nspec: {{ toJson .Values }}"})
		nameWith := func(values string) string {
			return summary(build(t, root, release.Release{Values: []release.Values{{Text: values}}}, render.Options{}))
		}
		if first := nameWith("a: 1"); !strings.HasPrefix(first, "run-") || first != nameWith("{a: 1}") || (first != nameWith("a: 2")) != fresh {
			t.Errorf("%s: %s, and then %s", suffix, first, nameWith("a: 2"))
		}
	}
}

func TestFailures(t *testing.T) {
	const schema = `{"properties": {"replicas": {"type": "integer"}, "word": {"pattern": "^a$"}}, "additionalProperties": false}`
	server := fetchtest.Serve(t, files{"schema.json": schema})
	values := func(text string) []release.Values { return []release.Values{{Text: text, Secret: true}} }
	plain := configMap("a", "1")
	for name, test := range map[string]struct {
		release.Release
		template, schema, want string
		unseen                 bool
	}{
		"schema":         {Release: release.Release{Values: values("replicas: many")}, template: plain, schema: schema, want: "at replicas, got string, want integer"},
		"unknown key":    {Release: release.Release{Values: []release.Values{{Text: "replica: 1"}}}, template: plain, schema: schema, want: "at the top, additional properties replica not allowed"},
		"quoted value":   {Release: release.Release{Values: values("word: hunter2")}, template: plain, schema: schema, want: "at word, *** does not match pattern"},
		"schema skipped": {Release: release.Release{Values: values("replicas: many"), SkipSchema: true}, template: plain, schema: schema, want: "a=1"},
		"schema outside": {Release: release.Release{Values: values("replicas: many")}, template: plain, schema: `{"$ref": "` + server.URL + `/schema.json"}`, want: "a=1"},
		"values hidden":  {Release: release.Release{Values: values("replicas: many"), Incomplete: true}, template: plain, schema: schema, want: "a=1"},
		"fail":           {Release: release.Release{Values: values("word: hunter2")}, template: `{{ fail (print "bad input " .Values.word) }}`, want: "web/templates/a.yaml:1: bad input ***"},
		"fail, quoted":   {Release: release.Release{Values: values("word: hunter2")}, template: `{{ fail (printf "%q or %q is bad" .Values.word (b64enc .Values.word)) }}`, want: ":1: *** or"},
		"no function":    {template: "{{ nosuch 1 }}", want: "function nosuch not defined"},
		"no value":       {template: "{{ .Values.image.tag }}", want: "nil pointer where the template reads .tag"},
		"required":       {Release: release.Release{Incomplete: true}, template: `{{ required "set a" .Values.a }}`, want: "set a", unseen: true},
		"lookup":         {template: `{{ required "no key" (lookup "v1" "Secret" "a" "b").data }}`, want: "looks objects up", unseen: true},
		"lookup, Argo":   {Release: release.Release{Installer: release.ArgoCD}, template: `{{ required "no key" (lookup "v1" "Secret" "a" "b").data }}`, want: "no key"},
		"not YAML":       {template: "a: b: c", want: "web/templates/a.yaml: what it makes is not valid YAML"},
		"no kind":        {template: "{apiVersion: v1}", want: "has no kind"},
		"empty":          {template: "# nothing\n---\n{}\n---\n" + plain, want: "a=1"},
		"twice":          {template: plain + "---\n" + plain, want: "ConfigMap a is made twice"},
		"twice, Argo":    {Release: release.Release{Installer: release.ArgoCD}, template: plain + "---\n" + configMap("a", "2"), want: "a=2"},
		"name":           {Release: release.Release{Name: "Shop"}, template: plain, want: "refuses its name"},
		"needs an API": {
			template: `{{ if not (.Capabilities.APIVersions.Has "a.io/v1") }}{{ fail "install it" }}{{ end }}` + configMap("a", `.Capabilities.APIVersions.Has "b.io/v1"`),
			want:     "a=false",
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := chartAt("web/", "", files{"templates/a.yaml": test.template, "values.schema.json": cmp.Or(test.schema, "{}")})
			result, err := build(t, root, test.Release, render.Options{Remote: []string{server.URL}})
			_, unseen := errors.AsType[*recipe.UnseenError](err)
			if got := summary(result, err); !strings.Contains(got, test.want) || strings.Contains(got, "hunter2") || strings.Contains(got, "aHVudGVy") || unseen != test.unseen {
				t.Errorf("got %s; unseen: %v", got, unseen)
			}
		})
	}
	if got := server.Requests.Load(); got != 0 {
		t.Errorf("a schema made %d requests", got)
	}
}

func versioned(name, version string) files {
	return chartAt("", "name: "+name+"\nversion: "+version, files{"templates/a.yaml": configMap("'{{ .Chart.Name }}'", ".Chart.Version")})
}

// serveCharts offers db 1.0.0 and 1.1.0 in a chart repository, and cache 2.0.0 in a registry.
func serveCharts(t *testing.T) (*fetchtest.Server, *fetchtest.Registry, string) {
	t.Helper()
	server := fetchtest.Serve(t, files{
		"charts/index.yaml": "entries: {db: [{version: 1.0.0, urls: [a.tgz]}, {version: 1.1.0, urls: [b.tgz]}]}",
		"charts/a.tgz":      fetchtest.Archive(t, "db", versioned("db", "1.0.0")),
		"charts/b.tgz":      fetchtest.Archive(t, "db", versioned("db", "1.1.0")),
	})
	registry := fetchtest.ServeRegistry(t)
	return server, registry, registry.Push("charts/cache", "2.0.0", fetchtest.ChartLayer, fetchtest.Archive(t, "cache", versioned("cache", "2.0.0")))
}

func TestChartSources(t *testing.T) {
	server, registry, digest := serveCharts(t)
	commit := server.Commit(t, "repo.git", versioned("git", "3.0.0"))
	opts := render.Options{Remote: []string{server.URL, registry.URL}, Store: fetch.Store{Kept: cache.Box{Dir: t.TempDir()}, MaxAge: fetch.Recent}}
	for _, test := range []struct {
		chart  release.Chart
		want   string
		moving bool
	}{
		{release.Chart{Repo: server.URL + "/charts", Name: "db", Version: "1.0.0"}, "db=1.0.0", false},
		{release.Chart{Repo: server.URL + "/charts", Name: "db", Version: "1.x"}, "db=1.1.0", true},
		{release.Chart{Repo: registry.URL + "/charts", Name: "cache", Version: ">=1"}, "cache=2.0.0", true},
		{release.Chart{Source: fetch.Source{URL: registry.URL + "/charts/cache", Ref: "2.0.0"}}, "cache=2.0.0+" + digest[7:19], false},
		{release.Chart{Source: fetch.Source{URL: server.URL + "/repo.git", Ref: commit}, Path: "."}, "git=3.0.0", false},
	} {
		r := release.Release{Chart: test.chart}
		result, err := build(t, nil, r, opts)
		if expect(t, test.want, result, err); err == nil && result.Volatile != test.moving {
			t.Errorf("%s: volatile is %v", test.want, result.Volatile)
		}
		before := server.Requests.Load() + registry.Requests.Load()
		result, err = build(t, nil, r, opts)
		if expect(t, test.want, result, err); server.Requests.Load()+registry.Requests.Load() != before {
			t.Errorf("%s: the second run made requests", test.want)
		}
		_, err = build(t, nil, r, render.Options{Store: opts.Store})
		if _, refused := errors.AsType[*fetch.NotAllowedError](err); !refused {
			t.Errorf("%s: without remote, got %v", test.want, err)
		}
	}
}

func TestDependencies(t *testing.T) {
	server, registry, _ := serveCharts(t)
	root := chartAt("web/", fmt.Sprintf(`name: web
version: 1.0.0
dependencies:
- {name: db, version: 1.x, repository: %q}
- {name: cache, version: 2.0.0, repository: %q, alias: first}
- {name: cache, version: 2.0.0, repository: %[2]q, alias: second, condition: second.enabled}
- {name: near, version: 4.0.0, repository: "file://../near"}
- {name: held, version: 5.0.0, repository: "https://example.invalid"}`, server.URL+"/charts", registry.URL+"/charts"), files{
		"values.yaml": "second: {enabled: false}", ".helmignore": "old/", "templates/old/a.yaml": "{{ broken",
		"charts/held-5.0.0.tgz": fetchtest.Archive(t, "held", versioned("held", "5.0.0")),
	})
	for name, text := range versioned("near", "4.0.0") {
		root["near/"+name] = text
	}
	opts := render.Options{Remote: []string{server.URL, registry.URL}}
	result, err := build(t, root, release.Release{}, opts)
	expect(t, "db=1.1.0 first=2.0.0 held=5.0.0 near=4.0.0", result, err)

	root["web/Chart.lock"] = "dependencies: [{name: db, version: 1.0.0}]"
	result, err = build(t, root, release.Release{}, opts)
	expect(t, "db=1.0.0 first=2.0.0 held=5.0.0 near=4.0.0", result, err)
}

func TestDependenciesStayInTheRootAndEnd(t *testing.T) {
	about := "name: web\nversion: 1.0.0\ndependencies: [{name: web, version: 1.0.0, repository: %q}]"
	if got := summary(build(t, chartAt("web/", fmt.Sprintf(about, "file://../../web"), nil), release.Release{}, render.Options{})); !strings.Contains(got, "cannot read the chart at ../web") {
		t.Errorf("got %s", got)
	}
	opts := render.Options{Mirrors: files{"https://example.invalid": "."}}
	if got := summary(build(t, chartAt("web/", fmt.Sprintf(about, "https://example.invalid"), nil), release.Release{}, opts)); !strings.Contains(got, "deeper than the limit") {
		t.Errorf("got %s", got)
	}
}
