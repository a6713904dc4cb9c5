package main

import (
	"fmt"
	"strings"
	"testing"
)

// filtered gives a project in which Git stores apps/a/*.kept.* in base64, under a filter's name.
func filtered(t *testing.T, filter string) *project {
	t.Helper()
	p := newProject(t, settings(0, 1, "public"))
	p.commit()
	p.git("config", "filter."+filter+".clean", "base64")
	p.git("config", "filter."+filter+".smudge", "base64 -d")
	p.write(".gitattributes", "*.kept.* filter="+filter+"\n")
	p.write("apps/a/kustomization.yaml", "configMapGenerator: [{name: a, files: [a.kept.env]}]\n")
	p.write("apps/a/a.kept.env", "TOKEN=hunter2\n")
	p.commit()
	return p
}

func (p *project) expectNoLeak(t *testing.T, outcomes ...outcome) {
	t.Helper()
	var all string
	for _, got := range outcomes {
		all += got.Stdout + got.Stderr
	}
	for _, dir := range []string{p.home, p.path("rendered")} {
		for _, content := range readTree(t, dir) {
			all += content
		}
	}
	if strings.Contains(all, "hunter2") {
		t.Errorf("the value leaked:\n%q", all)
	}
}

func TestEncryptedSourceIsLintedButNeverPublished(t *testing.T) {
	t.Parallel()
	p := filtered(t, "git-crypt")
	refused := []outcome{p.expect(2, "render"), p.expect(2, "diff"), p.expect(2, "render", "--check", "--staged")}
	for _, got := range refused {
		if !strings.Contains(got.Stderr, "apps/a/a.kept.env: Git stores this file through the filter git-crypt") {
			t.Errorf("got %q", got.Stderr)
		}
	}
	p.expectNoLeak(t, append(refused, p.expect(0, "lint"), p.expect(0, "lint", "--staged"))...)

	p.write("apps/a/kustomization.yaml", "resources: [pod.kept.yaml]\n")
	p.write("apps/a/pod.kept.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {hostPID: true, containers: [{name: c, image: c, args: [hunter2]}]}}")
	p.commit()
	p.expectNoLeak(t, p.expect(1, "lint"), p.expect(1, "lint", "--staged"), p.expect(1, "lint", "--cluster", "prod", "apps/a/pod.kept.yaml"))

	p.write(".gitattributes", "*.kept.* filter=git-crypt\na.kept.env -filter\n")
	p.write("apps/a/kustomization.yaml", "configMapGenerator: [{name: a, files: [a.kept.env]}]\n")
	p.expect(0, "render")
}

func TestStagedReadsThroughLFS(t *testing.T) {
	t.Parallel()
	p := filtered(t, "lfs")
	p.expect(0, "render")
	p.commit()
	p.write("apps/a/a.kept.env", "not staged\n")
	p.expect(0, "render", "--check", "--staged", "--no-cache")
}

func TestValueCopiedOutOfALocalSecretIsNeverPublished(t *testing.T) {
	t.Parallel()
	p := newProject(t, settings(0, 1, "public"))
	sources := func(kind, field string) {
		p.write("apps/a/kustomization.yaml", "resources: [objects.yaml]\nreplacements:\n"+
			"- source: {kind: "+kind+", name: s, fieldPath: "+field+".password}\n  targets: [{select: {name: c}, fieldPaths: [data.a]}]\n")
		p.write("apps/a/objects.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: b}}\n---\n{apiVersion: v1, kind: "+kind+
			", metadata: {name: s, annotations: {config.kubernetes.io/local-config: 'true'}}, "+field+": {password: hunter2}}\n")
	}
	sources("Secret", "stringData")
	refused := p.expect(2, "render")
	if !strings.Contains(refused.Stderr, "apps/a/kustomization.yaml:3: this copies a Secret's value into ConfigMap c") {
		t.Errorf("got %q", refused.Stderr)
	}
	p.expectNoLeak(t, refused, p.expect(2, "diff"), p.expect(0, "lint"))
	sources("ConfigMap", "data")
	p.expect(0, "render")
}

func TestOutputUnderAFilterIsRefused(t *testing.T) {
	t.Parallel()
	p := newProject(t, settings(0, 1, "public"))
	p.write(".gitattributes", "*configmap* filter=git-crypt\n")
	p.commit()
	if got := p.expect(2, "render"); !strings.Contains(got.Stderr, "`* -filter` into rendered/.gitattributes") {
		t.Errorf("got %q", got.Stderr)
	}
	p.write("rendered/.gitattributes", "* -filter\n")
	p.expect(0, "render")
	p.expect(0, "render", "--check")
}

func TestVariablesFromAFileThatGitDoesNotShowAreHidden(t *testing.T) {
	t.Parallel()
	const variables = "{apiVersion: v1, kind: ConfigMap, metadata: {name: vars, namespace: flux-system}, data: {TOKEN: %s}}\n"
	const object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: default, labels: {a: '%s'}}}\n"
	for _, file := range []string{"context/ignored.yaml", "flux/vars.kept.yaml"} {
		p := filtered(t, "git-crypt")
		p.write("ensemble.yaml", "clusters: {c: {distro: kubernetes, controller: flux, bootstrap: [flux], context: [context]}}\n")
		p.write(".gitignore", "ignored.yaml\n")
		p.write("context/default.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: default}}\n")
		p.write("flux/web.yaml", "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: web, namespace: flux-system}, spec: "+
			"{interval: 1m, prune: true, path: web, sourceRef: {kind: GitRepository, name: flux-system}, postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}}}\n")
		p.write(file, fmt.Sprintf(variables, "hunter2-old"))
		p.write("web/map.yaml", fmt.Sprintf(object, "${TOKEN}"))
		p.commit()

		p.write(file, fmt.Sprintf(variables, "hunter2-new"))
		p.write("web/map.yaml", fmt.Sprintf(object, "a-${TOKEN}"))
		changed := p.expect(0, "diff", "web")
		p.write("web/map.yaml", fmt.Sprintf(object, "${TOKEN}!"))
		refused := p.expect(1, "lint", "web")
		if !strings.Contains(changed.Stdout, "a: a-(hidden") || !strings.Contains(refused.Stdout+refused.Stderr, "(hidden)!") {
			t.Errorf("%s: got %v and %v", file, changed, refused)
		}
		p.expectNoLeak(t, changed, refused)
	}
}
