package flux

import (
	"testing"

	"github.com/ensemblectl/ensemblectl/pkg/owner/ownertest"
)

func TestKubeConfigNamesACluster(t *testing.T) {
	sight := ownertest.New(nil)
	sight.Declared = append(sight.Declared, ownertest.Cluster("east", "edge-1"))
	for name, want := range map[string]string{"edge-1": "east", "east-kubeconfig": "east", "west": ""} {
		var config kubeConfig
		config.SecretRef.Name = name
		if got, obstacle := config.cluster(sight); got != want || (obstacle == nil) != (want != "") {
			t.Errorf("%s: got %q and %v, want %q", name, got, obstacle, want)
		}
	}
}
