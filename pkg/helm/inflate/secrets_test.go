package inflate

import (
	"strings"
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/render"
)

func fromSecret(text string) release.Release {
	return release.Release{Values: []release.Values{{Text: text, Secret: true}}}
}

func TestASecretsValueBecomesAVariable(t *testing.T) {
	const values = "{password: Kx83-Tq1v!, short: zq9, common: host, signs: '!?', pin: 4711, list: 'host,port', packed: aG9zdA==, wide: пароль"
	for action, want := range map[string]string{
		`.Values.password`:                                    "${SECRET_apps_shop_password}",
		`printf "b/%s/c" .Values.password`:                    "b/${SECRET_apps_shop_password}/c",
		`printf "user:%s" .Values.short | b64enc | trunc 8`:   "${SECRET_apps_shop_computed}",
		`.Values.password | upper`:                            "${SECRET_apps_shop_password}",
		`.Values.password | trunc 2`:                          "${SECRET_apps_shop_computed}",
		`printf "pg://u:%s@h" .Values.short`:                  "pg://u:${SECRET_apps_shop_short}@h",
		`printf "u:%s@h" .Values.signs`:                       "u${SECRET_apps_shop_computed}h",
		`printf "b=c\nsum=%s\n" (sha256sum .Values.password)`: "b=c\nsum=${SECRET_apps_shop_computed}\n",
		`printf "b '%s' c '%s'" .Values.short .Values.common`: "b '${SECRET_apps_shop_short}' c '${SECRET_apps_shop_common}'",
		`.Values.common`:                                      "${SECRET_apps_shop_common}",
		`.Values.pin`:                                         "${SECRET_apps_shop_pin}",
		`.Values.wide`:                                        "${SECRET_apps_shop_wide}",
		`.Values.list | splitList "," | last`:                 "${SECRET_apps_shop_computed}",
		`.Values.packed | b64dec`:                             "${SECRET_apps_shop_common}",
		`printf "%s-%s" .Release.Name .Values.open`:           "shop-b",
	} {
		for mode, around := range map[string]string{
			"}":             "%",
			", mode: full}": `{{ if eq "full" .Values.mode }}%{{ end }}`, // the decoys make no object
			", mode: one}":  `{{ (get .Values .Values.mode).a }}%`,       // or do not render
		} {
			root := chartAt("web/", "", files{
				"values.yaml":      "{open: b, one: {a: '#'}} # host port nsum sum list pin wide signs common packed short password",
				"templates/a.yaml": strings.Replace(around, "%", "\n"+configMap("a", action), 1),
			})
			if got := summary(build(t, root, fromSecret(values+mode), render.Options{})); got != "a="+want {
				t.Errorf("%s with %q: got %q, want %q", action, mode, got, want)
			}
		}
	}
}

func TestWhatStaysOfASecretsValues(t *testing.T) {
	root := chartAt("web/", "", files{"templates/a.yaml": `
apiVersion: v1
kind: Pod
metadata: {name: {{ .Values.name }}, annotations: {{ toJson .Values.annotations }}, labels: {type: {{ .Values.kind }} }}
spec: {image: admin, type: {{ .Values.kind }}, user: {{ .Values.name }}, pin: {{ .Values.pin }}, securityContext: {{ toJson .Values.security }}, users: {{ toJson .Values.users }} }
---
{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: { {{ .Values.name }}: {{ .Values.kind }} }}`})
	values := "{kind: Pod, name: admin, pin: 4711, annotations: {helm.sh/resource-policy: keep}, security: {runAsUser: 1000, privileged: true}, users: {alice: {}}}"
	result, err := build(t, root, fromSecret(values), render.Options{})
	expect(t, "${SECRET_apps_shop_name} s", result, err)
	for i, want := range []string{
		`{"apiVersion":"v1","kind":"Pod","metadata":{"annotations":{"helm.sh/resource-policy":"keep"},"labels":{"type":"${SECRET_apps_shop_kind}"},"name":"${SECRET_apps_shop_name}"},` +
			`"spec":{"image":"admin","pin":"${SECRET_apps_shop_pin}","securityContext":{"privileged":true,"runAsUser":1000},"type":"Pod","user":"${SECRET_apps_shop_name}","users":{"${SECRET_apps_shop_users}":{}}}}`,
		`{"apiVersion":"v1","kind":"Secret","metadata":{"name":"s"},"stringData":{"${SECRET_apps_shop_name}":"Pod"}}`,
	} {
		if err == nil && string(result.Objects[i].JSON) != want {
			t.Errorf("got  %s\nwant %s", result.Objects[i].JSON, want)
		}
	}
}

func TestNoPieceOfASecretStays(t *testing.T) {
	for name, test := range map[string]struct{ value, field, piece string }{
		"a large number":         {"987654321098765432", `a: "{{ int64 .Values.v }}"`, "7654"},
		"a fraction":             {"52.987654", `a: "{{ printf "%.4f" .Values.v }}"`, "987"},
		"the first digits":       {"987654321", `a: "{{ toString .Values.v | trunc 6 }}"`, "8765"},
		"a text in an action":    {`"a: {{ quote \"kx8\" }}"`, `{{ tpl .Values.v . }}`, "kx8"},
		"a part of a setting":    {"kx8", `authType: b-{{ .Values.v }}`, "kx8"},
		"a setting made from it": {"kx8", `authType: {{ b64enc .Values.v }}`, "a3g4"},
	} {
		root := chartAt("web/", "", files{"templates/a.yaml": "{apiVersion: a.io/v1, kind: A, metadata: {name: a}, spec: { " + test.field + " }}"})
		result, err := build(t, root, fromSecret("v: "+test.value), render.Options{})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := string(result.Objects[0].JSON); strings.Contains(got, test.piece) || !strings.Contains(got, release.Hidden) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAValueThatATemplateComparesIsAChoice(t *testing.T) {
	root := chartAt("web/", "", files{"templates/a.yaml": `{{ if eq .Values.db.mode "full" }}` + configMap("a", `print "full/" .Values.db.user`) + "{{ end }}"})
	result, err := build(t, root, fromSecret("db: {mode: full, user: kx8}"), render.Options{})
	expect(t, "a=full/${SECRET_apps_shop_db_user}", result, err)
}

func TestErrorsShowNoSecret(t *testing.T) {
	named := configMap("'{{ lower .Values.word }}'", "1")
	for name, test := range map[string]struct{ values, template, schema, want string }{
		"a name":         {"word: Hunter", named + "---\n" + named, "{}", "ConfigMap *** is made twice"},
		"a part":         {"word: Hunters", `{{ fail (print "bad " (trunc 6 (lower .Values.word))) }}`, "{}", "bad ***"},
		"a key":          {"users: {hunter: 1}", named, `{"properties": {"users": {"additionalProperties": {"type": "string"}}}}`, "at users.***, got number"},
		"a repeated key": {"hunter: 1\nhunter: 2\na: !!int b", named, "{}", "its values are not a map"},
	} {
		root := chartAt("web/", "", files{"templates/a.yaml": test.template, "values.schema.json": test.schema})
		if got := summary(build(t, root, fromSecret(test.values), render.Options{})); !strings.Contains(got, test.want) || strings.Contains(got, "unter") {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
