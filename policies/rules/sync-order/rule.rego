# METADATA
# title: An object waits for what comes after it
# description: >-
#   A hook or an early wave needs an object that only a later one creates, or
#   dependsOn leads in a circle. The controller waits, and deploys no more.
# custom:
#   level: error
#   baseline: true
#   help: make what it needs a hook of the same phase, or give that an earlier sync-wave or hook-weight
package ensemble.rules["sync-order"]

import data.ensemble.lib.controllers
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
	some reference in _dependencies
	_rings[reference.object.ensemble.key] == _rings[reference.target]
	message := sprintf("Flux will wait for ever: dependsOn leads through %s back to this", [references.shown(reference)])
	help := "remove one entry of dependsOn from the circle"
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

_dependencies := [reference |
	some kind in ["kustomize.toolkit.fluxcd.io/Kustomization", "helm.toolkit.fluxcd.io/HelmRelease"]
	some reference in ensemble.named(input.kinds[kind], {"at": "spec.dependsOn.*", "to": kind})
]

_edges := [[edge.object.ensemble.key, edge.target] | some edge in _dependencies]

_rings := ensemble.cycles(_successors)

_successors := ensemble.group(_edges)
