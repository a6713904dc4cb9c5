package hosts

import (
	"cmp"
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/fetch"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
)

// An Automation is a Flux ImageUpdateAutomation that edits this repository.
type Automation struct {
	manifest.ID
	Path   string // that it edits, from the top of the repository
	Direct bool   // it commits to the deployed branch
}

type gitRef struct{ Branch string }

// Automations finds them among a cluster's objects. urls and branch, which may be empty, are this repository's.
func Automations(objects []manifest.Object, urls []string, branch string) (all []Automation) {
	type repository struct {
		URL string
		Ref gitRef
	}
	sources := map[string]repository{}
	for _, object := range objects {
		if object.Group == "source.toolkit.fluxcd.io" && object.Kind == "GitRepository" {
			sources[object.Namespace+"/"+object.Name] = fields[struct{ Spec repository }](object).Spec
		}
	}
	for _, object := range objects {
		if object.Group != "image.toolkit.fluxcd.io" || object.Kind != "ImageUpdateAutomation" {
			continue
		}
		spec := fields[struct {
			Spec struct {
				SourceRef struct{ Name, Namespace string }
				Update    struct{ Path string }
				Git       struct {
					Checkout struct{ Ref gitRef }
					Push     gitRef
				}
			}
		}](object).Spec
		from, inSight := sources[cmp.Or(spec.SourceRef.Namespace, object.Namespace)+"/"+spec.SourceRef.Name]
		isOwn := func(url string) bool { return fetch.SameRepository(url, from.URL) }
		if inSight && spec.SourceRef.Name != "flux-system" && !slices.ContainsFunc(urls, isOwn) {
			continue
		}
		// As configurePush, in image-automation-controller's internal/source/git.go.
		checkedOut := cmp.Or(spec.Git.Checkout.Ref.Branch, from.Ref.Branch)
		pushed := cmp.Or(spec.Git.Push.Branch, checkedOut)
		all = append(all, Automation{object.ID, owner.FromTop(spec.Update.Path), pushed == "" || pushed == cmp.Or(branch, from.Ref.Branch, checkedOut)})
	}
	return all
}

// FluxPath returns the directory that a Flux Kustomization deploys, or "" for another object.
func FluxPath(object manifest.Object) string {
	if object.Group != "kustomize.toolkit.fluxcd.io" {
		return ""
	}
	return owner.FromTop(fields[struct{ Spec struct{ Path string } }](object).Spec.Path)
}
