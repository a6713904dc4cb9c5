package lint

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/ensemblectl/ensemblectl/internal/secret"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// The salt keeps a digest from confirming a guessed value outside this process.
var salt = sync.OnceValue(rand.Text)

// maskedJSON gives an object as policies may see it, and lists the values that
// it hid, for ensemble.secretValues. Annotations that hold values are left out.
func maskedJSON(object manifest.Object, hide func(secret.Value) any) (data []byte, values []*ast.Term, err error) {
	if !secret.MayBeIn(object) {
		return object.JSON, nil, nil
	}
	fields, err := secret.Mask(object, func(v secret.Value) any {
		values = append(values, ast.ObjectTerm(
			entry("secret", pathTerm(v.Secret)), entry("path", pathTerm(v.Path)),
			entry("place", ast.StringTerm(string(v.Place))), entry("state", ast.StringTerm(string(v.State))),
		))
		if v.Place == secret.InAnnotation {
			return nil
		}
		return hide(v)
	})
	if err != nil {
		return nil, nil, err
	}
	data, err = json.Marshal(fields)
	return data, values, err
}

func pathTerm(path manifest.Path) *ast.Term {
	steps := make([]*ast.Term, len(path))
	for i, step := range path {
		if steps[i] = ast.StringTerm(step.Key); step.InList {
			steps[i] = ast.InternedTerm(step.Index)
		}
	}
	return ast.ArrayTerm(steps...)
}

// stateAndDigest replaces a value for our rules.
func stateAndDigest(v secret.Value) any {
	digest := hmac.New(sha256.New, []byte(salt()))
	digest.Write([]byte(v.Text))
	return map[string]string{"state": string(v.State), "digest": hex.EncodeToString(digest.Sum(nil)[:16])}
}

// maskText replaces a value for conftest policies, which expect strings.
func maskText(v secret.Value) any {
	text := "redacted"
	switch v.State {
	case secret.Empty:
		return ""
	case secret.Placeholder:
		return "${REDACTED}"
	case secret.Ciphertext:
		return "ENC[AES256_GCM,data:redacted]"
	case secret.SOPSFile:
		text = "mac: ENC[AES256_GCM,data:redacted]"
	default:
	}
	if v.Encoded {
		return base64.StdEncoding.EncodeToString([]byte(text))
	}
	return text
}
