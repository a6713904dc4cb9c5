package inflate

import (
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

func TestWhatOnlyAnUpgradeMakes(t *testing.T) {
	const password = `{{ $_ := required "give the old password" (lookup "v1" "Secret" "a" "b").data }}{{ fail "give it" }}`
	for name, test := range map[string]struct {
		installer      release.Installer
		first, want    string
		guessed, notes int
	}{
		"Flux":           {want: "both=true later=1"},
		"Argo CD":        {installer: release.ArgoCD, want: "both=true"},
		"a lookup":       {first: `{{ include "password" . }}`, want: "both=true later=1", guessed: 1},
		"its own lookup": {first: password, want: "both=true", notes: 1},
		"no upgrade":     {first: `{{ fail "install anew" }}`, want: "both=true", notes: 1},
	} {
		root := chartAt("web/", "", files{
			"templates/_password.tpl": `{{ define "password" }}` + password + "{{ end }}",
			"templates/a.yaml":        configMap("both", ".Release.IsInstall"),
			"templates/b.yaml":        "{{ if .Release.IsUpgrade }}" + test.first + "\n" + configMap("later", "1") + "{{ end }}",
		})
		result, err := build(t, root, release.Release{Installer: test.installer}, render.Options{})
		if got := summary(result, err); got != test.want || len(result.Chart.Guessed) != test.guessed || len(result.Notes) != test.notes {
			t.Errorf("%s: got %s, %+v", name, got, result)
		}
	}
}

func TestJobThatOnlyAnInstallMakesIsNeverEdited(t *testing.T) {
	root := chartAt("web/", "", files{"templates/a.yaml": "{{ if .Release.IsInstall }}{apiVersion: batch/v1, kind: Job, metadata: {name: run}, spec: {{ toJson .Values }} }{{ end }}"})
	nameWith := func(installer release.Installer, values string) string {
		return summary(build(t, root, release.Release{Installer: installer, Values: []release.Values{{Text: values}}}, render.Options{}))
	}
	if first, second := nameWith(release.Flux, "a: 1"), nameWith(release.Flux, "a: 2"); first == second || !strings.HasPrefix(first, "run") {
		t.Errorf("got %s, and then %s", first, second)
	}
	if got := nameWith(release.ArgoCD, "a: 1"); got != "run" {
		t.Errorf("under Argo CD, got %s", got)
	}
}
