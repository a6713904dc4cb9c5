package secret

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
)

// argoSettings are the keys of Argo CD's declarative Secrets that hold no credential.
// See secretToRepository in its util/db/repository_secrets.go, and SecretToCluster in util/db/cluster.go.
var argoSettings = map[string][]string{
	"repository": argoRepository, "repository-write": argoRepository, "repo-creds": argoRepository, "repo-write-creds": argoRepository,
	"cluster": {"name", "server", "namespaces", "project", "shard"},
}

var argoRepository = strings.Fields("type name project url proxy noProxy depth githubAppID githubAppInstallationID githubAppEnterpriseBaseUrl")

var (
	publicPEM = lazyregexp.Matcher(`^(-----BEGIN (CERTIFICATE|PUBLIC KEY|RSA PUBLIC KEY|X509 CRL)-----[\sA-Za-z0-9+/=]+` +
		`-----END (CERTIFICATE|PUBLIC KEY|RSA PUBLIC KEY|X509 CRL)-----\s*)+$`)
	// Lines of known_hosts, or an SSH public key with the user@host that made it.
	publicSSH = lazyregexp.Matcher(`^(([\w.,:*|+/=\[\]-]+ )?(ssh-(rsa|ed25519)|ecdsa-sha2-nistp\d+) AAAA[A-Za-z0-9+/=]+( [\w.-]+@[\w.-]+)?\s*)+$`)
	tokenPath = lazyregexp.Matcher(`^(/var)?/run/secrets/[\w./-]+$`)

	// An address or a name with no user, query or fragment, which is where a credential would go.
	plainAddress = lazyregexp.Matcher(`^([a-z]+://)?(git@)?[\w.,:/~ *-]+$`)

	// Settings that are kept beside a password: a key's last word, and the form that its value must have.
	plainSettings = []struct{ key, value func(string) bool }{
		{lazyregexp.Matcher(`(?i)(^|[_.-])port$`), lazyregexp.Matcher(`^\d{1,5}$`)},
		{lazyregexp.Matcher(`(?i)(^|[_.-])host(name)?$`), lazyregexp.Matcher(`^([a-z-]+|[a-z0-9-]+(\.[a-z0-9-]+)+\.?)(:\d{1,5})?$`)},
		{lazyregexp.Matcher(`(?i)(client|tenant|subscription)[_.-]?id$`), lazyregexp.Matcher(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)},
		{lazyregexp.Matcher(`(?i)(^|[_.-])(period|interval|timeout)$|^max[_.-]`), lazyregexp.Matcher(`^\d{1,5}(ms|[smh])?$`)},
		{lazyregexp.Matcher(`(?i)(^|[_.-])(database|db[_-]?name|region|namespace|bucket)$`), lazyregexp.Matcher(`^[a-z][a-z_-]*\d?$`)},
		// An endpoint has no path, where a webhook keeps its token. Neither has a user or a query.
		{lazyregexp.Matcher(`(?i)(^|[_.-])endpoint([_.-]?url)?$`), lazyregexp.Matcher(`^https?://([a-z0-9.-]|\$\{\w+\})+(:\d{1,5})?/?$`)},
		{lazyregexp.Matcher(`(?i)^(restic|kopia)_repository$`), lazyregexp.Matcher(`^((s3|b2|gs|gcs|azure|swift|rest|filesystem):|/)([\w.:/-]|\$\{\w+\})+$`)},
		{lazyregexp.Matcher(`(Path|File|(?i:(^|[_.-])(path|file)))$`), lazyregexp.Matcher(`^(/[a-z0-9_.-]+)+\.[a-z][a-z0-9]{1,9}$`)},
	}
)

// isPublic reports whether a value is known to be no credential.
func (s setting) isPublic(key, text string) bool {
	switch {
	case text == "true", text == "false", publicPEM(text), publicSSH(text), tokenPath(text):
		return true
	case s.argoType == "cluster" && key == "config":
		return holdsNoClusterCredential(text)
	case slices.Contains(argoSettings[s.argoType], key):
		return plainAddress(text)
	}
	for _, known := range plainSettings {
		if known.key(key) && known.value(text) {
			return true
		}
	}
	return false
}

// holdsNoClusterCredential reads the harmless part of Argo CD's ClusterConfig, and fails on any other.
func holdsNoClusterCredential(text string) bool {
	var config struct {
		TLSClientConfig struct {
			Insecure           bool
			ServerName, CAData string
		}
		AWSAuthConfig      struct{ ClusterName, RoleARN, Profile string }
		DisableCompression bool
		BearerToken        string
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	return json.Valid([]byte(text)) && decoder.Decode(&config) == nil && (config.BearerToken == "" || vaultPath(config.BearerToken))
}
