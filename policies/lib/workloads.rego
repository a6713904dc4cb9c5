# METADATA
# description: The pods that the overlays make, whichever kind of object describes them.
package ensemble.lib.workloads

import data.ensemble.lib.operators
import data.ensemble.lib.pod_shapes

# METADATA
# description: The path from each kind of workload to its pod template.
templates := {
	"/Pod": [],
	"/ReplicationController": ["spec", "template"],
	"apps/DaemonSet": ["spec", "template"],
	"apps/Deployment": ["spec", "template"],
	"apps/ReplicaSet": ["spec", "template"],
	"apps/StatefulSet": ["spec", "template"],
	"batch/CronJob": ["spec", "jobTemplate", "spec", "template"],
	"batch/Job": ["spec", "template"],
	"/DeploymentConfig": ["spec", "template"],
	"apps.openshift.io/DeploymentConfig": ["spec", "template"],
	"argoproj.io/Rollout": ["spec", "template"],
}

# METADATA
# description: |
#   Every pod set of the overlays, as {object, path, spec, metadata, containers, account}.
#   path leads to the pod spec, and account is {namespace, name}. containers lists the init containers and
#   then the others, each as {name, init, path, spec}. An operator's pod set has further keys: see operators.units.
all := array.concat(plain, operators.all)

# METADATA
# description: The items of `all` that no operator makes.
plain := [pod(workload, path) |
	some kind, path in templates
	some workload in input.kinds[kind]
	workload.ensemble.origin == "overlay"
]

# METADATA
# description: The pod sets that `embedded_in` finds in the overlays, where `all` does not know the kind.
embedded := [pod_set |
	some kind, resources in input.kinds
	pod_shapes.searched(resources[0].ensemble.group)
	not kind in _known_kinds
	some resource in resources
	resource.ensemble.origin == "overlay"
	some pod_set in embedded_in(resource)
]

# METADATA
# description: |
#   The pod sets that a custom resource of any origin holds, known by their shape. Each has the keys of an item
#   of `all`, and embedded: true. Its operator may add containers and volumes, and pick an account if none is named.
embedded_in(resource) := [_embedded(resource, path) | some path in pod_shapes.paths(resource)]

# METADATA
# description: The pod set whose template lies at a path in a workload. Undefined if there is none.
pod(workload, template_path) := _pod_set(workload, array.concat(template_path, ["spec"]), metadata) if {
	metadata := object.get(workload, array.concat(template_path, ["metadata"]), {})
}

# METADATA
# description: The paths in a pod set's object that set a field of its pod spec, the one that wins first.
written(pod_set, field) := [path |
	some source in object.get(pod_set, ["sources", field[0]], [array.concat(pod_set.path, [field[0]])])
	path := array.concat(source, array.slice(field, 1, count(field)))
	object.get(pod_set.object, path, null) != null
]

# METADATA
# description: The path in a pod set's object at which a field of its pod spec is set, or could be.
locate(pod_set, field) := array.concat(pod_set.path, field) if {
	not pod_set.sources[field[0]]
} else := path if {
	path := written(pod_set, field)[0]
} else := array.concat(array.reverse(pod_set.sources[field[0]])[0], array.slice(field, 1, count(field)))

# METADATA
# description: The path in a pod set's object to one of its pods' annotations.
annotation_path(pod_set, key) := array.concat(split(source, "."), [key]) if {
	source := replace(pod_set.row.annotations[0], "*", pod_set.roleGroup)
} else := array.concat(array.slice(pod_set.path, 0, count(pod_set.path) - 1), ["metadata", "annotations", key])

_known_kinds := object.keys(templates) | {row.kind | some row in data.ensemble.tables.operators}

_pod_set(workload, path, metadata) := result if {
	spec := object.get(workload, path, null)
	is_object(spec)
	result := {
		"object": workload, "path": path, "spec": spec, "metadata": metadata,
		"account": {"namespace": workload.ensemble.namespace, "name": _account(spec)},
		"containers": [{
			"name": object.get(container, "name", ""), "init": field == "initContainers",
			"path": array.concat(path, [field, i]), "spec": container,
		} |
			some field in ["initContainers", "containers"]
			some i, container in spec[field]
			is_object(container)
		],
	}
}

_embedded(resource, path) := object.union(found, {"embedded": true, "containers": containers}) if {
	found := _pod_set(resource, path, _template_metadata(resource, path))

	# If the template lists no container, the operator writes one, which inherits the pod's settings.
	own := [{"name": "", "init": false, "path": path, "spec": {}} | not found.spec.containers[0]]
	containers := array.concat(found.containers, own)
}

_template_metadata(resource, path) := object.get(resource, array.concat(parent, ["metadata"]), {}) if {
	parent := array.slice(path, 0, count(path) - 1)
	parent != []
	path[count(parent)] == "spec"
} else := {}

_account(spec) := name if {
	name := spec.serviceAccountName
	is_string(name)
	name != ""
} else := name if {
	name := spec.serviceAccount # deprecated, but still honoured
	is_string(name)
	name != ""
} else := "default"
