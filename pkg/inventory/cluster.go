package inventory

// Distros lists the values of [Cluster.Distro].
var Distros = []string{"kubernetes", "minikube", "openshift", "openstack"}

// A Cluster holds the facts about one cluster. A zero value is undeclared, and
// takes the distro's default or stays unknown.
type Cluster struct {
	Name                    string
	Distro                  string
	Version                 string // the Kubernetes minor, such as "1.33"
	Nodes                   int
	ComputeZones            []string
	VolumeZones             []string
	IgnoreVolumeAZ          bool
	OwnerReferencesEnforced Switch
	Controller              string   // "argocd", "flux" or empty
	HoldsData               []string // further kinds whose removal deletes data, as "group/Kind"
	References, Makers      []Row    // the user's rows of those two tables
}

// A Row says that a field of one kind of object names another object. docs/references.md describes it.
type Row struct {
	From      []string `json:"from"`
	At        string   `json:"at"`
	To        string   `json:"to"`
	Name      string   `json:"name,omitempty"`
	Namespace string   `json:"namespace,omitempty"`
	In        string   `json:"in,omitempty"`
	Key       string   `json:"key,omitempty"`
	Format    string   `json:"format,omitempty"`
}

// A Switch is a yes or no that may be undeclared.
type Switch int

// The states of a Switch.
const (
	Undeclared Switch = iota
	Yes
	No
)
