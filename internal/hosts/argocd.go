package hosts

import (
	"bytes"
	"fmt"

	"github.com/ensemblectl/ensemblectl/pkg/directory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd"
)

func skippedByArgo(object manifest.Object) bool {
	return bytes.Contains(object.YAML, []byte(directory.ArgoSkipMarker))
}

func checkArgo(folder Folder, cluster Cluster) error {
	if len(folder.SkippedByArgo) > 0 {
		return fmt.Errorf("%s: %s holds the text %q, so Argo CD would silently drop its file; remove the text, or declare `controller: flux`",
			folder.Overlay, folder.SkippedByArgo[0], directory.ArgoSkipMarker)
	}
	if folder.Bytes <= argocd.DefaultLimit {
		return nil
	}
	objects, err := cluster.Objects()
	if err != nil {
		return err
	}
	if limit, _ := argocd.ReadSettings(objects).Limit(); limit != 0 && folder.Bytes > limit {
		return fmt.Errorf("%s: its output is %d bytes, and Argo CD refuses a directory of more than %d; split the overlay, or declare `controller: flux`\n"+
			"Or raise %s in the ConfigMap %s, and have that ConfigMap in the cluster's overlays or `context`",
			folder.Overlay, folder.Bytes, limit, argocd.LimitKey, argocd.ParamsName)
	}
	return nil
}
