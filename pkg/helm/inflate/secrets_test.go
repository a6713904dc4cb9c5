package inflate

import (
	"testing"

	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

func TestWhatIsComputedFromASecretIsHidden(t *testing.T) {
	for action, want := range map[string]string{
		`.Values.password`:                                       "*",
		`printf "host/%s" .Values.password`:                      "host/*",
		`printf "user:%s" .Values.password | b64enc`:             "*",
		`.Values.password | sha256sum`:                           "*",
		`.Values.password | lower`:                               "*",
		`printf "pg://u:%s@h" .Values.short`:                     "*",
		`printf "port=1\nsum=%s\n" (sha256sum .Values.password)`: "port=1\n*\n",
		`.Values.open | sha256sum | trunc 8`:                     "ca978112",
	} {
		for _, mode := range []string{"", "mode: full"} {
			template := `{{ if eq .Values.mode "full" }}` + "\n" + configMap("a", action) + "{{ end }}"
			root := chartAt("web/", "", files{"values.yaml": "{open: a, mode: full}", "templates/a.yaml": template})
			values := release.Values{Text: "password: Kx83-Tq1v\nshort: zq9\n" + mode, Secret: true}
			result, err := build(t, root, release.Release{Values: []release.Values{values}}, render.Options{})
			if err != nil {
				t.Fatal(err)
			}
			var texts []string
			for _, copied := range result.Copied {
				texts = append(texts, copied.Value)
			}
			made := summary(result, nil)[len("a="):]
			if got := secret.NewValues(nil, texts).Replace(made, func(string) string { return "*" }); got != want {
				t.Errorf("%s with %q: shown as %q, want %q", action, mode, got, want)
			}
		}
	}
}
