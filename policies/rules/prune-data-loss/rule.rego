# METADATA
# title: This change deletes data
# description: >-
#   The controller will prune, recreate or scale down an object, and a volume,
#   a bucket or other objects go with it.
# custom:
#   level: error
#   baseline: true
#   help: keep the object for now; commit and sync its prune protection first, then remove it in a later change
package ensemble.rules["prune-data-loss"]

import data.ensemble.lib.changes
import data.ensemble.lib.claims
import data.ensemble.lib.contents
import data.ensemble.lib.controllers
import data.ensemble.lib.deletion
import data.ensemble.lib.owners
import data.ensemble.lib.pod_shapes
import data.ensemble.lib.pruning
import data.ensemble.lib.pruning_advice
import data.ensemble.lib.scaling
import data.ensemble.lib.successors
import data.ensemble.lib.unbuilt
import data.ensemble.lib.updates
import data.ensemble.lib.values

findings contains object.union_n([{"object": item, "change": true}, advice, removal]) if {
	some item in pruning.deleted
	removal := _removal(item)
	advice := pruning_advice.advice(item)
}

findings contains object.union(finding, _unbuilt_loss(ending)) if {
	some ending in unbuilt.endings
	finding := {"object": ending.object, "path": ending.path, "change": true, "help": _ending_help(ending)}
}

findings contains {"object": edit.after, "path": fault.path, "change": true, "message": message, "help": help} if {
	some [edit, fault] in _recreations
	help := fault.help
	message := sprintf("%s, which deletes %s", [fault.cause, contents.loss("before", edit.before)])
}

findings contains {"object": item, "path": _switches, "level": level, "message": message, "help": help} if {
	some kind in contents.kinds
	some item in input.kinds[kind]
	item.metadata.annotations
	item.ensemble.origin == "overlay"
	_always_replaced(item)
	not item.ensemble.ref in _recreated
	[event, level, help] := _standing(item)
	message := sprintf("%s, which deletes %s", [event, contents.loss("now", item)])
}

findings contains object.union(finding, _scaled(edit)) if {
	some edit in changes.edits
	some departure in scaling.departures(edit)
	not controllers.withheld(edit.after)
	finding := {
		"object": edit.after, "path": ["spec", "replicas"], "change": true,
		"message": sprintf("going from %v members to %v deletes the claims of those that leave, and their data: %s", [
			departure.from, departure.to,
			min(deletion.reasons("before", departure.claims)),
		]),
		"help": sprintf("set %s to %v", [values.dotted(departure.setting.path), departure.setting.keep]),
	}
}

findings contains {"object": edit.after, "path": ["spec"], "change": true, "message": message, "help": help} if {
	some edit in changes.edits
	some claim in scaling.dropped(edit)
	not controllers.withheld(edit.after)
	message := sprintf("the operator deletes the claims of %s, which this change drops or renames, and their data: %s", [
		values.dotted(claim.part),
		min(deletion.reasons("before", [claim])),
	])
	help := "keep that entry until its data has moved elsewhere"
}

undecided contains {"object": edit.after, "fact": fact} if {
	some edit in changes.edits
	some fact in scaling.variables(edit)
}

undecided contains {"object": item, "fact": fact} if {
	some item in pruning.deleted
	some fact in deletion.variables(item)
}

undecided contains {"object": item, "fact": "namespace"} if {
	some item in pruning.deleted
	contents.is_namespace(item)
	not _removal(item)
	_may_be_inside(sprintf("?%s", [item.ensemble.overlay]))
}

# What was made outside Git goes too.
undecided contains {"object": item, "fact": "context"} if {
	some item in pruning.deleted
	values.kind(item) in (contents.kinds - deletion.kinds)
	not _removal(item)
	not item.metadata.name in _listed_namespaces
}

# An operator that runs pods may make claims that its resource does not show.
undecided contains {"object": item, "fact": "holdsData"} if {
	some item in pruning.deleted
	not values.kind(item) in deletion.kinds
	not owners.is_owner(item)
	pod_shapes.paths(item) != []
	claims.embedded(item) == []
}

undecided contains {"object": ending.object, "fact": "the manifests that it deploys"} if {
	some ending in unbuilt.endings
	unbuilt.is_unseen(ending.deployed)
	not _unbuilt_loss(ending)
}

_listed_namespaces := {item.ensemble.namespace | some item in input.context; item.kind == "PersistentVolumeClaim"}

_may_be_inside(namespace) if contents.holders("before", namespace) != set()

_may_be_inside(namespace) if contents.residents[namespace]

# The message and level for an object that is pruned. Undefined if that does no harm.
_removal(item) := {"message": message} if {
	loss := contents.loss("before", item)
	message := sprintf("%s deletes %s", [pruning_advice.cause(item), loss])
} else := {"message": message, "level": level} if {
	contents.is_namespace(item)
	message := sprintf("%s deletes what the overlays still put in it: %s", [
		pruning_advice.cause(item),
		contents.sample(contents.residents[item.metadata.name]),
	])
	level := {true: "warning", false: "error"}[item.ensemble.key in _adopted]
} else := {"message": message, "level": "warning"} if {
	not values.kind(item) in deletion.kinds
	not owners.is_owner(item)
	lasting := [claim | some claim in claims.embedded(item); not "ephemeral" in claim.path]
	message := sprintf("%s deletes its data if its operator deletes the claims that it asks for: %s", [
		pruning_advice.cause(item),
		min(deletion.reasons("before", lasting)),
	])
} else := {"message": message, "level": "warning", "help": help} if {
	successor := successors.of(item)
	message := sprintf(
		"%s starts on new, empty claims, and this object's claims are left behind with their data",
		[contents.label(successor)],
	)
	help := "keep the old name and namespace, or first add the new object's claims, bound to the old volumes by volumeName"
}

_adopted := {item.ensemble.key | some item in pruning.deleted; pruning_advice.adopter(item)}

# The message and level for an owner that deletes objects which no build shows.
_unbuilt_loss(ending) := {"message": message} if {
	[name, loss] := min({[contents.label(item), contents.loss("before", item)] | some item in unbuilt.victims(ending)})
	message := sprintf("%s deletes %s, and so %s", [_ending_cause(ending), name, loss])
} else := {"message": message, "level": "warning"} if {
	unbuilt.is_unseen(ending.deployed)
	_may_lose_data(ending)
	cause := _ending_cause(ending)
	message := sprintf("%s deletes what it deploys, which is unseen, with the data of any claim in it", [cause])
}

_may_lose_data(ending) if ending.reinstall

_may_lose_data(ending) if claims.embedded(ending.deployed) != []

_may_lose_data(ending) if {
	walk(ending.deployed.spec, [path, value])
	value.enabled == true
	path[count(path) - 1] in {"persistence", "persistentVolume"}
	object.get(value, "existingClaim", "") == ""
}

# A chart such as app-template takes a map of volumes, which are claims unless they say otherwise.
_may_lose_data(ending) if {
	walk(ending.deployed.spec, [path, volume])
	path[count(path) - 2] == "persistence"
	is_string(volume.size)
	object.get(volume, "type", "pvc") in {"pvc", "persistentVolumeClaim"}
	object.get(volume, "existingClaim", "") == ""
	not volume.enabled == false
	not volume.retain == true
}

_ending_cause(ending) := sprintf("%s, so Flux uninstalls the release first, which", [change]) if {
	change := pruning_advice.reinstall(ending.reinstall)
} else := sprintf("leaving the namespace %v prunes what is there, which", [ending.namespace]) if {
	ending.namespace
} else := sprintf("deleting this %s", [ending.object.kind])

_ending_help(ending) := pruning_advice.undo(ending.reinstall) if {
	ending.reinstall
} else := "keep the namespace, or set prune: false with it" if {
	ending.namespace
} else := sprintf("keep it for now and %s; once that is synced, remove it", [pruning_advice.disarm(ending.object)])

_recreations := [[edit, _recreation(edit)] | some edit in changes.edits; values.kind(edit.after) in contents.kinds]

_recreated := {edit.after.ensemble.ref | some [edit, _] in _recreations}

_recreation(edit) := _by_switch(cause, "remove the hook annotation") if {
	controllers.ignored(edit.after)
	not controllers.protected(edit.before)
	not controllers.ignored(edit.before)
	cause := "Argo CD leaves out a hook of this type and prunes the live object"
} else := _by_switch("the controller will delete and recreate this object", help) if {
	"replace" in controllers.edit_modes(edit)
	not _always_replaced(edit.before)
	help := "remove the switch that this change adds; prune protection does not stop it"
} else := _by_switch(cause, _by_hand) if {
	"replace" in controllers.edit_modes(edit)
	not _always_replaced(edit.after)
	cause := "Argo CD still reads Force and Replace from the live object, and will recreate it"
} else := {"path": path, "cause": "the controller will delete and recreate this object", "help": help} if {
	controllers.forced(edit)
	path := min({refusal.path | some refusal in updates.refusals(edit); not refusal.admission})
	help := "revert this field; prune protection does not stop a forced update"
}

_by_switch(cause, help) := {"path": _switches, "cause": cause, "help": help}

_switches := ["metadata", "annotations"]

_by_hand := "pause syncing, take them off the live object with kubectl annotate, and waive the change that drops them"

_always_replaced(item) if "replace" in controllers.modes(item)

_standing(item) := ["Helm deletes and recreates this hook at every upgrade", "error", help] if {
	owners.controller(item) == "helm"
	help := "take the upgrade events out of its helm.sh/hook annotation"
} else := ["Argo CD deletes and recreates this object at every sync", _certainty(item), help] if {
	help := sprintf(
		"remove its hook annotation, or Force=true,Replace=true; if it is deployed with those two, %s",
		[_by_hand],
	)
}

# Flux applies a Helm hook as it does any object.
_certainty(item) := "error" if {
	controllers.for_argo(item)
} else := "warning"

# An autoscaler may have taken over a count that Git no longer states.
_scaled(edit) := {"level": "warning"} if {
	edit.before.spec.replicas
	not edit.after.spec.replicas
} else := {}
