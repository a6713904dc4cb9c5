package follow

import (
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/owner/flux"
)

// readers holds, by group and kind, the code that reads each kind of owner.
var readers = map[groupKind]owner.Reader{
	{"kustomize.toolkit.fluxcd.io", "Kustomization"}: flux.Kustomization,
	{"helm.toolkit.fluxcd.io", "HelmRelease"}:        flux.HelmRelease,
}

type groupKind struct{ group, kind string }
