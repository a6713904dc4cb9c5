package appset_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd/appset"
	"github.com/ensemblectl/ensemblectl/pkg/owner/ownertest"
)

var files = map[string]string{
	"apps/Web_1/a.yaml": "", "apps/db/deep/a.yaml": "", "apps/.hidden/a.yaml": "", "apps/file.yaml": "",
	"sites/east/site.yaml":      "{site: {name: east, zones: [a, b]}, size: 3}",
	"sites/west/deep/site.yaml": "[{site: {name: w1}}, {site: {name: w2}}]",
	"sites/old/site.yaml":       "", "bad/site.yaml": "- 1", "clusters/hub/a.yaml": "",
}

// read takes the fields of a spec, in which HERE stands for this repository.
func read(t *testing.T, sight owner.Sight, fields string) owner.Plan {
	t.Helper()
	fields = strings.ReplaceAll(fields, "HERE", `repoURL: "`+ownertest.URL+`"`)
	return appset.Read(ownertest.Object(t, "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: all, namespace: argocd}, spec: {"+fields+"}}"), sight)
}

// outline gives the Applications' names, and then the obstacles.
func outline(plan owner.Plan) string {
	var parts []string
	for _, application := range plan.Objects {
		if parts = append(parts, application.Name); plan.Guessed[application.ID] {
			parts = append(parts, "(guessed)")
		}
	}
	for _, obstacle := range plan.Obstacles {
		parts = append(parts, "("+string(obstacle.Kind)+")")
	}
	if plan.Err != nil {
		parts = append(parts, "("+plan.Err.Error()+")")
	}
	return strings.Join(parts, " ")
}

type namesCase struct{ generators, name, want string }

func checkNames(t *testing.T, sight owner.Sight, settings string, cases []namesCase) {
	t.Helper()
	for _, c := range cases {
		plan := read(t, sight, fmt.Sprintf("%s generators: [%s], template: {metadata: {name: %q}}", settings, c.generators, c.name))
		if got := outline(plan); got != c.want {
			t.Errorf("%s with %s\n gives %q, want %q\n%+v", c.generators, c.name, got, c.want, plan.Obstacles)
		}
	}
}

const ab = "{list: {elements: [{x: a}, {x: b}]}}"

func TestPlainTemplates(t *testing.T) {
	checkNames(t, ownertest.New(files), "", []namesCase{
		{"{list: {elements: [{x: a, values: {y: b}}]}}", "{{x}}{{ values.y }}{{ z }}", "ab{{ z }}"},
		{"{list: {elements: [{x: 1}]}}", "{{x}}", "(build-failed)"},
		{ab + ", " + ab, "{{x}}", "a b (build-failed) (build-failed)"},
		{ab + ", {pullRequest: {}}", "{{x}}", "a b (unseen)"},
		{ab + ", {matrix: {generators: []}}", "{{x}}", "(build-failed)"},
		{"{list: {elements: [{x: a}], template: {metadata: {name: 'own-{{x}}'}, spec: {}}}}", "{{x}}", "own-a"},
		{"{list: {elements: [{x: a}, {x: b, y: c}]}, selector: {matchExpressions: [{key: 'y', operator: NotIn, values: [c]}]}}", "{{x}}", "a"},

		{"{git: {HERE, directories: [{path: 'apps/*'}]}}", "{{path}},{{path[0]}},{{path.basenameNormalized}}", "apps/Web_1,apps,web-1 apps/db,apps,db"},
		{"{git: {HERE, directories: [{path: 'apps/W*', exclude: true}, {path: 'apps/*'}], pathParamPrefix: p}}", "{{p.path.basename}}", "db"},
		{"{git: {HERE, directories: [{path: 'apps/**/deep'}, {path: 'gone/*'}], values: {v: '{{path[1]}}'}}}", "{{values.v}}", "db"},
		{"{git: {HERE, files: [{path: 'sites/*/site.yaml'}, {path: sites/old, exclude: true}]}}", "{{site.name}}", "east w1 w2"},
		{"{git: {HERE, files: [{path: 'sites/*/east'}]}}", "{{path}}", "(empty-pattern)"},
		{"{git: {HERE, directories: [{path: apps/db}, {path: 'apps/*', exclude: true}]}}", "{{path}}", ""},
		{"{git: {HERE, files: [{path: sites/east/site.yaml}]}}", "{{site.zones.1}}{{size}}{{path.filename}}", "b3site.yaml"},
		{"{git: {HERE, files: [{path: bad/site.yaml}]}}", "x", "(build-failed)"},
		{"{git: {repoURL: 'https://git.example.com/other', files: [{path: a}]}}", "x", "(unseen)"},

		{"{matrix: {generators: [" + ab + ", {list: {elements: [{z: '{{x}}1'}, {z: '2'}]}}]}}", "{{x}}{{z}}", "aa1 a2 bb1 b2"},
		{"{matrix: {generators: [" + ab + ", " + ab + "]}}", "{{x}}", "(build-failed)"},
		{"{merge: {mergeKeys: [x], generators: [" + ab + ", {list: {elements: [{x: b, z: '1'}, {x: c, z: '2'}]}}]}}", "{{x}}{{z}}", "a{{z}} b1"},
		{"{merge: {mergeKeys: [z], generators: [" + ab + ", " + ab + "]}}", "{{x}}", "(build-failed)"},
		{"{merge: {mergeKeys: [x], generators: [" + ab + ", {clusters: {selector: {matchLabels: {a: b}}}}]}}", "{{x}}", "(unseen)"},
	})
}

func TestGoTemplates(t *testing.T) {
	sight := ownertest.New(files)
	const one = "{list: {elements: [{x: {a: 1, list: [p, q]}}]}}"
	const east = "{git: {HERE, files: [{path: sites/east/site.yaml}]}}"
	checkNames(t, sight, "goTemplate: true,", []namesCase{
		{one, `{{ .x.a }}{{ .gone }}{{ dig "x" "b" "none" . | upper }}`, "1<no value>NONE"},
		{one, `{{ define "d" }}<{{ . }}>{{ end }}{{ range $i, $v := .x.list }}{{ if $i }}{{ template "d" $v }}{{ else }}{{ printf "%03d" $i }}{{ end }}{{ end }}`, "000<q>"},
		{one, `{{ (toYaml .x | fromYaml).list | join "+" }}{{ seq 2 }}{{ "a.b" | replace "." "_" | normalize }}`, "p+q1 2a-b"},
		{one, `{{ slugify 12 "Feature/One.Two-Three" }},{{ slugify 13 false "feature/one.two" }},{{ slugify 3 "feature" }}`, "feature-one,feature-one-t,fea"},
		{one, `{{ env "HOME" }}`, "(build-failed)"},
		{one, `{{ randAlpha 3 }}`, "(unseen)"},
		{one, `{{ "" }}`, "(build-failed)"},
		{"{git: {HERE, directories: [{path: 'apps/d*'}]}}", "{{ .path.path }},{{ index .path.segments 1 }}", "apps/db,db"},
		{"{matrix: {generators: [" + east + ", {list: {elementsYaml: '{{ list (dict \"site\" (dict \"name\" \"lost\" \"z\" .size)) | toJson }}'}}]}}", "{{ .site.name }}{{ .site.z }}", "east3"},
		{"{matrix: {generators: [" + ab + ", {git: {HERE, directories: [{path: apps/db}], values: {v: '{{ .x }}', w: '{{ .path.basename }}'}}}]}}", "{{ .values.v }}{{ .values.w }}", "adb bdb"},
		{"{git: {HERE, files: [{path: sites}]}, selector: {matchLabels: {site.name: w2}}}", "{{ .site.name }}", "w2"},
	})
	checkNames(t, sight, "goTemplate: true, goTemplateOptions: [missingkey=error],", []namesCase{{one, "{{ .gone }}", "(build-failed)"}})
	checkNames(t, sight, "goTemplate: true, goTemplateOptions: [strict],", []namesCase{{one, "x", "(build-failed)"}})
}

func TestCostlyTemplatesAreRefused(t *testing.T) {
	for _, name := range []string{
		`{{ range 9000000000000 }}{{ end }}`,
		`{{ define "a" }}{{ if lt (len .) 60 }}{{ template "a" (print . "x") }}{{ template "a" (print . "x") }}{{ end }}{{ end }}{{ template "a" "" }}`,
		`{{ repeat 9000000000000 "x" }}`,
		`{{ until 9000000000000 }}`,
		`{{ indent 9000000000000 "x" }}`,
		`{{ $s := "x" }}{{ range 64 }}{{ $s = print $s $s }}{{ end }}`,
		`{{ $l := list }}{{ range 64 }}{{ $l = list $l $l }}{{ end }}{{ $l }}`,
		`{{ $d := dict }}{{ $_ := set $d "self" $d }}{{ $d }}`,
		`{{ $s := repeat 1000000 "x" }}{{ replace "x" $s $s }}`,
		`{{ printf (repeat 100000 "%[1]999999d") 1 }}`,
		`{{ uniq (until 100000) }}`,
	} {
		plan := read(t, ownertest.New(nil), fmt.Sprintf("goTemplate: true, generators: [%s], template: {metadata: {name: %q}}", ab, name))
		if !strings.Contains(fmt.Sprint(plan.Err), "more than the limit") {
			t.Errorf("%s gives %s", name, outline(plan))
		}
	}
}

func TestTheNumberOfApplicationsIsLimited(t *testing.T) {
	list := func(key string, length int) string {
		var elements []string
		for i := range length {
			elements = append(elements, fmt.Sprintf("{%s: e%d}", key, i))
		}
		return "{list: {elements: [" + strings.Join(elements, ",") + "]}}"
	}
	matrix := func(rows int) owner.Plan {
		return read(t, ownertest.New(nil), "goTemplate: true, generators: [{matrix: {generators: ["+list("a", rows)+", "+list("b", 100)+`]}}],
			template: {metadata: {name: '{{ printf "%s-%s" .a .b | lower }}'}, spec: {source: {path: "apps/{{ .a }}/{{ .b }}"}}}`)
	}
	if plan := matrix(50); len(plan.Objects) != 5000 {
		t.Errorf("at the limit: %d Applications, %v", len(plan.Objects), plan.Err)
	}
	if plan := matrix(51); !strings.Contains(fmt.Sprint(plan.Err), "limit of 5000 Applications") {
		t.Errorf("past the limit: %v", plan.Err)
	}
}

func TestClusters(t *testing.T) {
	const all, edge = "{clusters: {}}", "{clusters: {selector: {matchLabels: {tier: edge}}}}"
	sight := ownertest.New(files)
	checkNames(t, sight, "", []namesCase{{all, "{{name}}", "in-cluster"}})
	byPath := `generators: [{clusters: {}}], template: {metadata: {name: "{{name}}"}, spec: {source: {HERE, path: "%s"}, destination: {server: "{{server}}"}}}`
	for path, want := range map[string]string{"clusters/{{name}}": "hub", "gone/{{name}}": "in-cluster (guessed)", "gone": "in-cluster"} {
		if got := outline(read(t, sight, fmt.Sprintf(byPath, path))); got != want {
			t.Errorf("the path %s gives %q, want %q", path, got, want)
		}
	}

	sight.Declared = append(sight.Declared, ownertest.Cluster("east", "east"), ownertest.Cluster("west", "https://w", "w1"))
	checkNames(t, sight, "", []namesCase{
		{all, "{{name}}={{server}}", "in-cluster=https://kubernetes.default.svc east=https://east.invalid (guessed) w1=https://w (guessed)"},
		{"{clusters: {selector: {matchLabels: {argocd.argoproj.io/secret-type: cluster}}}}", "{{name}}", "east (guessed) w1 (guessed)"},
		{edge, "{{name}}", "(unseen)"},
		{all, "{{metadata.labels.tier}}", "(unseen) (unseen) (unseen)"},
	})

	secret := func(name, server, tier string) owner.Object {
		return ownertest.Object(t, fmt.Sprintf(`{apiVersion: v1, kind: Secret, stringData: {name: %q, server: %q},
			metadata: {name: s, namespace: argocd, labels: {argocd.argoproj.io/secret-type: cluster, tier: %s}}}`, name, server, tier))
	}
	sight.Objects = []owner.Object{secret("main", "https://kubernetes.default.svc", "core"), secret("east", "https://e", "edge"), secret("w1", "https://w", "edge")}
	checkNames(t, sight, "", []namesCase{
		{all, "{{name}}-{{metadata.labels.tier}}", "main-core east-edge w1-edge"},
		{edge, "{{name}}", "east w1"},
	})
	checkNames(t, sight, "goTemplate: true,", []namesCase{
		{"{clusters: {flatList: true, values: {v: '{{ .metadata.labels.tier }}'}}}", "{{ range .clusters }}{{ .values.v }}.{{ end }}", "core.edge.edge."},
	})
	sight.Objects[2] = secret("ENC[AES256_GCM,data:x]", "https://w", "edge")
	checkNames(t, sight, "", []namesCase{{edge, "{{name}}", "east (unseen)"}})
}

func TestDirectoriesBelowTheRootAndNotYetRendered(t *testing.T) {
	sight := ownertest.New(files)
	sight.Root.Prefix, sight.Root.Folders = "infra/", map[string]bool{"rendered/web": true}
	checkNames(t, sight, "", []namesCase{
		{"{git: {HERE, directories: [{path: 'infra/apps/d*'}, {path: 'infra/rendered/*'}]}}", "{{path}}", "infra/apps/db infra/rendered/web"},
		{"{git: {HERE, directories: [{path: '*/clusters'}]}}", "{{path}}", "infra/clusters (unseen)"},
	})
}

func TestFinalizersAndPatches(t *testing.T) {
	const added = `"finalizers":["resources-finalizer.argocd.argoproj.io"],`
	const template = "generators: [{list: {elements: [{x: a}]}}], template: {metadata: {name: a, namespace: lost}, spec: {project: p, info: [{name: '{{x}}'}]}}, "
	for more, want := range map[string][2]string{
		"": {added, `{"info":[{"name":"a"}],"project":"p"}`},
		"syncPolicy: {preserveResourcesOnDeletion: true}, templatePatch: ' '":                       {"", `{"info":[{"name":"a"}],"project":"p"}`},
		`templatePatch: '{metadata: {finalizers: []}, spec: {project: q, info: [{value: {{x}}}]}}'`: {added, `{"info":[{"value":"a"}],"project":"p"}`},
	} {
		plan := read(t, ownertest.New(nil), template+more)
		var got struct{ Metadata, Spec json.RawMessage }
		if len(plan.Objects) != 1 || json.Unmarshal(plan.Objects[0].JSON, &got) != nil {
			t.Fatalf("%s gives %+v", more, plan.Obstacles)
		}
		if string(got.Metadata) != "{"+want[0]+`"name":"a","namespace":"argocd"}` || string(got.Spec) != want[1] {
			t.Errorf("%s gives %s", more, plan.Objects[0].JSON)
		}
	}
}
