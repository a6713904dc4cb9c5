# METADATA
# title: A deletion would now take the data with it
# description: >-
#   Deleting the StatefulSet or the operator's resource would delete its claims and their volumes,
#   or this change turns a retaining policy into a deleting one.
# custom:
#   level: error
#   baseline: true
#   help: set the policy to retain, or keep the claims on a class with reclaimPolicy Retain
package ensemble.rules["reclaim-data-loss"]

import data.ensemble.lib.changes
import data.ensemble.lib.deletion
import data.ensemble.lib.storage
import data.ensemble.lib.values

findings contains object.union(finding, _verdict(item, policy, stores, loss)) if {
	some item in _settable
	some policy in {deletion.policy(store) | some store in _stores(item)}
	policy.effect == "Delete"
	stores := [store | some store in _stores(item); deletion.policy(store) == policy]
	loss := _loss(stores)
	finding := {
		"object": item, "path": policy.path,
		"help": sprintf("set %s to %v, or waive this if the data may go", [values.dotted(policy.path), policy.keep]),
	}
}

findings contains finding if {
	some edit in changes.edits
	values.kind(edit.after) == "/PersistentVolume"
	deletion.volume_policy(edit.before) == "Retain"
	policy := deletion.volume_policy(edit.after)
	policy in {"Delete", "Recycle"}
	finding := {
		"object": edit.after, "path": ["spec", "persistentVolumeReclaimPolicy"], "change": true,
		"message": sprintf("from now on, deleting the claim destroys this volume's data: Retain becomes %s", [policy]),
		"help": "keep persistentVolumeReclaimPolicy at Retain, or waive this change if the data may go",
	}
}

undecided contains {"object": item, "fact": fact} if {
	some item in _settable
	some fact in values.variables_of(item, [deletion.policy(store).effect | some store in _stores(item)])
}

undecided contains {"object": item, "fact": fact} if {
	some item in input.kinds["/PersistentVolume"]
	some fact in deletion.variables(item)
	item.ensemble.origin == "overlay"
}

_settable := [item |
	some kind in storage.kinds
	some item in input.kinds[kind]
	item.ensemble.origin == "overlay"
	not _plainly_retains(item)
]

# This spares most StatefulSets the rest.
_plainly_retains(item) if {
	item.kind == "StatefulSet"
	deletion.when_deleted(item) == "Retain"
}

# Delete on a ZooKeeper ensemble is the remedy for reclaim-stale-member.
_stores(item) := [store | some store in deletion.stores(item); not store.zookeeper]

_loss(stores) := held if {
	held := stores[0].held
} else := sprintf("its claims and their data: %s", [min(deletion.reasons("now", stores))])

# Where deleting is the operator's default, only a turn towards it is worth a word.
_verdict(item, policy, stores, loss) := {
	"change": true,
	"message": sprintf("from now on, deleting this %s deletes %s", [item.kind, loss]),
} if {
	some old in _stores(changes.deployed[item.ensemble.ref])
	old.name in {store.name | some store in stores}
	deletion.policy(old).effect == "Retain"
} else := {"level": "warning", "message": sprintf("deleting this %s would delete %s", [item.kind, loss])} if {
	policy.chosen
}
