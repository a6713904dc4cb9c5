package flux

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
)

// A kubeConfig sends an owner's objects to another cluster.
type kubeConfig struct {
	SecretRef, ConfigMapRef struct{ Name string }
}

// cluster returns the declared cluster that has the name of the kubeconfig, as its own or among
// its destinations. Without a kubeconfig it returns "", for the owner's own.
func (k *kubeConfig) cluster(sight owner.Sight) (string, *inventory.Obstacle) {
	if k == nil {
		return "", nil
	}
	name := cmp.Or(k.SecretRef.Name, k.ConfigMapRef.Name)
	// Cluster API calls a cluster's Secret NAME-kubeconfig.
	for _, candidate := range []string{name, strings.TrimSuffix(name, "-kubeconfig")} {
		for _, cluster := range sight.Clusters() {
			if cluster.Name == candidate || slices.Contains(cluster.Destinations, candidate) {
				return cluster.Name, nil
			}
		}
	}
	help := fmt.Sprintf("declare that cluster in ensemble.yaml, with `destinations: [%q]`", name)
	obstacle := owner.Unseen(help, "it deploys to the cluster of the kubeconfig %s", name)
	obstacle.Need.Destination = name
	return "", &obstacle
}
