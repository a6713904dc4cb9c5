package secret_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

func read(t *testing.T, documents ...string) []manifest.Object {
	t.Helper()
	objects, err := manifest.Read("test.yaml", []byte(strings.Join(documents, "\n---\n")))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func aSecret(metadata, fields string) string {
	return "{apiVersion: v1, kind: Secret, metadata: {name: s, " + metadata + "}, " + fields + "}"
}

func holding(inner string) string {
	return "{apiVersion: example.com/v1, kind: Maker, metadata: {name: m}, spec: " + inner + "}"
}

// masked lists each value's place, path and state, and gives what is left of the object.
func masked(t *testing.T, document string) (values []string, rest string) {
	t.Helper()
	fields, err := secret.Mask(read(t, document)[0], func(v secret.Value) any {
		values = append(values, fmt.Sprint(v.Place, " ", v.Path, " ", v.State))
		return "hidden"
	})
	if err != nil {
		t.Fatal(err)
	}
	left, err := json.Marshal(fields)
	if err != nil {
		t.Fatal(err)
	}
	return values, string(left)
}

func TestWhatIsASecretsValue(t *testing.T) {
	applied := func(value string) string {
		return `annotations: {a/b: '{"apiVersion":"v1","kind":"Secret","stringData":{"k":"` + value + `"}}'}`
	}
	for name, test := range map[string]struct {
		document string
		want     []string
	}{
		"data":                {aSecret("", "stringData: {k: hunter2}"), []string{"data stringData.k readable"}},
		"not indented":        {aSecret("", "stringData: null, password: hunter2"), []string{"field password readable"}},
		"indented too far":    {aSecret("stringData: {k: hunter2}", ""), []string{"field metadata.stringData.k readable"}},
		"a copy":              {aSecret(applied("hunter2"), ""), []string{"annotation metadata.annotations.a/b readable"}},
		"a copy of nothing":   {aSecret(applied("${LATER}"), ""), []string{"annotation metadata.annotations.a/b empty"}},
		"a named annotation":  {aSecret("annotations: {db-password: hunter2, a/token: auto}", ""), []string{"annotation metadata.annotations.db-password readable"}},
		"a line with a colon": {aSecret("", `data: {"password: hunter2": ""}`), []string{"key data.(hidden key 1) readable"}},
		"a line of base64":    {aSecret("", `stringData: {hunter2abc: "="}`), []string{"key stringData.(hidden key 1) readable"}},
		"a bare token":        {aSecret("", `stringData: {ghp_hunter2abc3defghijklm: ""}`), []string{"key stringData.(hidden key 1) readable"}},
		"an open quote": {
			aSecret("", `stringData: {KEY: '"first', hunter2: ""}`),
			[]string{"data stringData.KEY readable", "key stringData.(hidden key 1) readable"},
		},
		"keys that are keys": {aSecret("", `stringData: {"${APP}.oauth2.key": "", S3_ACCESS_KEY_FOR_EC2_HOSTS: ""}`), []string{
			"data stringData.${APP}.oauth2.key empty", "data stringData.S3_ACCESS_KEY_FOR_EC2_HOSTS empty",
		}},
		"nested, no metadata": {holding("[{kind: Secret, stringData: {k: hunter2}}]"), []string{"data spec[0].stringData.k readable"}},
		"generated": {
			holding("{apiVersion: v1, kind: Secret, name: s, data: {type: Opaque, stringData: {k: hunter2}}}"),
			[]string{"data spec.data.stringData.k readable"},
		},
		"nested expressions": {
			holding(`{kind: Secret, stringData: {a: '{{ fromSecret "n" "s" "k" }}', b: 'user: ${USER}', c: '{{ "hunter2" | b64enc }}'}}`),
			[]string{"data spec.stringData.a placeholder", "data spec.stringData.b template", "data spec.stringData.c readable"},
		},
		"a reference": {holding("{apiVersion: v1, kind: Secret, name: s, key: password}"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			got, rest := masked(t, test.document)
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
			if strings.Contains(rest, "hunter2") {
				t.Errorf("the value is left in %s", rest)
			}
			if in := secret.In(read(t, test.document)[0]); in != (test.want != nil) {
				t.Errorf("In = %t", in)
			}
		})
	}
}

func TestOnlyWhatIsKnownToBeHarmlessIsExempt(t *testing.T) {
	const (
		certificate = "-----BEGIN CERTIFICATE-----\nZmFrZQ==\n-----END CERTIFICATE-----\n"
		privateKey  = "-----BEGIN PRIVATE KEY-----\nZmFrZQ==\n-----END PRIVATE KEY-----\n"
	)
	for _, test := range []struct {
		argoType, key, value string
		want                 secret.State
	}{
		{"", "ca.crt", certificate + certificate, secret.Public},
		{"", "tls.crt", certificate + privateKey, secret.Readable},
		{"", "tls.crt", privateKey + certificate, secret.Readable},
		{"", "known_hosts", "git.example.com ssh-ed25519 AAAAC3Nz\n", secret.Public},
		{"", "known_hosts", "git.example.com ssh-ed25519 AAAAC3Nz\nhunter2", secret.Readable},
		{"", "token", "/var/run/secrets/kubernetes.io/serviceaccount/token", secret.Public},
		{"", "token", "/hunter2/abc", secret.Readable},
		{"", "insecure", "true", secret.Public},
		{"", "DB_PORT", "5432", secret.Public},
		{"", "DB_HOST", "db.shop.svc.cluster.local.", secret.Public},
		{"", "AZURE_TENANT_ID", "00000000-1111-2222-3333-444444444444", secret.Public},
		{"", "secret_id", "00000000-1111-2222-3333-444444444444", secret.Readable},
		{"", "RESTIC_REPOSITORY", "s3:https://${S3_HOST}/backups/shop", secret.Public},
		{"", "RESTIC_REPOSITORY", "rest:https://me:hunter2@backup.example.com/shop", secret.Readable},
		{"", "RESTIC_REPOSITORY", "hunter2", secret.Readable},
		{"", "AWS_S3_ENDPOINT", "http://minio.shop.svc:9000", secret.Public},
		{"", "ALERT_ENDPOINT", "https://hooks.example.com/hunter2", secret.Readable},
		{"", "AWS_S3_BUCKET", "shop-models", secret.Public},
		{"", "SYNC_PERIOD", "24h", secret.Public},
		{"", "MAX_PASSWORD", "hunter2", secret.Readable},
		{"cluster", "config", `{"bearerToken": "<path:kv/data/east#token>"}`, secret.Public},
		{"", "passport", "5432", secret.Readable},
		{"", "db-host", "db.shop.svc:5432", secret.Public},
		{"", "db-host", "admin:hunter2@db.shop.svc", secret.Readable},
		{"", "POSTGRES_DATABASE", "shop", secret.Public},
		{"", "database", "db://u:hunter2@db", secret.Readable},
		{"", "keyStorePath", "/etc/tls/keystore.jks", secret.Public},
		{"", "webhookPath", "/hooks/hunter2", secret.Readable},
		{"", "password", "__REPLACE_ME__", secret.StandIn},
		{"", "password", "UPDATE_DB_PASSWORD", secret.StandIn},
		{"", "password", `{{hub fromSecret "shop" "db" "password" hub}}`, secret.Placeholder},
		{"", "password", `{{ "hunter2" }}`, secret.Readable},
		{"", "username", "admin", secret.Readable},
		{"", "password", "CHANGE_ME", secret.StandIn},
		{"", "password", "<your password here>", secret.StandIn},
		{"", "password", "changeme", secret.Readable},
		{"", "password", "CHANGEME-hunter2", secret.Readable},
		{"", "url", "https://hooks.example.com/hunter2", secret.Readable},
		{"repository", "url", "https://git.example.com/shop.git", secret.Public},
		{"repository", "url", "git@git.example.com:shop/shop.git", secret.Public},
		{"repository", "url", "https://hunter2@git.example.com/shop.git", secret.Readable},
		{"repository", "url", "https://git.example.com/shop.git?token=hunter2", secret.Readable},
		{"repository", "password", "hunter2", secret.Readable},
		{"cluster", "config", `{"tlsClientConfig": {"insecure": false, "caData": "ZmFrZQ=="}}`, secret.Public},
		{"cluster", "config", `{"tlsClientConfig": {"keyData": "ZmFrZQ=="}}`, secret.Readable},
		{"cluster", "config", `{"bearerToken": "hunter2"}`, secret.Readable},
	} {
		labels := fmt.Sprintf("labels: {argocd.argoproj.io/secret-type: %q}", test.argoType)
		got, _ := masked(t, aSecret(labels, fmt.Sprintf("stringData: {%s: %q}", test.key, test.value)))
		if diff := cmp.Diff([]string{"data stringData." + test.key + " " + string(test.want)}, got); diff != "" {
			t.Errorf("%q: %s", test.value, diff)
		}
	}
}

func TestLeak(t *testing.T) {
	for name, test := range map[string]struct {
		value   string
		objects []string
		leaks   bool
	}{
		"a whole field":        {"hunter2", []string{holding("{a: hunter2}")}, true},
		"a short part":         {"pw", []string{holding("{a: 'db://u:pw@db'}")}, true},
		"a number":             {"1234", []string{holding("{a: 1234}")}, true},
		"only another Secret":  {"hunter2", []string{aSecret("", "stringData: {a: 'db://u:hunter2@db'}")}, false},
		"a Secret that's seen": {"hunter2", []string{holding("{a: hunter2}"), aSecret("", "stringData: {a: hunter2}")}, false},
		"nowhere":              {"hunter2", []string{holding("{a: b}")}, false},
	} {
		err := secret.Leak(read(t, test.objects...), []manifest.Copy{{Value: test.value}})
		if (err != nil) != test.leaks || err != nil && strings.Contains(err.Error(), test.value) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
