# METADATA
# description: Where a custom resource asks for a volume, judged by shape alone.
package ensemble.lib.claim_shapes

import data.ensemble.lib.pod_shapes

# METADATA
# description: |
#   The requests in a custom resource, each as {path, class, whole}. path leads to the class, which is null if
#   none is named. whole says that it is a claim's own spec, and no operator's shorthand for one.
requests(resource) := [{"path": array.concat(["spec"], at), "class": class, "whole": _is_claim_spec(node)} |
	pod_shapes.searched(resource.ensemble.group)

	# Few resources hold one, and a search of the text is far quicker than a walk.
	regex.match(`"(storage|storageClass|storageClassName|size)":`, json.marshal(resource.spec))
	walk(resource.spec, [path, node])
	is_object(node)
	_asks(path, node)
	pod_shapes.own(resource, path)
	field := min({key | some key in _class_keys; is_string(node[key])} | {"storageClassName"})
	at := array.concat(path, [field])
	class := object.get(node, field, null)
]

_class_keys := ["storageClass", "storageClassName"]

default _is_claim_spec(_) := false

_is_claim_spec(node) if node.resources.requests.storage

_asks(_, node) if _is_claim_spec(node)

_asks(path, node) if {
	not node.enabled == false
	_about_storage(path, node)
	some key in ["capacity", "size", "storage", "storageSize", "volumeSize"]
	is_string(node[key])
}

_about_storage(_, node) if {
	some key in _class_keys
	is_string(node[key])
}

_about_storage(path, node) if {
	path[count(path) - 1] in {"persistence", "storage"}
	regex.match(`^[\d.]+[KMGTP]i?$`, sprintf("%v", [node.size]))
}
