# METADATA
# title: An object waits for what comes after it
# description: >-
#   An object needs one that only a later hook, wave or owner creates, or
#   dependsOn leads in a circle. The controller waits, and deploys no more.
# custom:
#   level: error
#   baseline: true
#   help: make what it needs a hook of the same phase, or give that an earlier sync-wave or hook-weight
package ensemble.rules["sync-order"]

import data.ensemble.lib.controllers
import data.ensemble.lib.deadlocks
import data.ensemble.lib.references
import data.ensemble.lib.targets
import data.ensemble.lib.waves

findings contains {"object": reference.object, "path": reference.path, "message": message, "related": related} if {
	some [reference, maker] in _too_late
	_not_deployed(maker.object)
	message := sprintf("the deployment will hang: this runs in %s, and %s is created only in %s", [
		waves.shown(reference.object),
		references.shown(reference),
		waves.shown(maker.object),
	])
	related := {"object": maker.object, "path": maker.path, "message": "comes later"}
}

findings contains {"object": reference.object, "path": reference.path, "message": message, "help": help} if {
	some reference in deadlocks.circular
	message := sprintf("Flux will wait for ever: dependsOn leads through %s back to this", [references.shown(reference)])
	help := "remove one entry of dependsOn from the circle"
}

# Whoever set up the cluster may have made it by hand, so this is no proof.
findings contains object.union(finding, {"level": "warning", "help": help}) if {
	some stuck in deadlocks.premature
	waiter := concat(" ", [stuck.waiter.kind, stuck.waiter.metadata.name])
	finding := {
		"object": stuck.object, "path": stuck.path,
		"message": sprintf(
			"Flux will apply none of this Kustomization until %s exists, and %s brings that only afterwards",
			[stuck.need, waiter],
		),
		"related": {"object": stuck.waiter, "path": ["metadata", "name"], "message": "comes later"},
	}
	help := sprintf("define that in this Kustomization, or move this object to one that is applied after %s", [waiter])
}

undecided contains {"object": reference.object, "fact": "a baseline"} if {
	not input.run.baseline
	some [reference, maker] in _too_late
	not _not_deployed(maker.object)
}

_too_late := [[reference, makers[0]] |
	waves.in_use
	some reference in targets.required
	reference.row.waits
	turn := waves.turn(reference.object)
	makers := references.find(_made, reference)
	every maker in makers {
		maker.object.ensemble.overlay == reference.object.ensemble.overlay
		waves.turn(maker.object) > turn
	}
	waves.awaited(reference.object)
	not targets.stock(reference)
	not targets.on_cluster(reference)
]

_made := references.filed([thing |
	kinds := {reference.kind | some reference in targets.required; reference.row.waits}
	some thing in references.made(input.kinds, kinds)
])

_not_deployed(maker) if input.added[maker.ensemble.key]

_not_deployed(maker) if controllers.transient(maker)
