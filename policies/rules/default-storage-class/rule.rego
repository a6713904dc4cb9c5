# METADATA
# title: The cluster has more than one default StorageClass
# description: A claim that names no class gets whichever default was created last.
# custom:
#   level: warning
#   needs: [storage.k8s.io/StorageClass]
#   help: remove this mark, or restate the other class in an overlay with its mark set to "false"
package ensemble.rules["default-storage-class"]

import data.ensemble.lib.classes
import data.ensemble.lib.values

findings contains object.union({"object": class, "path": path, "message": message}, _advice) if {
	count(_defaults) > 1
	some class in _ours
	mark := max({key | some key, "true" in classes.marks(class)})
	path := ["metadata", "annotations", mark]
	others := [name | some name in array.slice(_defaults, 0, 4); name != class.metadata.name]
	message := sprintf(
		"a claim that names no class gets whichever default was created last: this class, or %s",
		[values.sampled(others, count(_defaults) - 1, 3)],
	)
}

undecided contains {"object": class, "fact": "context"} if {
	not classes.complete
	some class in _ours
	_defaults == [class.metadata.name]
}

undecided contains {"object": class, "fact": fact} if {
	some class in _ours
	some fact in values.variables_of(class, classes.marks(class))
}

default _advice := {}

_advice := {"help": "remove this mark and name the class in each claim; minikube start marks its own class again"} if {
	input.cluster.distro == "minikube"
	"standard" in _defaults
} else := {"help": "keep the mark on one class only"} if {
	count(_defaults) == count({class.metadata.name | some class in _ours; "true" in classes.marks(class)})
}

# Of several definitions of one class, any may be the one that is applied.
_defaults := sort(classes.defaults("now") | {class.metadata.name | some class in _ours; "true" in classes.marks(class)})

_ours := [class | some class in input.kinds["storage.k8s.io/StorageClass"]; class.ensemble.origin == "overlay"]
