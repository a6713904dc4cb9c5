package appset

import (
	"slices"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
	"github.com/ensemblectl/ensemblectl/pkg/owner/argocd"
)

const secretsHelp = "add the clusters' Secrets to `context`; each needs only its labels, annotations, name and server"

// usesMetadata finds a template or a selector that reads a cluster's labels or annotations.
var usesMetadata = lazyregexp.New(`\{\{[^}]*\bmetadata\b|"metadata\.`)

type clusterGenerator struct {
	Selector selector          `json:"selector"`
	Values   map[string]string `json:"values"`
	FlatList bool              `json:"flatList"`
	Template mapping           `json:"template"`
}

// generate mirrors generators/cluster.go, with the declared clusters in the place of Secrets that are out of sight.
func (g *clusterGenerator) generate(x *expansion, _ int) (all []mapping, _ error) {
	if err := g.Selector.check(); err != nil {
		return nil, err
	}
	known := len(x.gaps)
	registered := registeredFor(x)
	var clusters []argocd.Registration
	for _, cluster := range registered {
		switch {
		case !g.Selector.matches(cluster.Labels):
		case cluster.Name == "" || cluster.Server == "":
			x.gaps = append(x.gaps, owner.Unseen(secretsHelp, "the name or server in %s cannot be read", cluster.Secret.ID))
		default:
			clusters = append(clusters, cluster)
		}
	}
	if slices.ContainsFunc(g.Selector.keys(), func(key string) bool { return key != argocd.SecretTypeLabel }) {
		if len(registered) == 0 || makesSecrets(x.sight, registered) {
			x.gaps = append(x.gaps, owner.Unseen(secretsHelp, "it selects clusters by labels that are not in sight"))
		}
	} else {
		clusters = append(clusters, g.declared(x, registered)...)
	}
	for _, cluster := range clusters {
		params := clusterParams(cluster, x.GoTemplate)
		if err := x.addValues(params, g.Values); err != nil {
			return nil, err
		}
		all = append(all, params)
	}
	switch {
	case !g.FlatList:
		return all, nil
	case len(x.gaps) > known:
		return nil, &argocd.Blocked{Obstacle: x.gaps[known]}
	}
	return []mapping{{"clusters": all}}, nil
}

// registeredFor lists the Secrets in Argo CD's namespace, which is the set's if that has any.
func registeredFor(x *expansion) []argocd.Registration {
	all := argocd.Registered(x.sight)
	beside := slices.DeleteFunc(slices.Clone(all), func(r argocd.Registration) bool {
		return r.Secret.LandsIn != "" && r.Secret.LandsIn != x.set.LandsIn
	})
	if len(beside) > 0 {
		return beside
	}
	return all
}

// makesSecrets reports whether an operator makes a cluster Secret that is not in sight.
func makesSecrets(sight owner.Sight, registered []argocd.Registration) bool {
	makers := slices.Concat(sight.List("external-secrets.io", "ExternalSecret"), sight.List("bitnami.com", "SealedSecret"))
	return slices.ContainsFunc(makers, func(maker owner.Object) bool {
		return argocd.MentionsClusterSecret(maker) &&
			!slices.ContainsFunc(registered, func(r argocd.Registration) bool { return r.Secret.Name == maker.Name })
	})
}

// declared stands in for the declared clusters that have no Secret in sight.
func (g *clusterGenerator) declared(x *expansion, registered []argocd.Registration) (all []argocd.Registration) {
	for _, cluster := range x.sight.Clusters() {
		isOwn := cluster.Name == x.sight.Cluster().Name
		if slices.ContainsFunc(registered, func(r argocd.Registration) bool { return r.Is(cluster) || isOwn && r.IsOwn() }) {
			continue
		}
		guessed := argocd.Registration{Destination: argocd.Destination{Name: x.ownName, Server: argocd.OwnServer}}
		if !isOwn {
			guessed.Name, guessed.Server = nameOf(cluster), serverOf(cluster)
			guessed.Labels = map[string]string{argocd.SecretTypeLabel: "cluster"}
		}
		// Argo CD's own cluster has no Secret by default, so any selector leaves it out.
		switch {
		case isOwn && len(g.Selector.keys()) > 0, !g.Selector.matches(guessed.Labels), !isOwn && (!x.guesses || cluster.Undeclared || isIndependent(x, cluster)):
		case usesMetadata().Match(x.set.JSON):
			x.gaps = append(x.gaps, owner.Unseen(secretsHelp, "it reads the labels or annotations of the cluster %s, whose Secret is not in sight", cluster.Name))
		default:
			all = append(all, guessed)
			x.named, x.guessed = x.named || isOwn, x.guessed || !isOwn
		}
	}
	return all
}

// isIndependent reports whether another cluster is Flux's, or has this set for an Argo CD of its own.
func isIndependent(x *expansion, cluster owner.Cluster) bool {
	id := x.set.ID
	id.Namespace = x.set.LandsIn
	_, hasSet := x.sight.On(cluster.Name).Get(id)
	facts, _ := cluster.Facts()
	return hasSet || facts.Controller == "flux"
}

func nameOf(cluster owner.Cluster) string {
	if i := slices.IndexFunc(cluster.Destinations, func(d string) bool { return !argocd.IsServer(d) }); i >= 0 {
		return cluster.Destinations[i]
	}
	return cluster.Name
}

func serverOf(cluster owner.Cluster) string {
	if i := slices.IndexFunc(cluster.Destinations, argocd.IsServer); i >= 0 {
		return cluster.Destinations[i]
	}
	return argocd.GuessedServer(cluster)
}

// ownNames gives the two names that Argo CD may have for its own cluster, the likelier first.
func ownNames(own owner.Cluster) [2]string {
	if name := nameOf(own); name != own.Name {
		return [2]string{name, argocd.OwnName}
	}
	return [2]string{argocd.OwnName, own.Name}
}

func clusterParams(cluster argocd.Registration, goTemplate bool) mapping {
	params := mapping{"name": cluster.Name, "nameNormalized": normalize(cluster.Name), "server": cluster.Server, "project": cluster.Project}
	metadata := mapping{}
	for key, pairs := range map[string]map[string]string{"labels": cluster.Labels, "annotations": cluster.Annotations} {
		if len(pairs) > 0 {
			metadata[key] = pairs
		}
	}
	if params["metadata"] = metadata; goTemplate {
		return params
	}
	return asParams(flatten(params))
}
