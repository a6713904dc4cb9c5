package helm

import (
	"errors"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/fetch/fetchtest"
)

func TestPullChoosesTheVersionWithoutTheProgram(t *testing.T) {
	files := map[string]string{"charts/index.yaml": "entries:\n  web:\n  - {version: 9.0.0}\n"}
	for _, version := range []string{"1.2.0", "1.10.0", "latest", "v2.0.0", "3.0.0-rc1", "1.0.0"} {
		files["charts/index.yaml"] += "  - {version: " + version + ", urls: [" + version + ".tgz]}\n"
		files["charts/"+version+".tgz"] = version
	}
	server := fetchtest.Serve(t, files)
	t.Setenv("PATH", "")
	client := fetch.New([]string{server.URL})
	for ref, want := range map[Reference]string{
		{Version: "1.2.0"}: "1.2.0", {Version: "^1"}: "1.10.0", {Version: "2.0.0"}: "v2.0.0", {Version: "latest"}: "latest",
		{}: "v2.0.0", {Devel: true}: "3.0.0-rc1", {Version: "^1", Devel: true}: "1.10.0",
		{Version: "9.0.0"}: "no such chart or version", {Version: "no range"}: "no such chart or version",
	} {
		ref.Repo, ref.Name = server.URL+"/charts/", "web"
		got, err := Pull(t.Context(), client, ref)
		if string(got) != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%+v: got %q, %v, want %q", ref, got, err, want)
		}
	}
	_, err := Pull(t.Context(), client, Reference{Repo: server.URL + "/gone", Name: "web"})
	if _, ok := errors.AsType[*fetch.Error](err); !ok {
		t.Errorf("a missing index: got %v, want a failed fetch", err)
	}
}
