package live

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// A cluster is known by the UID of kube-system, which outlives its address and
// its certificates. A user who may not see that has only the address.
const (
	byUID     = "kube-system:"
	byAddress = "server:"
)

// identify returns the cluster's identity, unless it differs from the one that a file saved, if any.
func identify(ctx context.Context, c *Client, file, saved string) (string, error) {
	address := fmt.Sprintf("%s%x", byAddress, sha256.Sum256([]byte(c.server)))
	identity := address
	err := c.eachObject(ctx, resource{"v1", "Namespace", "namespaces"}, "kube-system", func(object manifest.Object) {
		var namespace struct{ Metadata struct{ UID string } }
		if json.Unmarshal(object.JSON, &namespace) == nil && namespace.Metadata.UID != "" {
			identity = byUID + namespace.Metadata.UID
		}
	})
	switch {
	case err != nil && !apierrors.IsForbidden(err):
		return "", err
	case saved == "" || saved == identity || saved == address:
		return identity, nil
	case identity == address && strings.HasPrefix(saved, byUID):
		return "", fmt.Errorf("cannot tell whether this is the cluster of %s, since you may not list namespaces; get that right, or delete the file", file)
	}
	return "", fmt.Errorf("this is not the cluster that %s was saved from; pass --context, or delete the file if the cluster was replaced", file)
}
