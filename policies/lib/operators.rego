# METADATA
# description: |
#   The pods that operators make from their resources, read from operators.data.json.
#   A row describes one pod set. Its paths are dotted, and of several the first that is set wins.
#
#   name, kind                the row's name, and the resource's "group/Kind"
#   path                      the part of the resource that describes these pods
#   each                      a map whose every key is a pod set; * in other paths stands for that key
#   unless                    a field whose presence cancels the row
#   pod, annotations          where each field of the pod spec, and the pod's annotations, come from
#   containerSecurityContext  where that of the operator's own container comes from
#   initSecurityContext       the same for its own init containers
#   addedVolumes              the types of volume that the operator always adds, besides that for its data
#   volumeSources             volumes that are not written as a pod's are: `at` each item of `list`, `unless` a field
#   defaults                  the pod spec that the operator starts from
#   forkFields                fields that only a fork of the operator has, whose defaults may differ
#   account, accountLabel     the default account: %s is the resource's name, or this label's value
#   grants                    the SCCs that the operator grants to that account
#   zookeeper, nonRoot        the replicas are ZooKeeper voters; the image's user is not root
#   ephemeral                 tests, of which the first that holds says whether there is no claim
#   claim, volume             the name of its claims, less the ordinal, and of their volume: %s is the resource's name
#   labels                    the labels of its pods, where a user's budget may select them
#   fields                    further settings, each with its paths and its default
package ensemble.lib.operators

# METADATA
# description: The units of every operator resource in the overlays.
all := [unit |
	some row in data.ensemble.tables.operators
	some resource in input.kinds[row.kind]
	resource.ensemble.origin == "overlay"
	some unit in _units(resource, row)
]

# METADATA
# description: |
#   One unit for each pod set of a resource, whatever its origin; none if it is no operator's.
#   A unit has the keys of an item of workloads.all, and also: operator (the row's name), row, roleGroup,
#   sources (the paths of each pod field), zookeeper, nonRoot, ephemeral, and fields, where each of the
#   row's fields (replicas, reclaim, class, maxUnavailable, budgetEnabled) is {value, path, set}.
units(resource) := [unit | # regal ignore:rule-shadows-builtin
	some row in data.ensemble.tables.operators
	row.kind == concat("/", [resource.ensemble.group, resource.kind])
	some unit in _units(resource, row)
]

# METADATA
# description: A field which shows that a unit's operator is not the one that its row describes.
fork_field(unit) := min({field | some field in unit.row.forkFields; not _at(unit.object, field) in {null, false}})

_units(resource, row) := [_unit(resource, row, group) |
	not _cancelled(resource, row)
	some group in _groups(resource, row)
]

_cancelled(resource, row) if _at(resource, row.unless) != null

_groups(resource, row) := sort(object.keys(groups)) if {
	groups := _at(resource, row.each)
	is_object(groups)
	groups != {}
} else := [""]

_unit(resource, row, group) := unit if {
	sources := {field: _paths(dotted, group) | some field, dotted in row.pod}
	written := {field: value | some field, paths in sources; value := _merged(resource, paths)}
	spec := object.union(object.get(row, "defaults", {}), written)
	metadata := {"annotations": value | value := _merged(resource, _paths(row.annotations, group))}
	fields := {name: _field(resource, _paths(field.at, group), field["default"]) | some name, field in row.fields}

	unit := {
		"object": resource, "operator": row.name, "row": row, "roleGroup": group,
		"path": split(row.path, "."), "sources": sources, "spec": spec, "metadata": metadata,
		"containers": array.concat(_added_containers(resource, sources), _own_containers(resource, row)),
		"account": {"namespace": resource.ensemble.namespace, "name": _account(resource, row, spec)},
		"zookeeper": object.get(row, "zookeeper", false), "nonRoot": object.get(row, "nonRoot", false),
		"ephemeral": _ephemeral(resource, row), "fields": fields,
	}
}

_at(resource, dotted) := object.get(resource, split(dotted, "."), null)

_paths(list, group) := [[replace(step, "*", group) | some step in split(dotted, ".")] | some dotted in list]

# Operators merge a role group's map over its role's, key by key.
_merged(resource, paths) := value if {
	values := [found | some path in paths; found := object.get(resource, path, null); found != null]
	value := _over(values[0], values)
}

_over(first, values) := object.union_n([map | some map in array.reverse(values); is_object(map)]) if {
	is_object(first)
} else := first

_field(resource, paths, fallback) := found[0] if {
	found := [{"value": value, "path": path, "set": true} |
		some path in paths
		value := object.get(resource, path, null)
		value != null
	]
	found != []
} else := {"value": fallback, "path": paths[count(paths) - 1], "set": false}

_added_containers(resource, sources) := [container |
	some field in ["initContainers", "containers"]
	some path in sources[field]
	some i, spec in object.get(resource, path, [])
	is_object(spec)
	container := {
		"name": object.get(spec, "name", ""), "init": field == "initContainers",
		"path": array.concat(path, [i]), "spec": spec,
	}
]

# They stand for the containers that the operator writes itself, which inherit the pod's settings.
_own_containers(resource, row) := array.concat(
	[_own_container(resource, row, "initSecurityContext", true) | row.initSecurityContext],
	[_own_container(resource, row, "containerSecurityContext", false)],
)

_own_container(resource, row, key, init) := {
	"name": "", "init": init, "path": split(row.path, "."),
	"spec": {"securityContext": context}, "securityPath": split(row[key], "."),
} if {
	context := _at(resource, row[key])
	is_object(context)
} else := {"name": "", "init": init, "path": split(row.path, "."), "spec": {}}

_account(resource, row, spec) := spec.serviceAccountName if {
	is_string(spec.serviceAccountName)
	spec.serviceAccountName != ""
} else := sprintf(row.account, [resource.metadata.labels[row.accountLabel]]) if {
	is_string(resource.metadata.labels[row.accountLabel])
} else := sprintf(row.account, [resource.metadata.name]) if {
	row.account
} else := "default"

_ephemeral(resource, row) := answers[0] if {
	answers := [test.then | some test in row.ephemeral; _holds(test, _at(resource, test.at))]
	answers != []
} else := false

_holds(test, value) if {
	not test.equals
	value != null
}

_holds(test, value) if {
	is_string(value)
	lower(value) == test.equals
}
