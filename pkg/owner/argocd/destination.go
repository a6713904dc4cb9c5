package argocd

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/lazyregexp"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/owner"
)

// What Argo CD calls the cluster that it runs on.
const (
	OwnName   = "in-cluster"
	OwnServer = "https://kubernetes.default.svc"
)

// A Destination names a cluster in one of two ways.
type Destination struct {
	Name      string `json:"name"`
	Server    string `json:"server"`
	Namespace string `json:"namespace"`
}

// IsOwn reports whether the destination is the cluster that holds the Application.
func (d Destination) IsOwn() bool {
	host := strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(d.Server, "/"), ":443"), ".cluster.local")
	return d.Name == OwnName || host == OwnServer
}

// Is reports whether a declared cluster goes by the destination's name or server.
func (d Destination) Is(declared owner.Cluster) bool {
	server := strings.TrimRight(d.Server, "/")
	return server == GuessedServer(declared) || slices.ContainsFunc(declared.Destinations, func(name string) bool {
		return name != "" && (name == d.Name || strings.TrimRight(name, "/") == server)
	})
}

var notInHost = lazyregexp.New(`[^\w.-]+`)

// GuessedServer is the server of a declared cluster whose URL is not known.
func GuessedServer(declared owner.Cluster) string {
	return "https://" + notInHost().ReplaceAllString(declared.Name, "-") + ".invalid"
}

// cluster returns the declared cluster that the destination is.
func (d Destination) cluster(sight owner.Sight) (string, error) {
	field := owner.Field("spec", "destination")
	switch {
	case d.Name != "" && d.Server != "":
		return "", Refused(field, "its destination has both a name and a server; keep one")
	case d.Name == "" && d.Server == "":
		return "", Refused(field, "its destination has neither a name nor a server")
	case isPlaceholder(d.Name + d.Server):
		return "", Unseen("", "its destination is a placeholder, which is filled in only when it is applied")
	}
	if name, ok := d.among(sight); ok {
		return name, nil
	}
	// A cluster's Secret gives its other name.
	if registered, ok := d.registration(sight); ok {
		if name, ok := registered.among(sight); ok {
			return name, nil
		}
	}
	name := cmp.Or(d.Name, d.Server)
	undeclared := Unseen("declare that cluster in ensemble.yaml, with `destinations: ["+quote(name)+"]`", "its destination %s is no declared cluster", name)
	undeclared.Need.Destination = name
	return "", undeclared
}

func (d Destination) among(sight owner.Sight) (cluster string, ok bool) {
	if own := sight.Cluster(); d.IsOwn() || d.Is(own) {
		return own.Name, true
	}
	if i := slices.IndexFunc(sight.Clusters(), d.Is); i >= 0 {
		return sight.Clusters()[i].Name, true
	}
	return "", false
}

func (d Destination) registration(sight owner.Sight) (Destination, bool) {
	for _, registered := range Registered(sight) {
		if d.Name != "" && d.Name == registered.Name || d.Server != "" && strings.TrimRight(d.Server, "/") == registered.Server {
			return registered.Destination, true
		}
	}
	return Destination{}, false
}

// aliases completes the destination, since a project may know a cluster by its
// other name. target is the declared cluster that it is, or nil.
func (d Destination) aliases(sight, target owner.Sight) (all inventory.Aliases) {
	if registered, ok := d.registration(sight); ok && registered.Name != "" && registered.Server != "" {
		return inventory.Aliases{Names: []string{registered.Name}, Servers: []string{registered.Server}}
	}
	if target != nil {
		for _, name := range target.Cluster().Destinations {
			if IsServer(name) {
				all.Servers = append(all.Servers, strings.TrimRight(name, "/"))
			} else {
				all.Names = append(all.Names, name)
			}
		}
		if target.Cluster().Name == sight.Cluster().Name {
			all.Names, all.Servers = append(all.Names, OwnName), append(all.Servers, OwnServer)
		}
	}
	if d.Name != "" {
		all.Names = []string{d.Name}
	} else if target == nil || d.Server != GuessedServer(target.Cluster()) {
		all.Servers = []string{strings.TrimRight(d.Server, "/")}
	}
	return all
}

// IsServer tells a server from a name among a cluster's destinations.
func IsServer(destination string) bool { return strings.Contains(destination, "://") }

func quote(value any) string {
	text, _ := json.Marshal(value) // it was read from JSON
	return string(text)
}
