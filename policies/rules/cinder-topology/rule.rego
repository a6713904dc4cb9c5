# METADATA
# title: No node can use this class's Cinder volumes
# description: >-
#   Cinder has the zone, but the volume is tied to zones that hold no node,
#   so its pod is never scheduled.
# custom:
#   level: error
#   needs: [storage.k8s.io/StorageClass]
#   help: allow a zone that has nodes in allowedTopologies, or remove that field and set parameters.availability
package ensemble.rules["cinder-topology"]

import data.ensemble.lib.cinder
import data.ensemble.lib.values

findings contains object.union_n([{"object": class.object}, _fault(class), advice]) if {
	some class in cinder.classes
	not _refused(class)
	advice := {"help": help | help := cinder.remedy(class)}
}

undecided contains {"object": class.object, "fact": fact} if {
	some class in cinder.classes
	some fact in cinder.variables(class)
}

undecided contains {"object": class.object, "fact": "computeZones"} if {
	not cinder.compute_zones
	some class in cinder.classes
	_can_strand(class)
}

undecided contains {"object": class.object, "fact": "Cinder's default zone"} if {
	not _every_zone_has_nodes
	some class in cinder.classes
	_in_default_zone(class)
	not _fault(class)
}

_every_zone_has_nodes if cinder.volume_zones - cinder.compute_zones == set()

_in_default_zone(class) if {
	class.unread
	class.availability == ""
	not input.cluster.ignoreVolumeAZ
}

# A zone that Cinder refuses is the earlier failure, and cinder-availability's to report.
_refused(class) if cinder.refused(class) != set()

_can_strand(class) if class.allowed != set()

_can_strand(class) if {
	class.availability != ""
	not input.cluster.ignoreVolumeAZ
}

_fault(class) := _allows_no_node(class, "no pod is scheduled and no volume made") if {
	class.waits
	cinder.excludes_nodes(class)
} else := {"path": ["allowedTopologies"], "message": message, "help": help} if {
	class.waits
	class.unread
	message := "claims will stay Pending: the provisioner matches the chosen node by the driver's zone key alone"
	help := "name the zones under the key topology.cinder.csi.openstack.org/zone"
} else := {"path": ["allowedTopologies"], "message": message} if {
	_in_default_zone(class)
	cinder.volume_zones & cinder.compute_zones == set()
	message := "claims will bind, but their pods stay Pending: the driver ignores this key, and no Cinder zone has a node"
} else := _allows_no_node(class, "claims will bind, but their pods stay Pending") if {
	input.cluster.ignoreVolumeAZ
	cinder.excludes_nodes(class)
} else := object.union(_stranded_advice(class), {"message": message}) if {
	not input.cluster.ignoreVolumeAZ
	zones := cinder.candidates(class) - cinder.compute_zones
	zones != set()
	message := sprintf(
		"claims will bind, but their pods stay Pending: a volume in zone %s needs a node there, and the nodes are in %s",
		[values.listed(zones), values.listed(cinder.compute_zones)],
	)
}

_allows_no_node(class, consequence) := {
	"path": ["allowedTopologies"],
	"message": sprintf(
		"%s: the class allows only zone %s, and the nodes are in %s",
		[consequence, values.listed(class.allowed), values.listed(cinder.compute_zones)],
	),
}

_stranded_advice(class) := {
	"path": ["parameters", "availability"],
	"help": "name a zone that has nodes, or run the driver with ignore-volume-az and declare ignoreVolumeAZ: true",
} if {
	class.availability != ""
} else := {
	"path": ["allowedTopologies"],
	"help": "list only zones that have nodes, or remove allowedTopologies and set parameters.availability",
}
