package follow

import (
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd"
	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd/appset"
	"github.com/ensemblectl/ensemblectl/pkg/owner/flux"
)

// readers holds, by group and kind, the code that reads each kind of owner.
var readers = map[groupKind]owner.Reader{
	{"kustomize.toolkit.fluxcd.io", "Kustomization"}: flux.Kustomization,
	{"helm.toolkit.fluxcd.io", "HelmRelease"}:        flux.HelmRelease,
	{argocd.Group, "Application"}:                    argocd.Application,
	{argocd.Group, "ApplicationSet"}:                 appset.Read,
}

type groupKind struct{ group, kind string }
