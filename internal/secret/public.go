package secret

import (
	"encoding/json"
	"slices"
	"strings"
)

// argoSettings are the keys of Argo CD's declarative Secrets that hold no credential.
// See secretToRepository in its util/db/repository_secrets.go, and SecretToCluster in util/db/cluster.go.
var argoSettings = map[string][]string{
	"repository": argoRepository, "repository-write": argoRepository, "repo-creds": argoRepository, "repo-write-creds": argoRepository,
	"cluster": {"name", "server", "namespaces", "project", "shard"},
}

var argoRepository = strings.Fields("type name project url proxy noProxy depth githubAppID githubAppInstallationID githubAppEnterpriseBaseUrl")

var (
	publicPEM = pattern(`^(-----BEGIN (CERTIFICATE|PUBLIC KEY|RSA PUBLIC KEY|X509 CRL)-----[\sA-Za-z0-9+/=]+` +
		`-----END (CERTIFICATE|PUBLIC KEY|RSA PUBLIC KEY|X509 CRL)-----\s*)+$`)
	// Lines of known_hosts, or an SSH public key with the user@host that made it.
	publicSSH = pattern(`^(([\w.,:*|+/=\[\]-]+ )?(ssh-(rsa|ed25519)|ecdsa-sha2-nistp\d+) AAAA[A-Za-z0-9+/=]+( [\w.-]+@[\w.-]+)?\s*)+$`)
	tokenPath = pattern(`^(/var)?/run/secrets/[\w./-]+$`)

	// An address or a name with no user, query or fragment, which is where a credential would go.
	plainAddress = pattern(`^([a-z]+://)?(git@)?[\w.,:/~ *-]+$`)

	portKey   = pattern(`(?i)(^|[_.-])port$`)
	portValue = pattern(`^\d{1,5}$`)
	hostKey   = pattern(`(?i)(^|[_.-])host(name)?$`)
	// A Service's name, or a name with dots.
	hostValue = pattern(`^([a-z-]+|[a-z0-9-]+(\.[a-z0-9-]+)+)(:\d{1,5})?$`)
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
	return portKey(key) && portValue(text) || hostKey(key) && hostValue(text)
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
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	return json.Valid([]byte(text)) && decoder.Decode(&config) == nil
}
