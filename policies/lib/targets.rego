# METADATA
# description: Whether what the overlays refer to will exist, and the evidence where it may not.
package ensemble.lib.targets

import data.ensemble.lib.references
import data.ensemble.lib.sight
import data.ensemble.lib.sub_paths
import data.ensemble.lib.values

# METADATA
# description: The references that are not optional, and whose target is known by name.
required := array.concat(_required_by_fields, references.to_namespaces)

_required_by_fields := [reference |
	some reference in references.all
	not reference.optional

	# The AWS load balancer controller reads such a backend as the name of an annotation.
	not reference.ports[0].value == "use-annotation"
	not idle(reference)
	not _shadowed(reference)
]

# METADATA
# description: The references that need keys of their target.
keyed := array.concat([reference | some reference in _required_by_fields; reference.keys], sub_paths.keyed)

# A StatefulSet's claim template takes the place of a volume of the same name.
_shadowed(reference) if {
	reference.path[3] == "volumes"
	some template in reference.object.spec.volumeClaimTemplates
	reference.object.spec.template.spec.volumes[reference.path[4]].name == template.metadata.name
}

# METADATA
# description: Whether a reference is to a backend of weight 0, which gets no request.
idle(reference) if {
	reference.kind == "/Service"
	backend := array.slice(reference.path, 0, count(reference.path) - 1)
	object.get(reference.object, array.concat(backend, ["weight"]), 1) == 0
}

# METADATA
# description: The things that the overlays and the context are and make, of the kinds that are asked for.
things := references.made(input.kinds, _kinds | {data.ensemble.tables.sight.twins[kind] | some kind in _kinds})

# METADATA
# description: Those of the overlays, filed for references.find.
defined := references.filed([thing | some thing in things; thing.object.ensemble.origin == "overlay"])

# METADATA
# description: The references whose target this change takes away, as [reference, thing].
lost := [[reference, thing] |
	count(input.changes) > 0
	some same in _open
	thing := _taken(same[0])
	not _created(same[0])
	some reference in same
]

_created(reference) if {
	some thing in references.find(defined, reference)
	not thing.row.fills
}

# METADATA
# description: The other references whose target is nowhere in sight, as one list for each target.
absent := [same |
	some same in _open
	not references.find(defined, same[0])
	not _formerly(same[0])
	not on_cluster(same[0])
]

# METADATA
# scope: document
# description: Whether the context or the snapshot has a reference's target.
on_cluster(reference) if references.find(_existing, reference)

on_cluster(reference) if input.snapshot.names[reference.target]

on_cluster(reference) if {
	references.anywhere(reference)
	references.key_in(reference, "?") in _saved_names
}

_saved_names := {concat("/", ["", parts[1], "?", parts[3]]) |
	some key, _ in input.snapshot.names
	parts := split(key, "/")
}

_existing := references.filed([thing | some thing in things; thing.object.ensemble.origin == "context"])

_kinds := {same[0].kind | some same in _open} | {reference.kind | some reference in keyed}

# Many references share a target, such as their Namespace, so each target is looked for once.
_open := [same |
	some same in ensemble.group(_indirect)
	not stock(same[0])
	not references.templated(same[0].name)
]

# Most references name an object of the overlays outright, and need no further look.
_indirect := [[reference.target, reference] |
	some reference in required
	not input.index[reference.target].ensemble.origin == "overlay"
]

# METADATA
# scope: document
# description: Whether the distro has a reference's target.
stock(reference) if reference.target in sight.stock

stock(reference) if references.key_in(reference, "*") in sight.stock

stock(reference) if startswith(reference.target, "rbac.authorization.k8s.io/ClusterRole//system:")

_before := references.filed(references.made(ensemble.group(_changed), _kinds))

_changed := [[values.kind(change.before), change.before] | some change in input.changes]

# An unknown namespace is no proof that the two were the same.
_formerly(reference) := makers if {
	makers := _before[reference.target]
} else := makers if {
	reference.namespace == "*"
	makers := _before[references.key_in(reference, "?")]
} else := makers if {
	makers := [thing | some thing in references.find(_before, reference); thing.namespace in {"*", reference.namespace}]
	makers != []
}

_taken(reference) := makers[0] if {
	makers := [thing | some thing in _formerly(reference); _ends(thing)]
}

_ends(thing) if {
	not thing.row.outlives
	_stops(thing.object)
}

_ends(thing) if {
	thing.row.expires
	_stops(thing.object)
}

_stops(maker) if input.index[maker.ensemble.key].ensemble.origin == "overlay"

_stops(maker) if sight.pruned(maker)
