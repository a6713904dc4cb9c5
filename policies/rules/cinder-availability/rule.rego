# METADATA
# title: Cinder can be asked for a zone that it lacks
# description: >-
#   The driver asks for the class's availability, else for an allowed zone or a node's zone.
#   Cinder refuses a zone that it does not have, and the claim stays Pending.
# custom:
#   level: error
#   needs: [storage.k8s.io/StorageClass]
#   help: set parameters.availability to a Cinder zone; a deployed class needs a new name for that
package ensemble.rules["cinder-availability"]

import data.ensemble.lib.cinder
import data.ensemble.lib.values

findings contains object.union_n([_finding(class, message), _repair(class.object), advice]) if {
	some class in cinder.classes
	zones := cinder.refused(class)
	zones != set()
	message := sprintf(
		"claims will stay Pending: %s %s, and Cinder has only %s",
		[_cause(class), values.listed(zones), values.listed(cinder.volume_zones)],
	)
	advice := {"help": help | help := cinder.remedy(class)}
}

findings contains object.union_n([_finding(class, message), _repair(class.object), advice]) if {
	some class in cinder.classes
	class.availability == ""
	class.hidden == set()
	_unsettled(class)

	message := "claims will stay Pending unless Cinder's zones match the nodes': the class sets no availability"
	advice := {
		"level": _unsettled_level,
		"help": "declare computeZones and volumeZones in ensemble.yaml, or set parameters.availability to a Cinder zone",
	}
}

undecided contains {"object": class.object, "fact": fact} if {
	some class in cinder.classes
	not cinder.candidates(class)
	some fact in cinder.variables(class)
}

undecided contains {"object": class.object, "fact": "volumeZones"} if {
	not cinder.volume_zones
	some class in cinder.classes
	class.availability != ""
}

_finding(class, message) := {"object": class.object, "path": ["parameters", "availability"], "message": message}

_cause(class) := "the class asks for zone" if {
	class.availability != ""
} else := "with no availability, the driver asks for the nodes' zone" if {
	class.allowed == set()
} else := "with no availability, the driver asks for the allowed zone"

# The answer hangs on an undeclared list. It does not if no node is ever
# chosen, or if Cinder has every zone that the class allows.
_unsettled(class) if {
	not cinder.refused(class)
	not _confined(class)
}

_confined(class) if {
	class.allowed != set()
	class.allowed - cinder.volume_zones == set()
}

default _unsettled_level := "warning"

_unsettled_level := "error" if input.cluster.distro == "openstack"

_repair(class) := {"repair": [_set_availability(class, zone)]} if {
	count(cinder.volume_zones) == 1
	some zone in cinder.volume_zones
} else := {}

_set_availability(class, zone) := {"op": "add", "path": ["parameters", "availability"], "value": zone} if {
	is_object(class.parameters)
} else := {"op": "add", "path": ["parameters"], "value": {"availability": zone}}
