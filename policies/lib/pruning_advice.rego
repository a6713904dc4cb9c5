# METADATA
# description: In words, why a controller deletes an object and which switch would keep it.
package ensemble.lib.pruning_advice

import data.ensemble.lib.changes
import data.ensemble.lib.controllers
import data.ensemble.lib.owners
import data.ensemble.lib.pruning

# METADATA
# description: The unit that defines a deleted object now. Undefined if none does.
adopter(item) := other.ensemble.overlay if {
	other := input.index[item.ensemble.key]
	other.ensemble.origin == "overlay"
}

# METADATA
# description: The start of a sentence about a deleted object, which goes on with "deletes".
cause(item) := sprintf("%s, so Flux uninstalls %s first, which", [change, owners.label(owners.of(item))]) if {
	change := reinstall(pruning.ending(item).reinstall)
} else := sprintf("%s, and its finalizer may delete this object before %s adopts it, which", [start, name]) if {
	link := pruning.ending(item).link
	not link.after
	[start, name] := [_departure(link), _adopter_name(item)]
} else := sprintf("%s, and its finalizer then deletes this object, which", [start]) if {
	start := _departure(pruning.ending(item).link)
} else := sprintf("%s may prune this object before %s adopts it, which", [_pruner(item), name]) if {
	name := _adopter_name(item)
} else := sprintf("%s no longer deploys this object, and pruning it", [owners.label(owner)]) if {
	owner := owners.of(item)
} else := "this object left the output, and pruning it"

_departure(link) := sprintf("%s moves, so what deployed it until now may prune it", [owners.label(link.object)]) if {
	link.after
} else := sprintf("%s is removed", [owners.label(link.object)])

_pruner(item) := name if {
	name := owners.label(owners.of(item))
} else := "its old overlay"

_adopter_name(item) := name if {
	adopter(item)
	name := owners.label(owners.of(input.index[item.ensemble.key]))
} else := adopter(item)

# METADATA
# description: The edit that makes Flux install a release afresh.
reinstall(why) := sprintf("the %s changes from %s to %s", [why.what, why.from, why.to])

# METADATA
# description: The help for a deleted object, and whether to offer a waiver.
advice(item) := {"help": sprintf("%s; or first %s, and sync that", [undo(why), _annotate(item, _keep)])} if {
	why := pruning.ending(item).reinstall
} else := {"help": sprintf("keep %s where it is and annotate it with %s; once that is synced, move it", names)} if {
	link := pruning.ending(item).link
	link.after
	names := [owners.label(link.object), _guard_under(_parent_controller(item, link))]
} else := {"help": sprintf("keep %s for now and %s; once that is synced, remove it", [name, step])} if {
	name := owners.label(pruning.ending(item).link.object)
	step := concat(", or ", array.concat(
		[_annotate(item, _deletion_guards[owners.controller(item)])],
		[way | way := _disarm_own(item)],
	))
} else := {"help": help, "offerWaiver": false} if {
	not owners.link(item)
	overlay := adopter(item)
	changes.renamed(item.ensemble.overlay, overlay)
	help := sprintf(
		"if this is a rename, give %s an output: in ensemble.yaml that keeps the old folder of %s; else %s",
		[overlay, item.ensemble.overlay, _protect(item)],
	)
} else := {"help": _protect(item)}

# METADATA
# description: How to keep an edit from installing a release afresh.
undo(why) := "revert that, or set spec.upgrade.chartNameChangeStrategy to InPlaceUpdate" if {
	why.what == "chart's name"
} else := sprintf("keep the %s at %s", [why.what, why.from])

# METADATA
# description: How to make an owner leave its objects when it is deleted.
disarm(owner) := sprintf(_disarmings[owner.kind], [owners.label(owner)])

_disarmings := {
	"Kustomization": "set deletionPolicy: Orphan on %s",
	"HelmRelease": "set suspend: true on %s",
	"Application": "add Delete=false to the syncOptions of %s",
}

# An object's own Delete option outranks its Application's.
_disarm_own(item) := disarm(owners.of(item)) if owners.of(item).kind != "Application"

_parent_controller(item, link) := name if {
	chain := owners.deployed_chains[item.ensemble.overlay]
	some i, other in chain
	other == link
	parent := chain[i + 1].object
	name := owners.controllers[concat("/", [parent.ensemble.group, parent.kind])]
} else := object.get(input.cluster, "controller", "")

_protect(item) := sprintf("keep it for now and annotate it with %s%s; once that is synced, remove it", [
	_guard_under(concat("", [name | name := owners.controller(item)])),
	_caveat(item),
])

_annotate(item, switch) := sprintf("annotate this object with %s%s", [switch, _caveat(item)])

_caveat(item) := ", in place of the switch that keeps it from being applied" if {
	controllers.withheld(item)
} else := ", through the chart's values or a post-renderer" if {
	owners.controller(item) == "helm"
} else := ""

_guard_under(controller) := object.get(_guards, controller, _either_guard)

_either_guard := sprintf("%s or %s", [_guards.argocd, _guards.flux])

_keep := "helm.sh/resource-policy: keep"

_guards := {
	"argocd": "argocd.argoproj.io/sync-options: Prune=false",
	"flux": "kustomize.toolkit.fluxcd.io/prune: disabled",
	"helm": _keep,
}

_deletion_guards := object.union(_guards, {"argocd": "argocd.argoproj.io/sync-options: Delete=false"})
