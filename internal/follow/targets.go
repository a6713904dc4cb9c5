package follow

import (
	"slices"

	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd"
)

// targets lists what a cluster's Applications send, if it has a project that could refuse any of it.
func (t *tree) targets(cluster string) (all []inventory.Target) {
	if len(t.index.list(cluster, argocd.Group, "AppProject")) == 0 {
		return nil
	}
	senders := map[string]func([]manifest.Object, string) []inventory.Sent{}
	deployed := map[*node][]manifest.Object{}
	for _, u := range t.units {
		objects, _ := u.Content.Objects() // the walk has decoded them
		deployed[u.owner] = append(deployed[u.owner], objects...)
	}
	for _, n := range t.owners {
		if n.id.cluster != cluster || n.id.Group != argocd.Group || n.id.Kind != "Application" {
			continue
		}
		r := n.result
		target := inventory.Target{Position: inventory.Position{Unit: n.holder.Name, Index: n.index}, Aliases: r.plan.Aliases}
		if len(deployed[n]) > 0 && !r.plan.Uncertain {
			if senders[r.cluster] == nil {
				senders[r.cluster] = inventory.Sender(t.index.list(r.cluster, "apiextensions.k8s.io", "CustomResourceDefinition"))
			}
			target.Objects = senders[r.cluster](slices.DeleteFunc(deployed[n], argocd.NeverRuns), r.plan.Namespace)
		}
		all = append(all, target)
	}
	return all
}

func (x *index) list(cluster, group, kind string) (objects []manifest.Object) {
	for _, object := range x.byKind[onCluster{cluster, manifest.ID{Group: group, Kind: kind}}] {
		objects = append(objects, object.Object)
	}
	return objects
}
