package owner

import (
	"slices"
	"sync"
	"weak"

	"github.com/ensemblectl/ensemblectl/pkg/helm/release"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// Capabilities returns what the charts of an owner learn of the cluster that they land on.
// The owner's own CRDs are left out, since a chart may make one only where it is missing.
func Capabilities(of Object, on Sight) release.Cluster {
	facts, snapshot := on.Cluster().Facts()
	self := of.ID
	self.Namespace = of.LandsIn
	apis := slices.Clone(snapshot.APIs)
	for _, crd := range on.List("apiextensions.k8s.io", "CustomResourceDefinition") {
		if crd.DeployedBy != self {
			apis = append(apis, apisOf(crd.Object)...)
		}
	}
	slices.Sort(apis)
	return release.Cluster{Distro: facts.Distro, Version: facts.Version, APIs: slices.Compact(apis)}
}

// decoded holds the APIs of each CRD by the address of its JSON. CRDs are large, and every release asks.
var decoded sync.Map

func apisOf(crd manifest.Object) []string {
	key := weak.Make(&crd.JSON[0])
	apis, known := decoded.Load(key)
	if !known {
		apis = release.APIsOf(crd)
		decoded.Store(key, apis)
	}
	return apis.([]string)
}
