package lint_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/lint"
)

const denyAll = "package main\ndeny contains \"m\""

func TestCustomRuleUsesTheLibrary(t *testing.T) {
	engine, err := lint.New(modules(ruleSource("pinned", "level: warning, help: pin the image", `import data.ensemble.lib.workloads
import data.images

findings contains {"object": w.object, "path": array.concat(c.path, ["image"]), "message": "unpinned"} if {
	some w in workloads.all
	some c in w.containers
	images.floats(c.spec.image)
}`), "package images\nfloats(image) if not contains(image, \"@\")"))
	if err != nil {
		t.Fatal(err)
	}
	result, err := engine.Lint(t.Context(), app(t, "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: zk}]}}"))
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, []string{"warning pinned p: unpinned"}, summary(result))
	wantEqual(t, "spec.containers[0].image", result.Findings[0].Path.String())

	rules := check.Rules(engine)
	last := rules[len(rules)-1]
	if last.ID != "pinned" || !last.Custom || !strings.Contains(last.Page, "pin the image") || !strings.Contains(last.Page, "policy/a.rego") {
		t.Errorf("got %+v", last)
	}
}

func TestPolicyAsPeopleSaveIt(t *testing.T) {
	source := "\ufeff" + strings.ReplaceAll(ruleSource("r", "level: warning", reportAll), "\n", "\r\n")
	wantEqual(t, []string{"warning r a: m"}, summary(mustLint(t, app(t, configMap), source)))
}

func TestRefusedPolicies(t *testing.T) {
	const unused = "nothing would evaluate this file: "
	for name, test := range map[string]struct {
		sources []string
		want    string
	}{
		"syntax":                            {[]string{"package main\n\ndeny contains m if {\n\tm := ]\n}"}, "policy/a.rego:4: unexpected ]"},
		"old syntax":                        {[]string{"package main\ndeny[m] { m := 1 }\ndeny[m] { m := ] }"}, "policy/a.rego:3: unexpected ]"},
		"unsafe variable":                   {[]string{"package main\ndeny contains m if true"}, "policy/a.rego:2: var m is unsafe"},
		"network":                           {[]string{"package main\ndeny contains http.send({}).body"}, "policy/a.rego:2: http.send is not available"},
		"clock":                             {[]string{"package main\ndeny contains time.now_ns()"}, "time.now_ns is not available"},
		"environment":                       {[]string{"package main\ndeny contains opa.runtime().env.HOME"}, "opa.runtime is not available"},
		"templates":                         {[]string{"package main\ndeny contains strings.render_template(\"\", {})"}, "render_template is not available"},
		"built-in ID":                       {[]string{ruleSource("plaintext-secret", "", reportAll)}, "policy/a.rego:4: plaintext-secret is built in"},
		"built-in library":                  {[]string{"package ensemble.lib.workloads\nx := 1"}, "workloads is built in"},
		"above the library":                 {[]string{"package ensemble\nlib.workloads.x := 1"}, "package ensemble is reserved"},
		"conftest's ID":                     {[]string{ruleSource("conftest", "", reportAll), denyAll}, "ID of a conftest policy"},
		"bad ID":                            {[]string{ruleSource("*", "", reportAll)}, "cannot be a rule's ID"},
		"no metadata":                       {[]string{"package ensemble.rules.r\n" + reportAll}, "policy/a.rego: the METADATA comment"},
		"bad level":                         {[]string{ruleSource("r", "level: fatal", reportAll)}, `custom.level is "fatal"`},
		"bad distro":                        {[]string{ruleSource("r", "distros: [ocp]", reportAll)}, `custom.distros names "ocp"`},
		"bad need":                          {[]string{ruleSource("r", "needs: [Secret]", reportAll)}, `custom.needs names "Secret"`},
		"misspelt input":                    {[]string{ruleSource("r", "", reportAll+"\nx if input.cluster.distr")}, "policy/a.rego:6: there is no input.cluster.distr"},
		"misspelt library":                  {[]string{ruleSource("r", "", "import data.ensemble.lib.workload\n"+reportAll)}, "policy/a.rego:5: there is no data.ensemble.lib.workload"},
		"deny in our packages":              {[]string{"package ensemble.lib.mine\ndeny contains \"m\""}, unused + "package ensemble.lib.mine is for rules in our own shape"},
		"misspelt deny in a team's package": {[]string{"package team.a\ndeny contains \"m\"", "package team.b\ndenny contains \"m\""}, "policy/b.rego:1: " + unused},
		"for Gatekeeper":                    {[]string{"package team\nviolation contains input.review.object.kind"}, "policy/a.rego:2: this rule reads only Gatekeeper's"},
		"misspelt deny":                     {[]string{denyAll, "package main\ndenny contains \"m\""}, "policy/b.rego:1: " + unused + "it has no deny"},
		"misspelt deny, tested": {
			[]string{denyAll, "package main\ndenny contains \"m\"", "package main\ntest_it if denny"}, "policy/b.rego:1: " + unused,
		},
		"misspelt rules":    {[]string{"package ensemble.rule.r\n" + reportAll}, "policy/a.rego:1:"},
		"misspelt ensemble": {[]string{"package ensembel.rules.r\n" + reportAll}, unused + "a rule must be in package ensemble.rules"},
		"misspelt findings": {[]string{ruleSource("r", "", "finding contains 1")}, unused + `a rule must define the set "findings"`},
		"half for --combine": {
			[]string{"package main\ndeny contains file.contents.kind if some file in input\ndeny contains input.kind"},
			"policy/a.rego:3: only one of this rule and policy/a.rego:2 is for conftest --combine",
		},
		"for --data":     {[]string{"package main\nimport data.ports\ndeny contains \"m\" if input.port in ports.closed"}, "policy/a.rego:3: no policy defines data.ports"},
		"unused library": {[]string{denyAll, "package helpers\nx := 1"}, "policy/b.rego:1: " + unused + "no rule uses package helpers"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := lint.New(modules(test.sources...))
			wantError(t, err, test.want)
		})
	}
}

func TestMalformedResults(t *testing.T) {
	const object = `"object": input.objects[0]`
	for body, want := range map[string]string{
		`findings := true`:        "findings is not a set",
		`findings[x] if x := "m"`: "findings is not a set",
		`findings contains "m"`:   `"object" must be one of the input's objects`,
		`findings contains {"object": {"kind": "Pod"}, "message": "m"}`:                  `"object" must be one of the input's objects`,
		`findings contains {` + object + `}`:                                             `has no "message"`,
		`findings contains {` + object + `, "msg": "m"}`:                                 `"msg" is unknown`,
		`findings contains {` + object + `, "message": 1}`:                               `"message" must be a string`,
		`findings contains {` + object + `, "path": "a.b"}`:                              `"path" must be a list`,
		`findings contains {` + object + `, "path": [-1]}`:                               `"path" must be a list`,
		`findings contains {` + object + `, "level": "off"}`:                             `"level" must be`,
		`findings contains {` + object + `, "change": "yes"}`:                            `"change" must be`,
		`findings contains {` + object + `, "repair": [{"op": "add", "path": []}]}`:      `"repair" must be`,
		reportAll + "\nundecided contains {" + object + `}`:                              `"fact" must name`,
		reportAll + "\nundecided contains 1":                                             `in undecided, "object"`,
		`findings contains lower(input.objects[0].metadata)`:                             "policy/a.rego:5: lower: operand 1 must be string",
		`findings contains {` + object + `, "message": json.marshal(ensemble.input(1))}`: "policy/a.rego:5:",
	} {
		t.Run(body, func(t *testing.T) {
			_, err := tryLint(t, app(t, configMap), ruleSource("mine", "", body))
			wantError(t, err, "rule mine: policy/a.rego")
			wantError(t, err, want)
		})
	}
}

func TestRunawayPolicies(t *testing.T) {
	const endless = "some a in numbers.range(1, 9999); some b in numbers.range(1, 9999); some c in numbers.range(1, 9999); a + b + c < 0"
	for name, source := range map[string]string{
		"rule slow (policy/a.rego)":     ruleSource("slow", "", "findings contains 1 if { "+endless+" }"),
		"rule conftest (policy/a.rego)": "package main\ndeny contains \"m\" if { " + endless + " }",
	} {
		engine, err := open(t, nil).New(modules(source))
		if err != nil {
			t.Fatal(err)
		}
		// On a busy machine the deadline may pass before the policy starts.
		for allowed := 100 * time.Millisecond; allowed < 10*time.Second; allowed *= 4 {
			ctx, cancel := context.WithTimeout(t.Context(), allowed)
			_, err = engine.Lint(ctx, app(t, configMap))
			if cancel(); err == nil || strings.Contains(err.Error(), name) {
				break
			}
		}
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the deadline", err)
		}
		wantError(t, err, name)
	}
}

func TestPolicyThatHoardsMemory(t *testing.T) {
	_, err := tryLint(t, app(t, configMap), `package main
block := sprintf("%1000000d", [1])
deny contains concat("", [block, format_int(i, 10)]) if some i in numbers.range(1, 2000)`)
	wantError(t, err, "stopped rule conftest (policy/a.rego): it took more than 256 MiB")
}
