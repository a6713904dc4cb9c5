// Package hosts knows what Flux and Argo CD read, drop and deploy.
//
// It judges whether a folder of rendered files would reach the cluster as it
// was built. Whether its objects are sound is for the rules to say.
package hosts

import (
	"encoding/json"

	"github.com/ensemblectl/ensemblectl/internal/tree"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// The values of a cluster's `controller`. A cluster that declares none must suit both.
const (
	ArgoCD = "argocd"
	Flux   = "flux"
)

// A Summary is what the hosts' checks need of a build's objects. It is kept
// with a cached build, so that the objects need not be decoded.
type Summary struct {
	Bytes         int64 // of all its files
	SkippedByArgo []manifest.ID
	Hooks         []Hook
}

// Summarize describes the files that built objects are written as.
func Summarize(objects []manifest.Object) (s Summary) {
	for _, object := range objects {
		s.Bytes += int64(len(tree.Header) + len(object.YAML))
		if skippedByArgo(object) {
			s.SkippedByArgo = append(s.SkippedByArgo, object.ID)
		}
		if hook, ok := untimelyHook(object); ok {
			s.Hooks = append(s.Hooks, hook)
		}
	}
	return s
}

// A Folder is one overlay's output.
type Folder struct {
	Overlay string
	Dir     string // relative to the root
	Files   []tree.File
	Summary
}

// A Cluster is where folders are deployed.
type Cluster struct {
	Controller string
	// Objects gives its overlays' objects and then its context. It is called
	// only for a folder that a host's default settings would refuse.
	Objects func() ([]manifest.Object, error)
}

// Check refuses a folder that the cluster's host would not deploy as it was built.
func Check(folder Folder, cluster Cluster, ignore *SourceIgnore) error {
	if cluster.Controller != Flux {
		if err := checkArgo(folder, cluster); err != nil {
			return err
		}
	}
	if cluster.Controller != ArgoCD {
		return checkFlux(folder, ignore)
	}
	return nil
}

// fields reads what it can of an object. A field of the wrong type stays zero.
func fields[T any](object manifest.Object) (read T) {
	_ = json.Unmarshal(object.JSON, &read)
	return read
}
