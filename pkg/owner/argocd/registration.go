package argocd

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/owner"
)

// SecretTypeLabel marks the Secrets that configure Argo CD. Its value is "cluster" on those that register one.
const SecretTypeLabel = "argocd.argoproj.io/secret-type"

// A Registration is the Secret that tells Argo CD of a cluster, less its credentials.
type Registration struct {
	Destination         // has no name or server where that is encrypted or a placeholder
	Project             string
	Labels, Annotations map[string]string
	Secret              owner.Object
}

// Registered lists the cluster Secrets in sight.
func Registered(sight owner.Sight) (all []Registration) {
	for _, object := range sight.List("", "Secret") {
		if !MentionsClusterSecret(object) {
			continue
		}
		var secret struct {
			Metadata         struct{ Labels, Annotations map[string]string }
			Data, StringData map[string]string
		}
		_ = json.Unmarshal(object.JSON, &secret) // a field of the wrong type is for the rules to report
		value := func(key string) string { return readable(secret.StringData[key], secret.Data[key]) }
		if secret.Metadata.Labels[SecretTypeLabel] == "cluster" {
			all = append(all, Registration{
				Destination: Destination{Name: value("name"), Server: strings.TrimRight(value("server"), "/")},
				Project:     value("project"), Labels: secret.Metadata.Labels, Annotations: secret.Metadata.Annotations, Secret: object,
			})
		}
	}
	return all
}

// MentionsClusterSecret reports whether an object is a cluster Secret, or the template of one.
func MentionsClusterSecret(object owner.Object) bool {
	return bytes.Contains(object.JSON, []byte(`"`+SecretTypeLabel+`":"cluster"`))
}

// readable returns a Secret's value, or nothing if only the cluster will know it.
func readable(plain, encoded string) string {
	if decoded, err := base64.StdEncoding.DecodeString(encoded); plain == "" && err == nil {
		plain = string(decoded)
	}
	if isPlaceholder(plain) || strings.HasPrefix(plain, "ENC[") {
		return ""
	}
	return plain
}
