package helm

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ensemblectl/ensemblectl/internal/cache"
	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/fetch/fetchtest"
)

func TestPullChoosesTheVersionWithoutTheProgram(t *testing.T) {
	files := map[string]string{"charts/index.yaml": "entries:\n  web:\n  - {version: 9.0.0}\n"}
	for _, version := range []string{"1.2.0", "1.10.0", "latest", "v2.0.0", "3.0.0-rc1", "1.0.0"} {
		files["charts/index.yaml"] += "  - {version: " + version + ", urls: [" + version + ".tgz]}\n"
		files["charts/"+version+".tgz"] = fetchtest.Archive(t, "web", map[string]string{"version": version})
	}
	server := fetchtest.Serve(t, files)
	t.Setenv("PATH", "")
	client := fetch.New([]string{server.URL})
	defer client.Close()
	for ref, want := range map[Reference]string{
		{Version: "1.2.0"}: "1.2.0", {Version: "^1"}: "1.10.0", {Version: "2.0.0"}: "v2.0.0", {Version: "latest"}: "latest",
		{}: "v2.0.0", {Devel: true}: "3.0.0-rc1", {Version: "^1", Devel: true}: "1.10.0",
		{Version: "9.0.0"}: "no such chart or version", {Version: "no range"}: "no such chart or version",
	} {
		ref.Repo, ref.Name = server.URL+"/charts/", "web"
		got, err := Pull(t.Context(), client, ref)
		if string(got.Chart["version"]) != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%+v: got %q, %v, want %q", ref, got.Chart, err, want)
		}
	}
	_, err := Pull(t.Context(), client, Reference{Repo: server.URL + "/gone", Name: "web"})
	if _, ok := errors.AsType[*fetch.Error](err); !ok {
		t.Errorf("a missing index: got %v, want a failed fetch", err)
	}
}

func packed(t *testing.T, version string) string {
	return fetchtest.Archive(t, "web", map[string]string{"Chart.yaml": "{name: web, version: " + version + "}"})
}

func TestASecondRunPullsNothing(t *testing.T) {
	server := fetchtest.Serve(t, map[string]string{"index.yaml": "entries: {web: [{version: 1.1.0+a, urls: [web.tgz]}]}", "web.tgz": packed(t, "1.1.0+a")})
	registry := fetchtest.ServeRegistry(t)
	for _, version := range []string{"1.0.0", "1.1.0+a", "2.0.0"} {
		registry.Push("web", strings.ReplaceAll(version, "+", "_"), fetchtest.ChartLayer, packed(t, version))
	}
	t.Setenv("PATH", "")
	store := fetch.Store{Kept: cache.Box{Dir: t.TempDir()}, MaxAge: time.Hour}
	run := func() int32 {
		for _, repo := range []string{server.URL, registry.URL} {
			for _, version := range []string{"1.1.0+a", "1.x"} {
				client := fetch.New([]string{repo})
				client.Store = store
				got, err := Pull(t.Context(), client, Reference{Repo: repo, Name: "web", Version: version})
				if !strings.Contains(string(got.Chart["Chart.yaml"]), "1.1.0+a") || client.Moving() != (version == "1.x") {
					t.Errorf("%s in %s: got %q, %v", version, repo, got.Chart, err)
				}
				client.Close()
			}
		}
		return server.Requests.Load() + registry.Requests.Load()
	}
	if first, second := run(), run(); first == 0 || second != first {
		t.Errorf("%d requests, and then %d more", first, second-first)
	}
}

func TestPullFromAMirrorDirectory(t *testing.T) {
	client := fetch.New(nil)
	defer client.Close()
	client.Mirrors = map[string]string{"oci://example.invalid/charts": "vendor", "https://example.invalid": "vendor"}
	client.Root = fetchtest.FS(map[string]string{
		"vendor/web/Chart.yaml":           "{name: web, version: 1.0.0}",
		"vendor/web-1.1.0.tgz":            packed(t, "1.1.0"),
		"vendor/web-2.0.0/web/Chart.yaml": "{name: web, version: 2.0.0}",
		"vendor/web-extra/Chart.yaml":     "{name: web-extra, version: 3.0.0}",
		"vendor/web-extra-3.0.0.tgz":      packed(t, "3.0.0"),
	})
	client.Spare = fetchtest.FS(map[string]string{"vendor/web-0.9.0.tgz": packed(t, "0.9.0")})
	for _, repo := range []string{"oci://example.invalid/charts", "https://example.invalid/"} {
		for version, want := range map[string]string{"0.9.0": "0.9.0}", "1.0.0": "1.0.0}", "1.x": "1.1.0}", "": "2.0.0}", "3.0.0": "its mirror has no version 3.0.0 at vendor/web"} {
			got, err := Pull(t.Context(), client, Reference{Repo: repo, Name: "web", Version: version})
			if !strings.Contains(fmt.Sprint(string(got.Chart["Chart.yaml"]), err), want) {
				t.Errorf("%q in %s: got %q, %v", version, repo, got.Chart, err)
			}
		}
	}
}
