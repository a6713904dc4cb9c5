package main

import (
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/fetch/fetchtest"
)

func TestArgoCDReadsOtherRepositories(t *testing.T) {
	t.Parallel()
	server := fetchtest.Serve(t, map[string]string{
		"charts/index.yaml": "entries: {web: [{version: 1.0.0, urls: [web.tgz]}]}",
		"charts/web.tgz": fetchtest.Archive(t, "web", map[string]string{
			"Chart.yaml":             "{apiVersion: v2, name: web, version: 1.0.0}",
			"templates/service.yaml": "apiVersion: v1\nkind: Service\nmetadata: {name: {{ .Release.Name }}}\nspec: {ports: [{port: {{ .Values.port }}}]}",
		}),
	})
	server.Commit(t, "teams", map[string]string{"red/values.yaml": "port: 80", "blue/values.yaml": "port: 70000"})
	set := strings.ReplaceAll(`apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: teams, namespace: argocd}
spec:
  generators: [{git: {repoURL: "SERVER/teams", directories: [{path: "*"}]}}]
  template:
    metadata: {name: "{{path}}"}
    spec:
      project: default
      destination: {name: in-cluster, namespace: default}
      sources:
        - {repoURL: "SERVER/charts", chart: web, targetRevision: "1.*", helm: {valueFiles: ["$teams/{{path}}/values.yaml"]}}
        - {repoURL: "SERVER/teams", ref: teams, path: "{{path}}"}
`, "SERVER", server.URL)
	const clusters = "clusters: {prod: {distro: kubernetes, controller: argocd, bootstrap: [argocd]}}\n"
	p := newProject(t, map[string]string{"ensemble.yaml": clusters, "argocd/set.yaml": set})

	if got := p.expect(0, "lint").Stderr; !strings.Contains(got, "may not be fetched") || server.Requests.Load() > 0 {
		t.Errorf("without remote, after %d requests:\n%s", server.Requests.Load(), got)
	}
	p.write("ensemble.yaml", clusters+"remote: ['"+server.URL+"/']")
	if got := p.expect(1, "lint").Stderr; !strings.Contains(got, "Service blue") || !strings.Contains(got, "1 error") {
		t.Errorf("with remote:\n%s", got)
	}
	server.Requests.Store(0)
	if p.expect(1, "lint"); server.Requests.Load() > 0 {
		t.Errorf("a second run made %d requests", server.Requests.Load())
	}
	p.write("argocd/set.yaml", strings.Replace(set, "/teams", "/absent", 1))
	if got := p.expect(2, "lint").Stderr; !strings.Contains(got, "cannot fetch") {
		t.Errorf("with a repository that is not there:\n%s", got)
	}
}
