package render

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

func TestReportsWhatIsCopiedOutOfSecrets(t *testing.T) {
	const (
		local   = `annotations: {config.kubernetes.io/local-config: "true"}`
		both    = "resources: [c.yaml, s.yaml]\n"
		targets = "targets: [{select: {kind: ConfigMap}, fieldPaths: [data.a]}]"
		encoded = "c3dvcmRmaXNo"
	)
	replacement := func(source string) string { return "{source: {" + source + "}, " + targets + "}" }
	copying := func(source string) string { return "replacements: [" + replacement(source) + "]\n" }
	generated := func(from string) string {
		return "resources: [c.yaml]\nsecretGenerator: [{name: s, " + from + ", options: {" + local + "}}]\n" + copying("kind: Secret, fieldPath: data.password")
	}
	const password = "kind: Secret, fieldPath: stringData.password"
	for name, test := range map[string]struct{ kustomization, want string }{
		"a replacement":  {both + copying(password), marker},
		"no kind":        {both + copying("name: s, fieldPath: stringData.password"), marker},
		"a dotted key":   {both + copying("kind: Secret, fieldPath: 'stringData.[db.url]'"), "db://u:pw"},
		"a part":         {both + copying("kind: Secret, fieldPath: 'stringData.[db.url]', options: {delimiter: ':', index: 2}"), "pw"},
		"a file of them": {both + "replacements: [{path: r.yaml}]", marker},
		"a transformer":  {both + "transformers: [t.yaml]", marker},
		"a var":          {both + "vars: [{name: V, objref: {apiVersion: v1, kind: Secret, name: s}, fieldref: {fieldpath: stringData.password}}]", marker},
		"a patched value": {
			both + "patches: [{target: {kind: Secret}, patch: '- {op: add, path: /stringData/new, value: added}'}]\n" +
				copying("kind: Secret, fieldPath: stringData.new"), "added",
		},
		"a literal":       {generated(`literals: ['password="` + marker + `"']`), encoded},
		"an env file":     {generated("envs: [s.env]"), encoded},
		"a data file":     {generated("files: [password=s.txt]"), encoded},
		"its name":        {both + copying("kind: Secret, fieldPath: metadata.name"), ""},
		"a placeholder":   {both + copying("kind: Secret, fieldPath: stringData.later"), ""},
		"a ConfigMap key": {both + copying("kind: ConfigMap, fieldPath: data.a"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := Build(t.Context(), files{
				top:          test.kustomization,
				"app/c.yaml": configMap("c") + "data: {a: b}\n",
				"app/s.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: s, " + local + "}\n" +
					"stringData: {password: " + marker + ", db.url: 'db://u:pw', later: '${LATER}'}\n",
				"app/r.yaml": replacement(password),
				"app/t.yaml": "apiVersion: builtin\nkind: ReplacementTransformer\nmetadata: {name: t}\n" + copying(password),
				"app/s.env":  "other=x\r\npassword=" + marker + "\r\n",
				"app/s.txt":  marker,
			}.fs(), "app", Options{})
			if err != nil {
				t.Fatal(err)
			}
			var got string
			for _, copied := range result.Copied {
				got += copied.Value
			}
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
			if output := string(manifest.Stream(result.Objects)); name != "a var" && !strings.Contains(output, got) {
				t.Errorf("Kustomize copied something else:\n%s", output)
			}
		})
	}
}

func TestRefusesWhatGitStoresInPlaceOfAFile(t *testing.T) {
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("0", 64) + "\nsize 12\n"
	for content, want := range map[string]string{pointer: "app/x: is a Git LFS pointer", "\x00GITCRYPT\x00abc": "app/x: is encrypted by git-crypt"} {
		for _, kustomization := range []string{"resources: [x]", "configMapGenerator: [{name: c, files: [x]}]", "secretGenerator: [{name: s, envs: [x]}]"} {
			_, err := Build(t.Context(), files{top: kustomization, "app/x": content}.fs(), "app", Options{})
			if err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", kustomization, err, want)
			}
		}
	}
}

func TestPluginRefusalWarnsOfDecryptedOutput(t *testing.T) {
	_, err := Build(t.Context(), files{
		top:              "generators: [ksops.yaml]",
		"app/ksops.yaml": "{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: k}, files: [s.enc.yaml]}",
	}.fs(), "app", Options{})
	if err == nil || !strings.Contains(err.Error(), "never commit its output") {
		t.Errorf("got %v", err)
	}
}

func TestChartMayHoldAPointerThatNoTemplateReads(t *testing.T) {
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:0123\nsize 12\n"
	for output, refused := range map[string]bool{
		"a: b": false,
		"a: |\n  " + strings.ReplaceAll(pointer, "\n", "\n  "):     true,
		"a: " + base64.StdEncoding.EncodeToString([]byte(pointer)): true,
	} {
		if _, err := unsmudgedIn([]byte(output), map[string][]byte{"icon.png": []byte(pointer)}); (err != nil) != refused {
			t.Errorf("%q: got %v", output, err)
		}
	}
}
