# METADATA
# description: What this change deletes of the objects that an owner deploys and no build shows.
package ensemble.lib.unbuilt

import data.ensemble.lib.changes
import data.ensemble.lib.owners
import data.ensemble.lib.pruning
import data.ensemble.lib.releases

# METADATA
# description: |
#   Each owner that deletes what it deploys, as {object, deployed, path}: object is the version to report on.
#   It has reinstall or namespace, the one that it leaves, unless it is itself deleted.
endings := [ending | some list in [_deleted, _reinstalled, _retargeted]; some ending in list]

_deleted := [{"object": item, "deployed": item, "path": []} |
	some item in pruning.deleted
	owners.is_owner(item)
	item.kind != "ApplicationSet"
	pruning.has_finalizer(item)
]

# A chart's name may change in its source, with no edit to the release.
_reinstalled := [{"object": after, "deployed": before, "path": reinstall.path, "reinstall": reinstall} |
	some before in input.previousKinds["helm.toolkit.fluxcd.io/HelmRelease"]
	before.ensemble.origin == "previous"
	after := input.index[before.ensemble.key]
	after.ensemble.origin == "overlay"
	reinstall := releases.reinstall(before, after)
]

_retargeted := [{"object": edit.after, "deployed": edit.before, "path": ["spec", "targetNamespace"], "namespace": old} |
	some edit in changes.edits
	edit.after.kind == "Kustomization"
	owners.is_owner(edit.after)
	old := edit.before.spec.targetNamespace
	edit.after.spec.targetNamespace != old
	edit.after.spec.prune == true
]

# METADATA
# description: Whether some of what an owner of the baseline deploys was not built.
is_unseen(owner) if not owner.ensemble.key in _seen

_seen := {key | some unit in input.previousUnits; some key in unit.seen}

# METADATA
# description: The objects in context that an ending deletes, through any owners that are in context too.
victims(ending) := direct | indirect if {
	direct := {item | some item in _marked_by(ending.deployed); _takes(ending, item)}
	indirect := {item |
		some key in graph.reachable(_cascades, {owner.ensemble.key | some owner in direct})
		some below in _cascades[key]
		item := input.previousIndex[below]
	}
}

_takes(ending, item) := releases.uninstallable(item) if {
	ending.reinstall
} else := pruning.drops(ending.object, item) if {
	item.ensemble.namespace == ending.namespace
} else := pruning.cascades(ending.deployed, item) if {
	ending.path == []
}

_cascades := {owner.ensemble.key: below |
	some kind, _ in owners.controllers
	some owner in input.previousKinds[kind]
	owner.ensemble.origin == "context"
	input.previousIndex[owner.ensemble.key].ensemble.ref == owner.ensemble.ref
	below := {item.ensemble.key | some item in _marked_by(owner); pruning.cascades(owner, item)}
}

_marked_by(owner) := [item | some handle in owners.handles(owner); some item in _by_mark[handle]]

_by_mark := {mark: items |
	some mark in {entry.mark | some entry in _marked}
	items := [other.item | some other in _marked; other.mark == mark]
}

# What the baseline defines is judged from there.
_marked := [{"mark": owners.mark(item), "item": item} |
	some item in input.context
	input.previousIndex[item.ensemble.key].ensemble.origin == "context"
]
