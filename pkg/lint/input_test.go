package lint_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/policies"
)

const (
	widget    = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: shop}}"
	widgetCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {group: example.com, scope: Cluster, names: {kind: Widget},
    versions: [{name: v1, schema: {openAPIV3Schema: {description: "a } \" ]", enum: [{}]}}, storage: true}]}}`
	keys = "[o.ensemble.key | some o in input.objects]"
)

func named(name, data string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + ", namespace: n}, data: {v: " + data + "}}"
}

func TestClusterFacts(t *testing.T) {
	for want, cluster := range map[string]inventory.Cluster{
		`{"distro": "kubernetes", "ownerReferencesEnforced": false}`:           {Distro: "kubernetes"},
		`{"distro": "kubernetes", "ownerReferencesEnforced": true}`:            {Distro: "kubernetes", OwnerReferencesEnforced: inventory.Yes},
		`{"distro": "minikube", "ownerReferencesEnforced": false, "nodes": 1}`: {Distro: "minikube"},
		`{"distro": "openshift", "ownerReferencesEnforced": true}`:             {Distro: "openshift"},
		`{"distro": "openshift", "ownerReferencesEnforced": false}`:            {Distro: "openshift", OwnerReferencesEnforced: inventory.No},
		`{"distro": "openstack", "ownerReferencesEnforced": false, "nodes": 3, "controller": "flux", "computeZones": ["a", "b"]}`: {
			Distro: "openstack", Nodes: 3, Controller: "flux", ComputeZones: []string{"b", "a", "b"},
		},
	} {
		in := app(t, configMap)
		in.Cluster = cluster
		wantJSON(t, want, probe(t, in, `object.remove(input.cluster, ["name", "ignoreVolumeAZ"])`))
	}
}

func TestEffectiveNamespaces(t *testing.T) {
	in := app(t, configMap, named("b", "x"), widget,
		"{apiVersion: security.openshift.io/v1, kind: SecurityContextConstraints, metadata: {name: s, namespace: added}}")
	in.Units = append(in.Units, inventory.Unit{Name: "dns", Namespace: "dns", Objects: read(t, configMap)})
	wantJSON(t, `["/ConfigMap/?app/a", "/ConfigMap/n/b", "security.openshift.io/SecurityContextConstraints//s",
		"example.com/Widget/shop/w", "/ConfigMap/dns/a"]`, probe(t, in, keys))

	in = app(t, widget)
	in.Context = read(t, widgetCRD)
	wantJSON(t, `["example.com/Widget//w"]`, probe(t, in, keys))
}

func TestObjectsKeepTheirValues(t *testing.T) {
	in := app(t, `{apiVersion: v1, kind: Pod, metadata: {name: 123}, ensemble: {origin: context},
  spec: {gone: null, list: [null, [], {}], big: 9007199254740993, real: -1.5, text: "é\n\"\\<", "": false}}`)
	wantJSON(t, `["123", "overlay", {"list": [null, [], {}], "big": 9007199254740993, "real": -1.5, "text": "é\n\"\\<", "": false}]`,
		probe(t, in, `[input.objects[0].metadata.name, input.objects[0].ensemble.origin, input.objects[0].spec]`))
}

func TestCRDSchemasReachOnlyCustomRules(t *testing.T) {
	in := app(t, widgetCRD)
	wantJSON(t, `[{"name": "v1", "schema": {}, "storage": true}]`, probe(t, in, "input.objects[0].spec.versions"))
	result := mustLint(t, in, ruleSource("r", "", `findings contains {"object": o, "message": o.spec.versions[0].schema.openAPIV3Schema.description} if some o in input.objects`))
	wantEqual(t, []string{`error r widgets.example.com: a } " ]`}, summary(result))
}

func TestIndexes(t *testing.T) {
	in := inventory.Input{
		Cluster: kubernetes,
		Units:   []inventory.Unit{{Name: "z", Objects: read(t, named("a", "z"))}, {Name: "b", Objects: read(t, named("a", "b"))}},
		Context: read(t, named("a", "redefined"), named("c", "context"), named("c", "context")),
	}
	wantJSON(t, `["b", "z", "context"]`, probe(t, in, `[o.data.v | some o in input.kinds["/ConfigMap"]]`))
	wantJSON(t, `{"/ConfigMap/n/a": "b", "/ConfigMap/n/c": "context"}`, probe(t, in, `{key: o.data.v | some key, o in input.index}`))
	wantJSON(t, `[["b", "z"]]`, probe(t, in, `[[o.ensemble.overlay | some o in group] | some group in input.shared]`))
}

func TestChanges(t *testing.T) {
	const changes = `[[c.before.metadata.name, object.get(c, ["after", "data", "v"], "gone")] | some c in input.changes]`
	overlay := func(name, namespace string, documents ...string) inventory.Unit {
		return inventory.Unit{Name: name, Namespace: namespace, Objects: read(t, documents...)}
	}
	for name, test := range map[string]struct {
		before, after []inventory.Unit
		want          string
	}{
		"an edit, a removal and an addition": {
			[]inventory.Unit{overlay("app", "", named("a", "old"), named("b", "x"), named("c", "x"))},
			[]inventory.Unit{overlay("app", "", named("a", "new"), named("c", "x"), named("d", "x"))},
			`[["a", "new"], ["b", "gone"]]`,
		},
		"a move is a removal": {
			[]inventory.Unit{overlay("old", "", named("a", "x"))}, []inventory.Unit{overlay("new", "", named("a", "x"))}, `[["a", "gone"]]`,
		},
		"declaring the namespace": {
			[]inventory.Unit{overlay("app", "", configMap)}, []inventory.Unit{overlay("app", "shop", configMap)}, `[]`,
		},
		"declaring another namespace": {
			[]inventory.Unit{overlay("app", "old", configMap)}, []inventory.Unit{overlay("app", "new", configMap)}, `[["a", "gone"]]`,
		},
		"removing a CRD does not move its objects": {
			[]inventory.Unit{overlay("app", "", widget, widgetCRD)}, []inventory.Unit{overlay("app", "", widget)}, `[["widgets.example.com", "gone"]]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := inventory.Input{Cluster: kubernetes, Units: test.after, Previous: test.before, Baseline: true}
			wantJSON(t, test.want, probe(t, in, changes))
			wantJSON(t, "true", probe(t, in, `(count(input.previous) > 0) == (count(input.changes) > 0)`))
		})
	}
}

func TestInputMatchesItsSchema(t *testing.T) {
	in := app(t, named("a", "new"), named("a", "twice"), named("same", "x"))
	in.Cluster = inventory.Cluster{Distro: "openstack", Nodes: 2, ComputeZones: []string{"a"}, VolumeZones: []string{"b"}, Controller: "flux"}
	in.Context = read(t, widget)
	in.Snapshot = inventory.Snapshot{Taken: true, APIs: []string{"v1"}, Listed: []string{"/Secret"}, Names: []string{"/Secret/a/b"}}
	in.Previous = app(t, named("a", "old"), named("gone", "x"), named("same", "x")).Units

	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(policies.InputSchema))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("input.json", document); err != nil {
		t.Fatal(err)
	}
	input, err := jsonschema.UnmarshalJSON(strings.NewReader(probe(t, in, "input")))
	if err != nil {
		t.Fatal(err)
	}
	if err := compiler.MustCompile("input.json").Validate(input); err != nil {
		t.Error(err)
	}
	wantJSON(t, "7", probe(t, in, `count({o.ensemble.ref | some list in [input.objects, input.context, input.previous]; some o in list})`))
	wantJSON(t, `{"apis": {"v1": true}, "listed": {"/Secret": true}, "names": {"/Secret/a/b": true}}`, probe(t, in, "input.snapshot"))
}

func TestQuantity(t *testing.T) {
	for written, want := range map[string]string{
		`"1Gi"`: "1073741824", `"1024Mi"`: "1073741824", `1073741824`: "1073741824", `"1G"`: "1000000000",
		`"0.5"`: "0.5", `"500m"`: "0.5", `0.5`: "0.5", `".5"`: "0.5", `"1.5Ki"`: "1536", `"1e3"`: "1000", `"1k"`: "1000",
		`"1E"`: "1000000000000000000", `"7Ei"`: "8070450532247928832", `"0"`: "0", `"+100"`: "100", `"5n"`: "0.000000005",
		`"1GB"`: "null", `"1K"`: "null", `""`: "null", `"${SIZE}"`: "null", `"1e999999999"`: "null", `{}`: "null", `true`: "null",
	} {
		t.Run(written, func(t *testing.T) { wantEqual(t, want, probe(t, app(t, configMap), "ensemble.quantity("+written+")")) })
	}
}
