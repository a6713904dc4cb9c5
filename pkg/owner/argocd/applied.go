package argocd

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/directory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// applied returns the function that picks the built objects which Argo CD applies. Of a
// repeated object it takes the last (NormalizeTargetObjects in controller/state.go).
func applied(namespace string) func([]manifest.Object) []int {
	return func(objects []manifest.Object) (kept []int) {
		seen := map[manifest.ID]bool{}
		for i, object := range slices.Backward(objects) {
			id := object.ID
			id.Namespace = cmp.Or(id.Namespace, namespace)
			if (!seen[id] || !directory.HasName(object)) && !NeverRuns(object) {
				kept = append(kept, i)
			}
			seen[id] = true
		}
		slices.Reverse(kept)
		return kept
	}
}

var (
	argoPhases = []string{"PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete"}
	helmPhases = []string{"pre-install", "pre-upgrade", "post-install", "post-upgrade", "pre-delete", "post-delete"}
)

// NeverRuns finds the hooks of no phase (gitops-engine/pkg/sync/hook, and controller/hook.go).
func NeverRuns(object manifest.Object) bool {
	if !bytes.Contains(object.JSON, []byte(`/hook"`)) {
		return false
	}
	var read struct {
		Metadata struct{ Annotations map[string]string }
	}
	_ = json.Unmarshal(object.JSON, &read) // a field of the wrong type is for the rules to report
	argo, isArgoHook := read.Metadata.Annotations["argocd.argoproj.io/hook"]
	helm, isHelmHook := read.Metadata.Annotations["helm.sh/hook"]
	switch {
	case namesAny(argo, argoPhases...):
		return false
	case namesAny(argo, "Skip"):
		// Any other skipped object stays on the cluster if it is there, so it must not look removed.
		return object.Kind == "Job" || object.Kind == "Pod"
	}
	return (isArgoHook || isHelmHook && helm != "crd-install") && !namesAny(helm, helmPhases...)
}

func namesAny(list string, wanted ...string) bool {
	return slices.ContainsFunc(strings.Split(list, ","), func(name string) bool { return slices.Contains(wanted, strings.TrimSpace(name)) })
}
