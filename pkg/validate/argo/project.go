package argo

import "encoding/json"

type projectSpec struct {
	Description                     string        `json:"description"`
	SourceRepos                     []string      `json:"sourceRepos"`
	SourceNamespaces                []string      `json:"sourceNamespaces"`
	Destinations                    []destination `json:"destinations"`
	PermitOnlyProjectScopedClusters bool          `json:"permitOnlyProjectScopedClusters"`
	DestinationServiceAccounts      []struct {
		Server                string `json:"server"`
		Namespace             string `json:"namespace"`
		DefaultServiceAccount string `json:"defaultServiceAccount"`
	} `json:"destinationServiceAccounts"`

	ClusterResourceWhitelist   []groupKindName `json:"clusterResourceWhitelist"`
	ClusterResourceBlacklist   []groupKindName `json:"clusterResourceBlacklist"`
	NamespaceResourceWhitelist []groupKind     `json:"namespaceResourceWhitelist"`
	NamespaceResourceBlacklist []groupKind     `json:"namespaceResourceBlacklist"`
	OrphanedResources          struct {
		Warn   bool            `json:"warn"`
		Ignore []groupKindName `json:"ignore"`
	} `json:"orphanedResources"`

	Roles         []role       `json:"roles"`
	SyncWindows   []syncWindow `json:"syncWindows"`
	SignatureKeys []struct {
		KeyID string `json:"keyID"`
	} `json:"signatureKeys"`
	SourceIntegrity struct {
		Git struct {
			Policies []integrityPolicy `json:"policies"`
		} `json:"git"`
	} `json:"sourceIntegrity"`
}

type role struct {
	Name        string            `json:"name"`
	Description string            `json:"description"`
	Policies    []string          `json:"policies"`
	Groups      []string          `json:"groups"`
	JWTTokens   []json.RawMessage `json:"jwtTokens"` // Argo CD writes them
}

type syncWindow struct {
	Kind         string   `json:"kind"`
	Description  string   `json:"description"`
	Schedule     string   `json:"schedule"`
	Duration     string   `json:"duration"`
	TimeZone     string   `json:"timeZone"`
	Applications []string `json:"applications"`
	Namespaces   []string `json:"namespaces"`
	Clusters     []string `json:"clusters"`
	AndOperator  bool     `json:"andOperator"`
	ManualSync   bool     `json:"manualSync"`
	SyncOverrun  bool     `json:"syncOverrun"`
}

type integrityPolicy struct {
	Repos []struct {
		URL string `json:"url"`
	} `json:"repos"`
	GPG struct {
		Mode string   `json:"mode"`
		Keys []string `json:"keys"`
	} `json:"gpg"`
}
