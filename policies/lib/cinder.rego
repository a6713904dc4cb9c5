# METADATA
# description: Which zone the Cinder driver asks for, and which nodes can then use the volume.
package ensemble.lib.cinder

import data.ensemble.lib.values

_provisioners := {"cinder.csi.openstack.org", "kubernetes.io/cinder"}

_driver_key := "topology.cinder.csi.openstack.org/zone"

_zone_keys := {_driver_key, "topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone"}

# METADATA
# description: |
#   The overlays' Cinder classes, each with its availability ("" if unset), the zones that it
#   allows (empty if any), whether it waits for a pod, and the variables that hide those two.
#   unread says that it names zones only by keys that the driver does not read.
classes := [{
	"object": class,
	"availability": object.get(class, ["parameters", "availability"], ""),
	"allowed": allowed,
	"waits": mode == "WaitForFirstConsumer",
	"hidden": values.variables_of(class, allowed | {mode}),
	"unread": _unread(class),
} |
	some class in input.kinds["storage.k8s.io/StorageClass"]
	class.ensemble.origin == "overlay"
	class.provisioner in _provisioners
	mode := object.get(class, "volumeBindingMode", "Immediate")
	allowed := {zone |
		some term in class.allowedTopologies
		some expression in term.matchLabelExpressions
		expression.key in _zone_keys
		some zone in expression.values
	}
]

# The generic keys are translated for the in-tree provisioner alone.
default _unread(_) := false

_unread(class) if {
	class.provisioner != "kubernetes.io/cinder"
	keys := {expression.key | some term in class.allowedTopologies; some expression in term.matchLabelExpressions}
	keys & _zone_keys != set()
	not _driver_key in keys
}

# METADATA
# description: The zones of the nodes; undefined if undeclared.
compute_zones := {zone | some zone in input.cluster.computeZones} if input.cluster.computeZones

# METADATA
# description: The zones that Cinder has; undefined if undeclared.
volume_zones := {zone | some zone in input.cluster.volumeZones} if input.cluster.volumeZones

# METADATA
# scope: document
# description: The zones that Cinder may be asked for; undefined if that is not known.
candidates(class) := {class.availability} if {
	class.availability != ""
	not values.hides(class.object, class.availability)
}

candidates(class) := _from_topology(class) if {
	class.availability == ""
	class.hidden == set()
}

_from_topology(class) := compute_zones if class.allowed == set()

_from_topology(class) := _narrowed(class) if class.allowed != set()

_narrowed(class) := set() if {
	class.unread
} else := class.allowed if {
	not class.waits
} else := class.allowed & compute_zones

# METADATA
# description: Whether the class allows only zones that have no node.
excludes_nodes(class) if {
	class.hidden == set()
	class.allowed != set()
	class.allowed & compute_zones == set()
}

# METADATA
# description: The zones that Cinder may be asked for and lacks; undefined if that is not known.
refused(class) := set() if {
	candidates(class) == set()
} else := candidates(class) - volume_zones

# METADATA
# description: The variables that keep a class from being judged.
variables(class) := class.hidden | values.variables_of(class.object, [class.availability])

# METADATA
# description: In words, the edit after which a class has volumes that a node can use. Undefined without both lists.
remedy(class) := _remedy(class, compute_zones & volume_zones, volume_zones)

# With a zone that has both nodes and volumes, allowedTopologies is enough, and a deployed class may change that.
_remedy(class, common, _) := help if {
	common != set()
	class.availability in (common | {""})
	help := sprintf("list only %s in allowedTopologies, under the key %s", [values.listed(common), _driver_key])
}

_remedy(class, common, _) := _repointed(class, min(common), "") if {
	common != set()
	not class.availability in (common | {""})
}

_remedy(class, common, zones) := _repointed(class, min(zones), _driver_step) if {
	common == set()
	not class.availability in zones
}

_remedy(class, common, zones) := concat("", ["remove any allowedTopologies", _driver_step]) if {
	common == set()
	class.availability in zones
}

_repointed(class, zone, further) := sprintf(
	"set parameters.availability to %s%s%s; a deployed class needs a new name for new parameters",
	[zone, concat("", [", and remove allowedTopologies" | class.allowed != set()]), further],
)

default _driver_step := ", and run the driver with ignore-volume-az and declare ignoreVolumeAZ: true"

_driver_step := "" if input.cluster.ignoreVolumeAZ
