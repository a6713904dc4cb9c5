# METADATA
# title: A ZooKeeper ensemble cannot grow again after a scale-down
# description: >-
#   The claims of removed members keep their old membership. A member that returns
#   to such a claim does not register, exits, and holds back those after it.
# custom:
#   level: error
#   baseline: true
#   help: set the ensemble's reclaimPolicy to Delete, and protect the resource from pruning, which then deletes data
package ensemble.rules["reclaim-stale-member"]

import data.ensemble.lib.changes
import data.ensemble.lib.ensembles
import data.ensemble.lib.operators
import data.ensemble.lib.values

findings contains object.union({"object": unit.object, "path": unit.fields.reclaim.path}, _verdict(unit)) if {
	some unit in _retaining
	not values.hides(unit.object, unit.fields.reclaim.value)
}

undecided contains {"object": unit.object, "fact": fact} if {
	some unit in _retaining
	some field in ["reclaim", "replicas"]
	some fact in values.variables_of(unit.object, [unit.fields[field].value])
}

# An operator with no reclaim setting writes the server list itself, and has no such fault.
_retaining := [unit |
	some unit in operators.all
	unit.zookeeper
	not unit.ephemeral
	unit.fields.reclaim.value != "Delete"
]

_verdict(unit) := {"change": true, "message": message} if {
	some deployed in operators.units(changes.deployed[unit.object.ensemble.ref])
	deployed.operator == unit.operator
	not deployed.ephemeral
	[old, new] := [ensembles.members(deployed), ensembles.members(unit)]
	is_number(old)
	is_number(new)
	new < old
	message := sprintf(
		"the next scale-up will crash-loop: going from %v members to %v retains claims with a stale membership",
		[old, new],
	)
} else := {
	"level": "warning",
	"message": "after a scale-down this ensemble cannot grow again: retained claims keep a stale membership",
}
