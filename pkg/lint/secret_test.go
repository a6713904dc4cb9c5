package lint_test

import (
	"encoding/base64"
	"strconv"
	"strings"
	"testing"
)

const encrypted = "ENC[AES256_GCM,data:ZmFrZQ==,iv:ZmFrZQ==,tag:ZmFrZQ==,type:str]"

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func secret(fields string) string {
	return "{apiVersion: v1, kind: Secret, metadata: {name: s}, " + fields + "}"
}

func TestSecretStates(t *testing.T) {
	file := encode("token: " + encrypted + "\nsops:\n  mac: " + encrypted + "\n")
	for _, test := range []struct{ field, value, want string }{
		{"data", "", "empty"},
		{"data", encode("hunter2"), "readable"},
		{"data", "not base64!", "readable"},
		{"data", encrypted, "ciphertext"},
		{"data", encode(encrypted), "ciphertext"},
		{"data", file, "sops-file"},
		{"data", file[:70] + "\n" + file[70:] + "\n", "sops-file"},
		{"data", encode(`{"sops": {"mac": "` + encrypted + `"}}`), "sops-file"},
		{"data", encode("sops_mac=" + encrypted), "sops-file"},
		{"data", "${PASSWORD}", "placeholder"},
		{"data", encode("${PASSWORD}"), "readable"},
		{"data", encode("<path:kv/data/shop#token>"), "placeholder"},
		{"stringData", encrypted + " hunter2", "readable"},
		{"stringData", "ENC[hunter2]", "readable"},
		{"stringData", encode("<path:kv/data/shop#token>"), "readable"},
		{"stringData", "${PASSWORD}\n", "placeholder"},
		{"stringData", "${PASSWORD:=}", "placeholder"},
		{"stringData", "${PASSWORD:=hunter2}", "readable"},
		{"stringData", "${USER}:hunter2", "readable"},
		{"stringData", "<path:kv/data/shop#token | base64decode>", "placeholder"},
		{"stringData", "<path:kv#a>hunter2<path:kv#b>", "readable"},
		{"stringData", "<password>", "readable"},
		{"stringData", "vault:secret/data/shop/db#password#2", "placeholder"},
		{"stringData", "vault:hunter2#1", "readable"},
		{"stringData", "op://vault/my item/password", "placeholder"},
		{"stringData", "op://vault/item/password\nhunter2", "readable"},
	} {
		t.Run(test.field+" "+test.value, func(t *testing.T) {
			in := app(t, secret(test.field+": {k: "+strconv.Quote(test.value)+"}"))
			wantEqual(t, strconv.Quote(test.want), probe(t, in, "input.objects[0]."+test.field+".k.state"))
		})
	}
}

func TestBareKeyIsAPlaceholderUnderAVaultPath(t *testing.T) {
	in := app(t, "{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {avp.kubernetes.io/path: kv}}, stringData: {k: <key>}}")
	wantEqual(t, `"placeholder"`, probe(t, in, "input.objects[0].stringData.k.state"))
}

func TestDigestFollowsTheDecodedBytes(t *testing.T) {
	in := app(t, secret("data: {a: "+encode("one")+"}, stringData: {b: one, c: two}"))
	wantJSON(t, "[true, false]", probe(t, in, `[(input.objects[0].data.a == input.objects[0].stringData[k]) | some k in ["b", "c"]]`))
}

func TestNoSecretValueReachesRego(t *testing.T) {
	const marker = "8675309123"
	nested := secret("stringData: {k: a" + marker + "}")
	copied := "annotations: {kubectl.kubernetes.io/last-applied-configuration: a" + marker + "}"
	for name, document := range map[string]string{
		"data":          secret("data: {k: " + encode(marker) + "}"),
		"a number":      secret("stringData: {k: " + marker + "}"),
		"a nested map":  secret("stringData: {k: {inner: a" + marker + "}}"),
		"a list":        secret("stringData: [a" + marker + "]"),
		"a string":      secret("data: a" + marker),
		"a misspelling": secret("stringdata: {k: a" + marker + "}"),
		"last-applied":  "{apiVersion: v1, kind: Secret, data: {k: YQ==}, metadata: {name: s, " + copied + "}}",
		"a stray field": secret("password: a" + marker),
		"a key":         secret("data: {'password: a" + marker + "': ''}"),
		"no metadata":   "{apiVersion: example.com/v1, kind: Maker, metadata: {name: m}, spec: {kind: Secret, stringData: {k: a" + marker + "}}}",
		"a List":        "{apiVersion: v1, kind: List, items: [" + nested + "]}",
		"a Template":    "{apiVersion: template.openshift.io/v1, kind: Template, metadata: {name: t, " + copied + "}, objects: [" + nested + "]}",
	} {
		t.Run(name, func(t *testing.T) {
			in := app(t, document)
			in.Context = read(t, document)
			in.Previous = app(t, document, configMap).Units
			ours := probe(t, in, "input")
			theirs := mustLint(t, in, "package main\ndeny contains json.marshal(input)").Findings[0].Message
			if seen := ours + theirs; strings.Contains(seen, marker) || strings.Contains(seen, encode(marker)) {
				t.Errorf("the value leaked: %s", seen)
			}
			if !strings.Contains(ours, `"state":"readable"`) {
				t.Errorf("the value was lost, not masked: %s", ours)
			}
		})
	}
}

func TestAnotherGroupsSecretIsLeftAlone(t *testing.T) {
	in := app(t, "{apiVersion: example.com/v1, kind: Secret, metadata: {name: s}, spec: {k: v}}")
	wantJSON(t, `{"k": "v"}`, probe(t, in, "input.objects[0].spec"))
}
