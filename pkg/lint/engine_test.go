package lint_test

import (
	"encoding/json"
	"sync"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

const reportAll = `findings contains {"object": o, "message": "m"} if some o in input.objects`

func TestFindingsKeepEveryField(t *testing.T) {
	in := app(t, named("b", "x"), named("a", "x"))
	in.Context = read(t, widget)
	in.Previous = []inventory.Unit{{Name: "old", Objects: read(t, configMap)}}
	result := mustLint(t, in, ruleSource("r", "level: warning, help: usual", `
findings contains {"object": input.index["/ConfigMap/n/a"], "path": ["data", 0], "message": "m", "level": "error", "help": "h",
	"container": "c", "change": true, "repair": [{"op": "add", "path": ["x"], "value": {"k": [1]}}, {"op": "remove", "path": ["y"]}]}
findings contains {"object": o, "message": "gone"} if some o in array.concat(input.previous, input.context)
undecided contains {"object": o, "fact": "nodes"} if some o in [input.index["/ConfigMap/n/b"], input.context[0]]`))
	wantEqual(t, check.Result{
		Findings: []check.Finding{{
			Rule: "r", Level: check.Error, Message: "m", Help: "h", Container: "c", Change: true,
			Overlay: "app", Object: manifest.ID{Kind: "ConfigMap", Namespace: "n", Name: "a"}, APIVersion: "v1", Index: 1,
			Path: manifest.Path{manifest.Key("data"), manifest.Index(0)},
			Repair: []check.Operation{
				{Op: "add", Path: manifest.Path{manifest.Key("x")}, Value: json.RawMessage(`{"k":[1]}`)},
				{Op: "remove", Path: manifest.Path{manifest.Key("y")}},
			},
		}, {
			Rule: "r", Level: check.Warning, Message: "gone", Help: "usual", Change: true, Removed: true,
			Overlay: "old", Object: manifest.ID{Kind: "ConfigMap", Name: "a"}, APIVersion: "v1",
		}},
		Undecided: []check.Undecided{{Rule: "r", Fact: "nodes", Overlay: "app", Object: manifest.ID{Kind: "ConfigMap", Namespace: "n", Name: "b"}}},
		Workloads: map[string]int{},
	}, result)
}

func TestIdenticalObjectsKeepTheirIndex(t *testing.T) {
	// The second clause only repeats the first.
	again := "\n" + `findings contains {"object": o, "message": "m", "level": "error"} if some o in input.objects`
	var indexes []int
	for _, finding := range mustLint(t, app(t, configMap, configMap), ruleSource("r", "", reportAll+again)).Findings {
		indexes = append(indexes, finding.Index)
	}
	wantEqual(t, []int{0, 1}, indexes)
}

func TestCoverage(t *testing.T) {
	engine, err := open(t, map[string]string{"lib/workloads.rego": `package ensemble.lib.workloads
all := [{"object": o, "role": role} | some o in input.kinds["/ConfigMap"]; some role in [1, 2]]`}).New(nil)
	if err != nil {
		t.Fatal(err)
	}
	const release = "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: r}}"
	in := app(t, configMap, release, "{apiVersion: messaging.knative.dev/v1, kind: Subscription, metadata: {name: s}}")
	in.Context = read(t, named("context", "x"), release)
	result, err := check.Run(t.Context(), inventory.New(in), []check.Checker{engine}, nil)
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, check.Result{
		Unseen:    []check.Unseen{{Overlay: "app", Object: manifest.ID{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease", Name: "r"}}},
		Workloads: map[string]int{"app": 1},
	}, result)
}

// The rule under test does not parse, so Lint fails exactly when it is loaded.
func TestOnlyRulesThatCanFireAreParsed(t *testing.T) {
	plain, changed := app(t, configMap), app(t, configMap)
	changed.Previous = app(t, secret("type: Opaque")).Units
	spoke := app(t, configMap)
	spoke.Units[0].Owners = []inventory.Owner{{Object: read(t, "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}}")[0]}}
	skip := map[string][]string{"switched off": {"r"}}
	for name, test := range map[string]struct {
		custom string
		in     inventory.Input
		loaded bool
	}{
		"by default":         {"", plain, true},
		"switched off":       {"", plain, false},
		"its distro":         {"distros: [kubernetes]", plain, true},
		"another distro":     {"distros: [openshift]", plain, false},
		"its kind":           {"needs: [/Secret, /ConfigMap]", plain, true},
		"another kind":       {"needs: [/Secret]", plain, false},
		"its kind, removed":  {"needs: [/Secret]", changed, true},
		"its kind, on a hub": {"needs: [argoproj.io/Application]", spoke, true},
		"a change":           {"needs: [changes]", changed, true},
		"no change":          {"needs: [changes]", plain, false},
		"a shared object":    {"needs: [shared]", app(t, configMap, configMap), true},
		"no shared object":   {"needs: [shared]", plain, false},
	} {
		t.Run(name, func(t *testing.T) {
			engine, err := open(t, map[string]string{"rules/r/rule.rego": ruleSource("r", test.custom, "}")}).New(nil)
			if err != nil {
				t.Fatal(err)
			}
			wantEqual(t, "A title", engine.Rules()[0].Title)
			if _, err := engine.Lint(t.Context(), test.in, skip[name]...); (err != nil) != test.loaded {
				t.Errorf("got error %v, want loaded = %v", err, test.loaded)
			}
		})
	}
}

func TestConcurrentUse(t *testing.T) {
	engine, err := lint.New(modules("package main\nwarn contains input.kind"))
	if err != nil {
		t.Fatal(err)
	}
	in := app(t, secret("stringData: {k: v}"))
	var group sync.WaitGroup
	for _, distro := range inventory.Distros {
		group.Go(func() {
			result, err := engine.Lint(t.Context(), inventory.Input{Cluster: inventory.Cluster{Distro: distro}, Units: in.Units})
			if err != nil || len(result.Findings) != 2 {
				t.Errorf("%s: got %v, %v", distro, summary(result), err)
			}
		})
	}
	group.Wait()
}

func TestBadInputIsAnError(t *testing.T) {
	_, err := tryLint(t, inventory.Input{})
	wantError(t, err, `unknown distro ""`)

	in := app(t, configMap)
	in.Units[0].Objects[0].JSON = []byte("kind: ConfigMap")
	_, err = tryLint(t, in)
	wantError(t, err, "ConfigMap a is not compact JSON")
}
