//go:build integration

package inflate

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

// This needs helm on PATH. The arguments are those of template in Argo CD's util/helm/cmd.go.
func TestObjectsAreThoseOfHelmTemplate(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/shop.txt")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		args []string
		release.Release
	}{
		"defaults": {args: []string{"--include-crds"}},
		"values": {
			[]string{"--values", "../prod.yaml", "--set", "tags.spare=true", "--set", "list[1]=7", "--set-string", "id=007", "--set-file", "motd=../motd.txt"},
			release.Release{SkipCRDs: true, Values: []release.Values{
				{File: &release.File{Path: "prod.yaml"}},
				{Format: release.Set, Key: "tags.spare", Text: "true"}, {Format: release.Set, Key: "list[1]", Text: "7"},
				{Format: release.SetString, Key: "id", Text: "007"}, {Format: release.SetLiteral, Key: "motd", File: &release.File{Path: "motd.txt"}},
			}},
		},
		"APIs": {
			[]string{"--include-crds", "--api-versions", "route.openshift.io/v1", "--api-versions", "apps/v1/Deployment"},
			release.Release{Cluster: release.Cluster{APIs: []string{"route.openshift.io/v1", "apps/v1/Deployment"}}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			args := slices.Concat([]string{"template", ".", "--name-template", "shop", "--namespace", "apps", "--kube-version", "1.33.2"}, test.args)
			command := exec.CommandContext(t.Context(), "helm", args...)
			command.Dir, command.Stderr = filepath.Join(dir, "web"), t.Output()
			printed, err := command.Output()
			if err != nil {
				t.Fatal(err)
			}
			want, err := manifest.Read("helm", printed)
			if err != nil {
				t.Fatal(err)
			}
			r := local(test.Release)
			r.Installer, r.Cluster.Version, r.Cluster.OnlyAPIs = release.ArgoCD, "1.33.2", true
			got, err := Build(t.Context(), os.DirFS(dir), r, render.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(byName(want), byName(got.Objects)); diff != "" || len(want) < 5 {
				t.Errorf("%d objects (-helm +ours):\n%s", len(want), diff)
			}
		})
	}
}

func byName(objects []manifest.Object) map[string]map[string]any {
	all := map[string]map[string]any{}
	for _, object := range objects {
		all[object.String()] = decode(object)
	}
	return all
}
