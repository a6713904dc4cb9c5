package adopt

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/config"
)

const (
	preamble = "# What runs on which cluster. All that one cluster has is linted together.\n"

	aloneComment = "  # The layout does not show where these run, so each is linted as a cluster of its own.\n" +
		"  # Join those that run together, and delete those that you do not deploy.\n"

	waiverComment = `
# To accept a finding, say why:
# waivers:
#   - {rule: fixed-uid, object: StatefulSet/db, reason: The image needs its own UID.}
`
)

// configText gives the content of ensemble.yaml.
func (r *Result) configText() []byte {
	text := preamble
	if r.Branch != "" {
		text += "branch: " + scalar(r.Branch) + " # the branch that is deployed; a cluster may name its own\n"
	} else {
		text += "# branch: main  # the branch that is deployed\n"
	}
	if r.Output != config.Default().Output {
		text += "output: " + r.Output + "\n"
	}
	if len(r.Repository) > 0 {
		text += "repository: " + list(r.Repository) + " # the URLs by which controllers know this repository\n"
	}
	text += "clusters:\n"
	var alone string
	for _, cluster := range r.Clusters {
		if cluster.Alone {
			alone += fmt.Sprintf("  %s: {%s, overlays: [%s]}\n",
				scalar(cluster.Name), strings.Join(factPairs(cluster.Cluster), ", "), strings.Join(entries(cluster.Overlays), ", "))
		} else {
			text += block(cluster, r.Branch)
		}
	}
	if alone != "" {
		text += aloneComment + alone
	}
	return []byte(text + r.permissions() + waiverComment)
}

// permissions gives what the user allowed, and as comments what more is needed.
func (r *Result) permissions() (text string) {
	if len(r.Allow.Remote)+len(r.Lacking.Remote) > 0 {
		text += "remote: # URL prefixes that builds may fetch\n"
	}
	for _, prefix := range r.Allow.Remote {
		text += "  - " + scalar(prefix) + "\n"
	}
	for _, prefix := range r.Lacking.Remote {
		text += "  # - " + scalar(prefix) + "\n"
	}
	if len(r.Allow.Mirrors) > 0 {
		text += "mirrors:\n"
	}
	for _, prefix := range slices.Sorted(maps.Keys(r.Allow.Mirrors)) {
		text += "  " + scalar(prefix) + ": " + scalar(r.Allow.Mirrors[prefix]) + "\n"
	}
	const helm = "helm: true # helmCharts may run the helm program\n"
	if r.Allow.Helm {
		text += helm
	} else if r.Lacking.Helm {
		text += "# " + helm
	}
	return text
}

// mostHinted is how many entries a commented `overlays` may have and still be read.
const mostHinted = 6

func block(c Cluster, usualBranch string) string {
	lines := factPairs(c.Cluster)
	if c.Branch != "" && c.Branch != usualBranch {
		lines = append(lines, "branch: "+scalar(c.Branch))
	}
	if c.Distro == "minikube" && c.Nodes == 0 {
		lines = append(lines, "# nodes: 2  # if there is more than one")
	}
	if c.Distro == "openstack" && len(c.ComputeZones) == 0 {
		lines = append(lines, "# computeZones: [az1]  # openstack availability zone list --compute")
	}
	if c.Distro == "openstack" || len(c.ComputeZones) > 0 {
		lines = append(lines, "# volumeZones: [nova]  # openstack availability zone list --volume")
	}
	if len(c.Destinations) > 0 {
		lines = append(lines, "destinations: "+list(c.Destinations))
	}
	if len(c.Bootstrap) > 0 {
		paths := make([]string, len(c.Bootstrap))
		for i, entry := range c.Bootstrap {
			paths[i] = entry.Path
		}
		lines = append(lines, "bootstrap: "+list(paths))
	}
	if len(c.Overlays) > 0 {
		lines = append(lines, "overlays:")
	} else if n := len(c.Renderable); n > 0 && n <= mostHinted {
		lines = append(lines, "# overlays: "+list(c.Renderable)+"  # to write these to the rendered tree")
	}
	for _, entry := range entries(c.Overlays) {
		lines = append(lines, "  - "+entry)
	}
	return "  " + scalar(c.Name) + ":\n    " + strings.Join(lines, "\n    ") + "\n"
}

// factPairs gives a cluster's keys other than its overlays.
func factPairs(c config.Cluster) []string {
	pairs := []string{"distro: " + c.Distro}
	if c.Controller != "" {
		pairs = append(pairs, "controller: "+c.Controller)
	}
	if c.Nodes > 0 {
		pairs = append(pairs, fmt.Sprint("nodes: ", c.Nodes))
	}
	if len(c.ComputeZones) > 0 {
		pairs = append(pairs, "computeZones: "+list(c.ComputeZones))
	}
	if len(c.Context) > 0 {
		pairs = append(pairs, "context: ["+ContextFile+"]")
	}
	return pairs
}

func entries(overlays []config.Overlay) (texts []string) {
	for _, overlay := range overlays {
		text := scalar(overlay.Path)
		if overlay.Output != "" {
			text = "{path: " + text + ", output: " + scalar(overlay.Output) + "}"
		}
		texts = append(texts, text)
	}
	return texts
}

func list(items []string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = scalar(item)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

var (
	plainScalar = regexp.MustCompile(`^[A-Za-z][\w./*-]*$`)
	yamlWords   = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
)

// scalar spells a user's text so that every YAML parser reads it as that text.
// Go's escapes are a subset of YAML's.
func scalar(text string) string {
	if plainScalar.MatchString(text) && !slices.Contains(yamlWords, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(text)
}
