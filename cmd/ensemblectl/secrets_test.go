package main

import (
	"encoding/base64"
	"maps"
	"strings"
	"testing"
)

func TestSecretsStayOutOfEveryOutput(t *testing.T) {
	t.Parallel()
	const marker = "hunter2-marker"
	encoded := base64.StdEncoding.EncodeToString([]byte(marker))
	const (
		kustomization = "apps/a/kustomization.yaml"
		objects       = "apps/a/objects.yaml"
		secret        = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\n"
		pod           = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p"},"spec":{"securityContext":{"runAsUser":1},"containers":[{"name":"c"}]}}`
	)
	for name, files := range map[string]map[string]string{
		"data":                       {objects: secret + "data:\n  key: " + encoded + "\n"},
		"stringData":                 {objects: secret + "stringData: {key: " + marker + "}\n"},
		"literal":                    {kustomization: "secretGenerator: [{name: s, literals: [key=" + marker + "]}]\n"},
		"bad literal":                {kustomization: "secretGenerator: [{name: s, literals: [" + marker + "]}]\n"},
		"env file":                   {kustomization: "secretGenerator: [{name: s, envs: [s.env]}]\n", "apps/a/s.env": "key=" + marker + "\n"},
		"env line with a colon":      {kustomization: "secretGenerator: [{name: s, envs: [s.env]}]\n", "apps/a/s.env": "key: " + marker + "\n"},
		"env value of several lines": {kustomization: "secretGenerator: [{name: s, envs: [s.env]}]\n", "apps/a/s.env": "key=\"a\n" + marker + "=\n\"\n"},
		"not indented":               {objects: secret + "stringData:\nkey: " + marker + "\n"},
		"annotation":                 {objects: "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n  annotations:\n    openshift.io/token-secret.value: " + marker + "\n"},
		"nested with no metadata":    {objects: "apiVersion: example.com/v1\nkind: Maker\nmetadata: {name: m}\nspec:\n  kind: Secret\n  stringData:\n    key: " + marker + "\n"},
		"broken line":                {objects: secret + "stringData:\n  key: " + marker + ": [\n"},
		"failed patch": {
			objects:       secret + "stringData: {key: " + marker + "}\n",
			kustomization: "resources: [objects.yaml]\npatches: [{target: {name: s}, patch: '[{op: test, path: /stringData/key, value: x}]'}]\n",
		},
		"beside a finding": {objects: `{"apiVersion":"v1","kind":"List","items":[` + pod +
			`,{"apiVersion":"v1","kind":"Secret","metadata":{"name":"s"},"stringData":{"key":"` + marker + `"}}]}`},
		"printed by a policy": {
			objects:            secret + "stringData: {key: " + marker + "}\n",
			"ensemble.yaml":    oneCluster + "policies: [policy]\n",
			"policy/dump.rego": "package main\n\ndeny contains json.marshal(input) if input.kind == \"Secret\"\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, settings(0, 1, "value"))
			for file, content := range files {
				p.write(file, content)
			}
			var all strings.Builder
			for _, command := range []string{"render", "lint --format json", "lint --format sarif", "lint --format github", "lint --format gitlab", "diff", "diff --format markdown"} {
				got := p.run(strings.Fields(command)...)
				if got.Status == 0 {
					t.Errorf("%s passed", command)
				}
				all.WriteString(got.Stdout + got.Stderr)
			}
			for _, dir := range []string{p.home, p.path("rendered")} {
				for _, content := range readTree(t, dir) {
					all.WriteString(content)
				}
			}
			if strings.Contains(all.String(), marker) || strings.Contains(all.String(), strings.TrimRight(encoded, "=")) {
				t.Errorf("the value leaked:\n%q", all.String())
			}
		})
	}
}

func TestCacheHoldsNoReadableValue(t *testing.T) {
	t.Parallel()
	p := newProject(t, settings(0, 1, "public"))
	p.write(".gitignore", ".env\n")
	p.write("apps/a/kustomization.yaml", "configMapGenerator: [{name: a, envs: [.env]}]\nsecretGenerator: [{name: a, envs: [.env]}]\n")
	p.write("apps/a/.env", "TOKEN=Zq81-private-Lm4x\n")
	p.commit()
	p.run("lint")
	cached := readTree(t, p.home+"/cache")
	for name, content := range cached {
		for _, text := range []string{"Zq81-private-Lm4x", base64.StdEncoding.EncodeToString([]byte("Zq81-private-Lm4x")), "apps/a"} {
			if strings.Contains(content, text) {
				t.Errorf("%s holds %q", name, text)
			}
		}
	}
	// A second run that builds or judges anything would write its entry again, with another nonce.
	p.run("lint")
	if len(cached) == 0 || !maps.Equal(cached, readTree(t, p.home+"/cache")) {
		t.Error("an overlay with a Secret was not cached")
	}
}

func TestUsersTextCannotDriveATerminal(t *testing.T) {
	t.Parallel()
	p := newProject(t, settings(0, 1, "value"))
	p.write("apps/a/objects.yaml", `{apiVersion: v1, kind: Pod, metadata: {name: "a\e[2J\n::error::b"}, spec: {hostPID: true, containers: [{name: c}]}}`)
	failing := []outcome{p.expect(1, "lint"), p.expect(1, "diff"), p.expect(1, "diff", "--format", "markdown")}
	p.write("apps/a/kustomization.yaml", `resources: ["a\e[2J\n::error::b"]`)
	for _, got := range append(failing, p.expect(2, "lint")) {
		if text := got.Stdout + got.Stderr; strings.Contains(text, "\x1b") || strings.Contains(text, "\n::error") {
			t.Errorf("%q", text)
		}
	}
}
