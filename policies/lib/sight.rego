# METADATA
# description: |
#   What may be on the cluster though no rule sees it: what the distro has, and what charts and operators make.
#   A source is {object, deploys}: a deployer whose manifests are unseen, a generator plugin,
#   or an operator's resource.
package ensemble.lib.sight

import data.ensemble.lib.controllers

# METADATA
# description: The keys of what the distro, or a controller, always has. The namespace * stands for each.
stock := {key | some part in ["all", input.cluster.distro]; some key in data.ensemble.tables.sight.stock[part]}

# METADATA
# description: Whether an object that this change removes will leave the cluster.
pruned(item) if not controllers.protected(item)

# METADATA
# description: Whether an object was built from all of its inputs, so that it is deployed as it is seen.
exact(item) if not _units[item.ensemble.origin][item.ensemble.overlay].uncertain

_units := {"overlay": input.units, "previous": input.previousUnits}

# METADATA
# description: |
#   By namespace, some of the sources that could make objects there. "" is the cluster's scope, and "*" has the
#   deployers that name no namespace. Deployers come first, and the lists are short, so that they can be searched.
sources := {namespace: array.slice(all, 0, 50) | some namespace, all in ensemble.group(_sources)}

# METADATA
# description: The same for the sources that this change adds or edits.
touched_sources := {namespace: array.slice(all, 0, 2) |
	pairs := [entry | some entry in _sources; entry[1].object.ensemble.key in _touched]
	some namespace, all in ensemble.group(pairs)
}

_touched := union({
	object.keys(input.added),
	{change.after.ensemble.key | some change in input.changes},
	{item.ensemble.key | some item in _generators; not input.previousUnits[item.ensemble.overlay].partial == true},
})

# METADATA
# description: The generator plugins that could make something in a namespace.
generators(namespace) := [source.object | some source in makers(_generating, namespace)]

_generating := ensemble.group(_generator_sources)

# A plugin is taken to work where the rest of its unit does.
_generator_sources := [[namespace, {"object": item, "deploys": true}] |
	some item in _generators
	some namespace in ({""} | object.get(_namespaces, item.ensemble.overlay, {"*"}))
]

_generators := [obstacle.object |
	some obstacle in input.obstacles
	obstacle.kind == "unseen"
	input.units[obstacle.object.ensemble.overlay].partial
	not input.index[obstacle.object.ensemble.key]
]

_namespaces := {unit: {name | some name in listed} | some unit, listed in ensemble.group(_placements)}

_placements := [[item.ensemble.overlay, item.ensemble.namespace] |
	some item in input.objects
	item.ensemble.namespace != ""
]

# METADATA
# description: Those of a table of sources that could make something in a namespace.
makers(table, namespace) := [source | some place in [namespace, "*"]; some source in table[place]]

# METADATA
# description: Whether the overlays create a namespace, which is none of the distro's.
created(namespace) if {
	not concat("//", ["/Namespace", namespace]) in stock
	some kind in ["/Namespace", "project.openshift.io/Project"]
	input.index[concat("//", [kind, namespace])].ensemble.origin == "overlay"
}

# METADATA
# description: Whether nothing unseen could make pods or Services in a namespace.
undisturbed(namespace) if {
	not sources[namespace]
	not sources["*"]
	not _named_by_operator(namespace)
}

# An operator often has one namespace, and runs its program in another that is named after it.
_named_by_operator(namespace) if {
	some subscription in input.kinds["operators.coreos.com/Subscription"]
	contains(sprintf("-%v-", [subscription.spec.name]), sprintf("-%s-", [namespace]))
}

_sources := array.flatten([_generator_sources, _object_sources, _partial_sources])

# METADATA
# description: By unit, its owner, if only some of what that deploys could be built.
partial_owners := {name: input.index[key] |
	unseen := {obstacle.object.ensemble.key | some obstacle in input.obstacles; obstacle.kind == "unseen"}
	some name, unit in input.units
	unit.uncertain
	key := unit.owners[0].object.ensemble.key
	key in unseen
}

# The rest is taken to lie beside that part, whatever the owner's destination is.
_partial_sources := [[namespace, {"object": owner, "deploys": true}] |
	some name, owner in partial_owners
	some namespace in _namespaces[name]
]

_object_sources := array.concat(
	[[namespace, {"object": item, "deploys": true}] |
		some kind, paths in data.ensemble.tables.sight.deployers
		some item in input.kinds[kind]
		_unseen(item)
		some namespace in ["", _destination(item, paths)]
	],
	[[namespace, {"object": item, "deploys": false}] |
		some kind, items in input.kinds
		_operated(kind)
		some item in items
		some namespace in ({item.ensemble.namespace} | _mentioned(item))
	],
)

_unseen(deployer) if deployer.ensemble.origin == "context"

_unseen(deployer) if deployer.ensemble.key in _hiding

_hiding := {obstacle.object.ensemble.key |
	some obstacle in input.obstacles
	obstacle.kind in {"unseen", "build-failed"}
} | {unit.owners[0].object.ensemble.key | some unit in input.units; unit.uncertain}

_destination(item, paths) := namespace if {
	namespace := [found | some path in paths; found := object.get(item, split(path, "."), ""); found != ""][0]
	is_string(namespace)
	not contains(namespace, "{")
} else := "*"

_operated("gateway.networking.k8s.io/Gateway")

# Some operators took a group under k8s.io, as Spark's and Flink's did.
_operated(kind) if contains(kind, "operator.k8s.io/")

_operated(kind) if {
	contains(kind, ".")
	not contains(kind, ".k8s.io/")
	not data.ensemble.tables.sight.deployers[kind]
	not strings.any_prefix_match(kind, data.ensemble.tables.sight.passive)
}

# An operator may be told to work in another namespace.
_mentioned(item) := {match[1] |
	some match in regex.find_all_string_submatch_n(`[nN]amespace":"([^"]+)"`, json.marshal(item.spec), -1)
}
