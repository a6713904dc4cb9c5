package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/internal/config"
	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
)

// everyKey is a file as users have stored it. It must keep this meaning in every release.
const everyKey = `output: ./out/
clusters:
  prod: &prod
    distro: openstack
    nodes: 3
    computeZones: [az1, 2]
    volumeZones: [nova]
    ignoreVolumeAZ: true
    ownerReferencesEnforced: false
    controller: flux
    overlays:
      - apps/*/prod
      - {path: infra/dns, namespace: dns, output: dns}
    context: [existing.yaml]
  dev: {<<: *prod, distro: minikube, overlays: null, context: null}
rules: {quorum-budget: off, "*": error}
waivers:
  - {rule: fixed-uid, object: Pod/a, reason: "Needs  it.", cluster: prod, overlay: apps/a/prod, namespace: n, container: c, expires: 2030-01-31}
policies: [policy]
remote: [https://example.com/acme/]
helm: true
`

func TestParse(t *testing.T) {
	got, err := config.Parse([]byte(everyKey))
	if err != nil {
		t.Fatal(err)
	}
	prod := inventory.Cluster{
		Name: "prod", Distro: "openstack", Nodes: 3, ComputeZones: []string{"az1", "2"}, VolumeZones: []string{"nova"},
		IgnoreVolumeAZ: true, OwnerReferencesEnforced: inventory.No, Controller: "flux",
	}
	dev := prod
	dev.Name, dev.Distro = "dev", "minikube"
	want := &config.Config{
		Output: "out",
		Clusters: []config.Cluster{{Cluster: dev}, {
			Cluster: prod,
			Overlays: []config.Overlay{
				{Pattern: config.Pattern{Path: "apps/*/prod", Line: 12}},
				{Pattern: config.Pattern{Path: "infra/dns", Line: 13}, Namespace: "dns", Output: "dns"},
			},
			Context: []config.Pattern{{Path: "existing.yaml", Line: 14}},
		}},
		Rules: map[string]config.Setting{"quorum-budget": {Level: check.Off, Line: 16}, "*": {Level: check.Error, Line: 16}},
		Waivers: []config.Waiver{{
			Subject: config.Subject{Rule: "fixed-uid", Kind: "Pod", Name: "a", Cluster: "prod", Overlay: "apps/a/prod", Namespace: "n", Container: "c"},
			Reason:  "Needs it.", Expires: time.Date(2030, 1, 31, 0, 0, 0, 0, time.UTC), Line: 18, Column: 5,
		}},
		Policies: []config.Pattern{{Path: "policy", Line: 19}},
		Remote:   []string{"https://example.com/acme/"},
		Helm:     true,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if got.Level("quorum-budget") != check.Off || got.Level("quorum-size") != check.Error {
		t.Error(`"*" must set every other rule`)
	}
	lastDay := time.Date(2030, 1, 31, 23, 59, 59, 0, time.UTC)
	if waiver := got.Waivers[0]; waiver.Expired(lastDay) || !waiver.Expired(lastDay.Add(time.Second)) {
		t.Error("a waiver must last through its date, and no longer")
	}
}

func TestParseRefuses(t *testing.T) {
	const waiver = "waivers: [{rule: a, "
	for text, want := range map[string]string{
		"cluster: {}":                                     `:1: unknown key "cluster" in the file; did you mean "clusters"?`,
		"clusters: [a]":                                   "clusters must be a map",
		"clusters: {a: {nodes: 2}}":                       "cluster a has no distro",
		"clusters: {a: {distro: okd}}":                    `unknown distro "okd"; use one of`,
		"clusters: {a: {nodes: 0}}":                       "nodes must be a whole number",
		"clusters: {a: {overlays: app}}":                  "overlays must be a list",
		"clusters: {a: {overlays: [{output: a}]}}":        "has no path",
		"clusters: {a: {overlays: [a/../../b]}}":          "does not lead outside",
		"output: /tmp":                                    "does not lead outside",
		"output: C:/x":                                    "does not lead outside",
		`output: 'a\b'`:                                   "must use /",
		"output: .GIT/hooks":                              "may not lie in .git",
		"output: a/..":                                    "a folder of its own",
		"helm: yes please":                                "helm must be true or false",
		"rules: {a: warn}":                                `unknown level "warn"`,
		waiver + "object: Pod/a}]":                        "has no reason",
		waiver + "object: Pod/a, reason: ' '}]":           "reason must be text",
		waiver + "object: a, reason: r}]":                 "Kind/name",
		waiver + "object: P/a, reason: r, expires: 1/2}]": "YYYY-MM-DD",
		"helm: true\nhelm: false":                         ":2: duplicate key",
		"helm: true\n---\noutput: a":                      ":3: a second document",
	} {
		if _, err := config.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everyKey)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := config.Parse([]byte(text))
		if err != nil && !strings.HasPrefix(err.Error(), config.File+":") {
			t.Errorf("the error names no file: %v", err)
		}
		if err == nil && (c.Output == "" || c.Output[0] == '/' || strings.Contains("/"+c.Output+"/", "/../")) {
			t.Errorf("the output leaves the root: %q", c.Output)
		}
	})
}
