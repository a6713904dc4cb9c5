package secret

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
)

// A State is all that a policy learns of a value.
type State string

// The states. A value is Readable unless it is known to be something else.
const (
	Empty       State = "empty"
	Readable    State = "readable"
	Public      State = "public"      // known to be no credential, such as a certificate
	StandIn     State = "stand-in"    // a marker such as CHANGEME, which somebody must replace
	Placeholder State = "placeholder" // a reference that a tool fills in
	Template    State = "template"    // text around an expression, in a Secret that another object makes
	Ciphertext  State = "ciphertext"  // one SOPS value
	SOPSFile    State = "sops-file"   // a whole SOPS file
)

var (
	ciphertext   = lazyregexp.Matcher(`^ENC\[AES256_GCM,data:[\w+/=]*,iv:[\w+/=]+,tag:[\w+/=]+,type:\w+\]$`)
	sopsMAC      = lazyregexp.Matcher(`mac: ENC\[|"mac": ?"ENC\[|sops_mac=ENC\[|mac += ENC\[`)
	fluxVariable = lazyregexp.Matcher(`^\$\{[A-Za-z_]\w*(:?[=-](""|'')?|\^\^?|,,?|(:\d+){1,2})?\}$`)
	vaultPath    = lazyregexp.Matcher(`^<path:[^<>#\n]+#[^<>\n]+>$`)
	vaultKey     = lazyregexp.Matcher(`^<[^<>\n]+>$`)
	bankVaults   = lazyregexp.Matcher(`^(>>)?vault:[\w.-]+(/[\w.-]+)+#[\w.-]+(#\d+)?$`)
	onePassword  = lazyregexp.Matcher(`^(op:/(/[^/\n]+){3,4}|\{\{ *op:/(/[^/\n]+){3,4} *\}\})$`)

	// Open Cluster Management's functions that read a Secret, in a manifest that becomes part of a Policy.
	policyLookup = lazyregexp.Matcher(`^\{\{(hub)?-?[\s(]*(fromSecret|copySecretData)\s[^{}]*\}\}$`)

	// An expression that starts with a quoted text may only be encoding it.
	wholeExpression = lazyregexp.Matcher(`^\$?\{\{(hub)?-?\s*[^\s"'{}][^{}]*\}\}$`)
	quotedOnly      = lazyregexp.Matcher(`\{\{(hub)?-?\s*["']`)
	someExpression  = lazyregexp.Matcher(`\{\{|\$\{\w+\}`)

	// "changeme" in lower case is no marker: it is the working default password of several products.
	standIn = lazyregexp.Matcher(`^_*((CHANGE[_-]?(ME|THIS)|TODO|TBD|FIXME|(?i:replace[_-]?(me|this)|placeholder|redacted))\d?` +
		`|(UPDATE|REPLACE|INSERT|YOUR)(_[A-Z]+)+|(PUT|INSERT)[A-Z_]+HERE` +
		`|(?i:<(my|your|insert|replace|change)[ _-][a-z _-]+>|<[a-z _-]+[ _-]here>))_*$`)
)

// A setting is what a Secret says about how its values are read.
type setting struct {
	vault    bool   // it names an argocd-vault-plugin path, so a bare <key> is a placeholder
	nested   bool   // another object makes it, and may fill in expressions
	argoType string // what it declares to Argo CD, such as a repository
}

func settingOf(fields map[string]any, nested bool) setting {
	argoType, _ := mapAt(fields, "metadata", "labels")["argocd.argoproj.io/secret-type"].(string)
	return setting{vault: mapAt(fields, "metadata", "annotations")["avp.kubernetes.io/path"] != nil, nested: nested, argoType: argoType}
}

// textOf gives a value's decoded bytes, or its JSON if it is no string.
func textOf(value any, encoded bool) string {
	text, isString := value.(string)
	if !isString {
		whole, _ := json.Marshal(value) // it was read from JSON
		if text = string(whole); text == "null" || text == "[]" || text == "{}" {
			return ""
		}
		return text
	}
	// Like the API server, the decoder passes over the line breaks of wrapped base64.
	if decoded, err := base64.StdEncoding.DecodeString(text); encoded && err == nil {
		return string(decoded)
	}
	return text
}

func (s setting) classify(key string, written any, text string) State {
	asWritten, _ := written.(string)
	switch trimmed := strings.TrimSpace(text); {
	case trimmed == "":
		return Empty
	case ciphertext(trimmed):
		return Ciphertext
	// Flux substitutes in the manifest, so it cannot see a variable under base64.
	case fluxVariable(strings.TrimSpace(asWritten)), vaultPath(trimmed), s.vault && vaultKey(trimmed),
		bankVaults(trimmed), onePassword(trimmed), policyLookup(trimmed):
		return Placeholder
	case s.nested && someExpression(asWritten) && !quotedOnly(asWritten):
		if wholeExpression(strings.TrimSpace(asWritten)) {
			return Placeholder
		}
		return Template
	case strings.Contains(text, "ENC[") && sopsMAC(text):
		return SOPSFile
	case standIn(trimmed), standIn(asWritten):
		return StandIn
	case s.isPublic(key, trimmed):
		return Public
	}
	return Readable
}

// IsReadable reports whether a value could be a credential, whichever Secret holds it.
func IsReadable(key, written string, encoded bool) bool {
	return setting{}.classify(key, written, textOf(written, encoded)) == Readable
}
