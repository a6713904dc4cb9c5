package hosts

import (
	"bytes"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/ensemblectl/ensemblectl/pkg/directory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// Argo CD refuses a directory application whose files total more than a limit
// (getPotentiallyValidManifests in its reposerver/repository/repository.go).
const (
	argoDefaultLimit = 10_000_000
	argoSettings     = "argocd-cmd-params-cm"
	argoLimitKey     = "reposerver.max.combined.directory.manifests.size"
)

func skippedByArgo(object manifest.Object) bool {
	return bytes.Contains(object.YAML, []byte(directory.ArgoSkipMarker))
}

func checkArgo(folder Folder, cluster Cluster) error {
	if len(folder.SkippedByArgo) > 0 {
		return fmt.Errorf("%s: %s holds the text %q, so Argo CD would silently drop its file; remove the text, or declare `controller: flux`",
			folder.Overlay, folder.SkippedByArgo[0], directory.ArgoSkipMarker)
	}
	if folder.Bytes <= argoDefaultLimit {
		return nil
	}
	objects, err := cluster.Objects()
	if err != nil {
		return err
	}
	if limit := argoLimit(objects); limit != 0 && folder.Bytes > limit {
		return fmt.Errorf("%s: its output is %d bytes, and Argo CD refuses a directory of more than %d; split the overlay, or declare `controller: flux`\n"+
			"Or raise %s in the ConfigMap %s, and have that ConfigMap in the cluster's overlays or `context`",
			folder.Overlay, folder.Bytes, limit, argoLimitKey, argoSettings)
	}
	return nil
}

// argoLimit gives the limit that Argo CD's settings name, if they are among the objects. 0 is no limit.
func argoLimit(objects []manifest.Object) int64 {
	i := slices.IndexFunc(objects, func(o manifest.Object) bool { return o.Group == "" && o.Kind == "ConfigMap" && o.Name == argoSettings })
	if i < 0 {
		return argoDefaultLimit
	}
	limit, err := resource.ParseQuantity(fields[struct{ Data map[string]string }](objects[i]).Data[argoLimitKey])
	if err != nil {
		return argoDefaultLimit
	}
	return limit.Value()
}
