# METADATA
# description: |
#   The cluster's StorageClasses. Functions take the moment to look at: "now", or "before" this change.
package ensemble.lib.classes

import data.ensemble.lib.changes
import data.ensemble.lib.controllers

# METADATA
# scope: document
# description: Whether every class of the cluster is known, so that one not listed does not exist.
default complete := false

complete if input.cluster.distro == "minikube"

complete if _listed

default _listed := false

_listed if input.snapshot.listed["storage.k8s.io/StorageClass"]

_listed if {
	some item in input.context
	item.kind == "StorageClass"
	item.ensemble.group == "storage.k8s.io"
}

# METADATA
# scope: document
# description: The known classes by name. An overlay's class replaces the cluster's.
known("now") := _now

known("before") := _before

_now := object.remove(_by_name(object.get(input.kinds, "storage.k8s.io/StorageClass", []), input.index), removed)

# METADATA
# description: The names of the classes that this change has pruned. They are gone, even if the context lists them.
removed := {item.metadata.name |
	some item in changes.removals
	[item.ensemble.group, item.kind] == ["storage.k8s.io", "StorageClass"]
	not input.index[item.ensemble.key].ensemble.origin == "overlay"
	not controllers.protected(item)
}

_before := _by_name(
	object.get(input, ["previousKinds", "storage.k8s.io/StorageClass"], []),
	object.get(input, "previousIndex", {}),
)

# Each name is visited once: OPA hashes a whole map again when a key repeats.
_by_name(items, index) := object.union(
	{name: class | some name, class in _stock; not name in {item.metadata.name | some item in items}},
	{index[key].metadata.name: index[key] | some key in {item.ensemble.key | some item in items}},
)

default _stock := {}

_stock := {"standard": {
	"metadata": {"name": "standard", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
	"provisioner": "k8s.io/minikube-hostpath",
	"ensemble": {"origin": "context"},
}} if {
	input.cluster.distro == "minikube"
	not _listed
}

# METADATA
# description: The annotations that can mark a class as the default, with this class's values.
marks(class) := {key: class.metadata.annotations[key] |
	some key in ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"]
}

# METADATA
# description: The names of the classes that are marked default.
defaults(moment) := {name | some name, class in known(moment); "true" in marks(class)}

# METADATA
# description: |
#   The names that a claim with no class may be given: the newest default, or those that tie for it.
newest_defaults(moment) := {name | some name, age in ages; age == newest} if {
	ages := {name: _created(known(moment)[name]) | some name in defaults(moment)}
	newest := max({age | some age in ages} | {""})
}

# An overlay's class comes after those that the cluster had, and "later" sorts after any timestamp.
_created(class) := "later" if {
	class.ensemble.origin != "context"
} else := object.get(class.metadata, "creationTimestamp", "")
