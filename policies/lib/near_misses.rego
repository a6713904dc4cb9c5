# METADATA
# description: |
#   What a reference may have been meant to name. Each lookup goes through an index, never through all pairs.
#   A near miss is {thing, how}, and how is "hash", "twin", "namespace", "slip" or "affix".
package ensemble.lib.near_misses

import data.ensemble.lib.references
import data.ensemble.lib.sight

# METADATA
# description: The twin of each kind that has one, such as ClusterIssuer for Issuer.
twins := data.ensemble.tables.sight.twins

# METADATA
# description: The likeliest near miss among some things for each of some references, by its target.
by_target(wanted, things) := {target: miss |
	index := _index(wanted, array.concat(things, _stock))
	pairs := [[reference.target, reference] | some reference in wanted]
	some target, same in ensemble.group(pairs)
	miss := _nearest(index, same[0])
}

_index(wanted, things) := {"slips": ensemble.slips(sought, known), "things": ensemble.group(pairs)} if {
	sought := {_sought(reference) | some reference in wanted}
	known := {key | some thing in things; some key in [thing.target, references.key_in(thing, "?")]}
	pairs := [[key, thing] | some thing in things; some key in _keys(thing)]
}

_sought(reference) := references.key_in(reference, "?") if {
	reference.namespace == "*"
} else := reference.target

# What the distro has is a thing with no object.
_stock := [{"target": key, "kind": concat("/", [group, kind]), "namespace": namespace, "name": name} |
	some key in sight.stock
	[group, kind, namespace, name] := split(key, "/")
]

# What is already on the cluster was not put there for these manifests, so only its very name counts.
_keys(thing) := array.concat([thing.target], _looser_keys(thing)) if {
	thing.object.ensemble.origin == "overlay"
} else := [thing.target]

_looser_keys(thing) := array.flatten([
	[references.key_in(thing, "?")],
	[sprintf("hash %s/%s/%s", [thing.kind, namespace, _unhashed(thing.name)]) |
		_unhashed(thing.name) != thing.name
		some namespace in array.concat([thing.namespace, "?"], ["*" | references.anywhere(thing)])
	],
	[sprintf("affix %s/%s/%s", [thing.kind, thing.namespace, part]) | _unused(thing); some part in _parts(thing.name)],
])

# The alphabet of encode in Kustomize's api/hasher/hasher.go.
_unhashed(name) := regex.replace(name, `-[24-9bcdfghkmt]{10}$`, "")

# A name less some of its first words, or less some of its last.
_parts(name) := [part |
	some at in array.slice(indexof_n(name, "-"), 0, 12)
	some part in [substring(name, 0, at), substring(name, at + 1, -1)]
]

_unused(thing) if {
	not thing.target in _used
	not thing.name in _inhabited
}

_used := {reference.target | some reference in references.all}

_inhabited := {item.ensemble.namespace | some item in input.objects}

_nearest(index, reference) := {"how": "hash", "thing": thing} if {
	thing := [found | some namespace in [reference.namespace, "*"]; found := _hashed(index, reference, namespace)][0]
} else := {"how": "twin", "thing": thing} if {
	thing := _twin(index, reference)
} else := {"how": "slip", "thing": thing} if {
	thing := index.things[index.slips[_sought(reference)]][0]
} else := {"how": "namespace", "thing": thing} if {
	thing := _elsewhere(index, reference)
	not _also_named(reference, thing)
	not _expected(reference)
} else := {"how": "affix", "thing": thing} if {
	thing := _affixed(index, reference)
	not _spare(reference)
	not _expected(reference)
}

_hashed(index, reference, namespace) := index.things[key][0] if {
	reference.kind in {"/ConfigMap", "/Secret"}
	key := sprintf("hash %s/%s/%s", [reference.kind, namespace, _unhashed(reference.name)])
}

_twin(index, reference) := things[0] if {
	twin := {"kind": twins[reference.kind], "name": reference.name}
	namespaces := [reference.namespace, "", reference.object.ensemble.namespace]
	things := [thing | some namespace in namespaces; thing := index.things[references.key_in(twin, namespace)][0]]
	_mistakable(things[0])
}

# A Secret and a ConfigMap, or a Role and a ClusterRole, often share a name on purpose.
_mistakable(thing) if contains(thing.kind, "Issuer")

_mistakable(thing) if contains(thing.kind, "SecretStore")

_mistakable(thing) if thing.target in sight.stock

_mistakable(thing) if {
	thing.object.ensemble.origin == "overlay"
	not thing.target in _used
}

_elsewhere(index, reference) := thing if {
	thing := index.things[references.key_in(reference, "?")][0]
} else := _hashed(index, reference, "?")

# A binding may list one account's namesakes in many namespaces.
_also_named(reference, thing) if {
	some subject in reference.object.subjects
	[subject.kind, subject.namespace, subject.name] == ["ServiceAccount", thing.namespace, thing.name]
}

# Charts name what they do not need, such as a Service for a StatefulSet that nothing calls by name.
_spare(reference) if {
	reference.object.ensemble.chart
	reference.row.level == "warning"
}

_affixed(index, reference) := thing if {
	thing := index.things[concat(" ", ["affix", reference.target])][0]
	thing.object.ensemble.overlay == reference.object.ensemble.overlay
} else := things[0] if {
	# Operators add words to the names of what they make, but they make no Namespaces.
	reference.kind == "/Namespace"
	things := [thing |
		some part in _parts(reference.name)
		thing := index.things[concat("", ["/Namespace//", part])][0]
		thing.object.ensemble.origin == "overlay"
		_unused(thing)
	]
}

# Something unseen is likely to make the target: a chart that deploys there, or an operator's resource of like name.
_expected(reference) if {
	reference.kind != "/Namespace"
	not contains(replace(reference.kind, ".k8s.io/", ""), ".")
	some source in sight.sources[reference.namespace]
	source.deploys
	source.object.ensemble.ref != reference.object.ensemble.ref
	not _installs_only(source.object, reference)
}

_expected(reference) if {
	some source in sight.sources[reference.namespace]
	source.object.ensemble.ref != reference.object.ensemble.ref
	source.object.metadata.name in array.concat([reference.name], _parts(reference.name))
}

_expected(reference) if {
	reference.kind != "/Namespace"
	sight.partial_owners[reference.object.ensemble.overlay]
}

# An operator's bundle holds no credentials.
_installs_only(deployer, reference) if {
	deployer.ensemble.group == "operators.coreos.com"
	reference.kind == "/Secret"
}
