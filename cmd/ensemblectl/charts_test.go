package main

import (
	"fmt"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ensemblectl/ensemblectl/pkg/fetch/fetchtest"
)

// TestFetchedCharts gives its script a chart repository and a registry on loopback.
func TestFetchedCharts(t *testing.T) {
	packed := func(version, size string) string {
		return fetchtest.Archive(t, "db", map[string]string{
			"Chart.yaml": "{apiVersion: v2, name: db, version: " + version + "}",
			"templates/claim.yaml": "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: '{{ .Release.Name }}'}, " +
				"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: " + size + "}}}}",
		})
	}
	server, registry := fetchtest.Serve(t, map[string]string{
		"charts/index.yaml": "entries: {db: [{version: 1.0.0, urls: [a.tgz]}, {version: 2.0.0, urls: [b.tgz]}]}",
		"charts/a.tgz":      packed("1.0.0", "2Gi"), "charts/b.tgz": packed("2.0.0", "1Gi"),
	}), fetchtest.ServeRegistry(t)
	registry.Push("charts/db", "1.0.0", fetchtest.ChartLayer, packed("1.0.0", "2Gi"))

	params := scripts("testdata/fetched")
	isolate := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("REPOSITORY", server.URL+"/charts")
		env.Setenv("REGISTRY", registry.URL+"/charts")
		return isolate(env)
	}
	// expand copies a file with its variables filled in.
	params.Cmds["expand"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
	}
	// requests prints how many there were since it last did.
	params.Cmds["requests"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		fmt.Fprintln(ts.Stdout(), server.Requests.Swap(0)+registry.Requests.Swap(0))
	}
	testscript.Run(t, params)
}
