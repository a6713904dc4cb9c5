package adopt

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ensemblectl/ensemblectl/internal/config"
)

const (
	preamble = "# Which overlays run on which clusters. The overlays of one cluster are linted together.\n"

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
	text += "clusters:\n"
	var alone string
	for _, cluster := range r.Clusters {
		if cluster.Alone {
			alone += fmt.Sprintf("  %s: {%s, overlays: [%s]}\n",
				scalar(cluster.Name), strings.Join(factPairs(cluster.Cluster), ", "), strings.Join(entries(cluster.Overlays), ", "))
		} else {
			text += block(cluster.Cluster)
		}
	}
	if alone != "" {
		text += aloneComment + alone
	}
	if len(r.Allow.Remote) > 0 {
		text += "remote: " + list(r.Allow.Remote) + " # URL prefixes that builds may fetch\n"
	}
	if r.Allow.Helm {
		text += "helm: true # helmCharts may run the helm program\n"
	}
	return []byte(text + waiverComment)
}

func block(c config.Cluster) string {
	lines := factPairs(c)
	if c.Distro == "minikube" && c.Nodes == 0 {
		lines = append(lines, "# nodes: 2  # if there is more than one")
	}
	if c.Distro == "openstack" && len(c.ComputeZones) == 0 {
		lines = append(lines, "# computeZones: [az1]  # openstack availability zone list --compute")
	}
	if c.Distro == "openstack" || len(c.ComputeZones) > 0 {
		lines = append(lines, "# volumeZones: [nova]  # openstack availability zone list --volume")
	}
	lines = append(lines, "overlays:")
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
		text, more := scalar(overlay.Path), ""
		if overlay.Namespace != "" {
			more += ", namespace: " + scalar(overlay.Namespace)
		}
		if overlay.Output != "" {
			more += ", output: " + scalar(overlay.Output)
		}
		if more != "" {
			text = "{path: " + text + more + "}"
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
