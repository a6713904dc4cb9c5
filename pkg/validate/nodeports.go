package validate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ensemblectl/ensemblectl/pkg/check"
	"github.com/ensemblectl/ensemblectl/pkg/inventory"
	"github.com/ensemblectl/ensemblectl/pkg/manifest"
)

// checkNodePorts finds the Services that ask for another's node port, which the server gives out once, whatever
// the protocol. That is a warning, since files that are linted together may be alternatives.
func checkNodePorts(cluster *inventory.Inventory, owners owners) (result check.Result) {
	holders := map[int]*inventory.Entry{}
	defined := make(map[string]bool, len(cluster.Objects))
	for _, entry := range cluster.Objects {
		defined[entry.Key] = true
	}
	others := slices.DeleteFunc(slices.Clone(cluster.Context), func(entry *inventory.Entry) bool { return defined[entry.Key] })
	for _, entry := range slices.Concat(others, cluster.Objects) {
		if entry.Group != "" || entry.Kind != "Service" || !bytes.Contains(entry.JSON, []byte("nodePort")) || owners.mannerOf(entry).withheld {
			continue
		}
		var service struct {
			Spec struct{ Ports []struct{ NodePort int } }
		}
		_ = json.Unmarshal(entry.JSON, &service) // a mistyped port stays 0, which asks for any
		for i, port := range service.Spec.Ports {
			switch holder := holders[port.NodePort]; {
			case holder == nil:
				holders[port.NodePort] = entry
			case port.NodePort != 0 && !mayBeOne(holder, entry) && entry.Origin == inventory.FromUnit:
				finding := invalidObject.Finding(entry)
				finding.Level, finding.Help = check.Warning, "choose another nodePort, or leave it to the server"
				finding.Path = append(keys("spec", "ports"), manifest.Index(i), manifest.Key("nodePort"))
				finding.Message = fmt.Sprintf("the API server will refuse the later of two Services: %s has node port %d too", holder.ID, port.NodePort)
				result.Findings = append(result.Findings, finding)
			}
		}
	}
	return result
}

// mayBeOne reports whether two entries are one object, or may be because a namespace is not known.
func mayBeOne(a, b *inventory.Entry) bool {
	return a.Name == b.Name && (a.LandsIn == b.LandsIn || strings.ContainsAny(a.LandsIn+b.LandsIn, "?$"))
}
