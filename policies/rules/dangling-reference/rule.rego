# METADATA
# title: A reference leads nowhere
# description: >-
#   An object needs another, or a key or port of another, that will not exist.
#   The API server takes it, and then it does not work.
# custom:
#   level: error
#   baseline: true
#   help: correct the reference, or add what it names to an overlay; if that exists, add it to the cluster's context
package ensemble.rules["dangling-reference"]

import data.ensemble.lib.near_misses
import data.ensemble.lib.ports
import data.ensemble.lib.references
import data.ensemble.lib.routing
import data.ensemble.lib.sight
import data.ensemble.lib.sub_paths
import data.ensemble.lib.targets
import data.ensemble.lib.values

# This change removes the target, or what made it.
findings contains object.union(_finding(reference, level, cause), details) if {
	some [reference, thing] in targets.lost
	[level, cause] := _loss(reference, thing)
	details := {
		"change": true, "related": _related(thing, "was deployed from here"),
		"help": _advice(reference, sprintf("keep %s, or change this reference too", [_shown(thing.object)])),
	}
}

# An owner names a path that this repository lacks.
findings contains _at_path(obstacle, "nothing will be deployed") if {
	some obstacle in input.obstacles
	obstacle.kind == "missing-path"
}

# A generator may be waiting for its first directory.
findings contains object.union(_at_path(obstacle, "this generator makes no Application"), {"level": "warning"}) if {
	some obstacle in input.obstacles
	obstacle.kind == "empty-pattern"
}

# The overlays define the target whole, and it lacks the key.
findings contains object.union(_finding(reference, _key_level(reference, makers[0]), cause), details) if {
	some reference in targets.keyed
	some key in reference.keys
	makers := _holders(reference)
	not key.value in makers[0].holds
	_lacks(makers, key.value)
	cause := sprintf("%s has no key %s", [references.shown(reference), key.value])
	details := {
		"path": key.path, "related": _related(makers[0], "is defined here"),
		"help": _key_advice(reference, makers[0].holds),
	}
}

# The same for a file that a volume's items do not list.
findings contains finding if {
	some miss in sub_paths.unlisted
	finding := {
		"object": miss.object, "path": miss.file.path, "level": "warning", "help": _one_of(miss.has, "add that item"),
		"message": sprintf("%s: no item of the volume has the path %s", [sub_paths.effect, miss.file.value]),
	}
}

# The same for a port.
findings contains finding if {
	some miss in ports.missing
	finding := {
		"object": miss.object, "path": miss.path, "level": _port_level(miss),
		"message": sprintf("%s: %s has no port %v", [miss.effect, _shown(miss.holder), miss.port]),
		"related": {"object": miss.holder, "path": ["metadata", "name"], "message": "is defined here"},
		"help": _one_of(miss.has, "add that port"),
	}
}

findings contains object.union(gap, {"level": "warning"}) if some gap in routing.gaps

# The snapshot lacks the target, or something like it is in sight.
findings contains object.union(_finding(reference, level, cause), _hint(reference)) if {
	some same in targets.absent
	_has_evidence(same[0])
	some reference in same
	[level, cause] := _absence(reference)
}

undecided contains {"object": reference.object, "fact": fact, "reference": reference.path} if {
	some same in targets.absent
	fact := _fact(same[0])
	some reference in _unjudged(same)
	not reference.row.shape
}

_has_evidence(reference) if _miss(reference)

_has_evidence(reference) if input.snapshot.listed[reference.kind]

_unjudged(same) := [reference | some reference in same; not _absence(reference)] if {
	_has_evidence(same[0])
} else := same

_finding(reference, level, cause) := {
	"object": reference.object, "path": reference.path, "level": object.get(reference.row, "level", level),
	"message": concat(": ", [object.get(reference.row, "effect", "this may not work"), cause]),
}

_related(thing, message) := {"object": thing.object, "path": thing.path, "message": message}

_shown(item) := references.shown({
	"kind": values.kind(item),
	"namespace": item.ensemble.namespace,
	"name": item.metadata.name,
})

_loss(reference, thing) := ["warning", cause] if {
	thing.row.expires
	cause := sprintf("after this change, nothing renews %s", [references.shown(reference)])
} else := ["warning", sprintf("%s, unless %s now makes it", [_removal(reference, thing), _shown(heirs[0])])] if {
	heirs := array.concat(_unseen_makers(sight.touched_sources, reference), _secret_generators(reference))
	heirs != []
} else := ["warning", _removal(reference, thing)] if {
	not sight.exact(thing.object)
	input.units[thing.object.ensemble.overlay]
} else := ["error", _removal(reference, thing)]

# A plugin's encrypted files may gain a Secret with no edit that a rule could see.
_secret_generators(reference) := [item | reference.kind == "/Secret"; some item in sight.generators(_scope(reference))]

_level_in(holder) := "error" if {
	sight.exact(holder)
} else := "warning"

_at_path(obstacle, effect) := {
	"object": obstacle.object, "path": obstacle.path,
	"message": concat(": ", [effect, obstacle.message]), "help": _path_advice(obstacle),
}

_path_advice(obstacle) := obstacle.help if {
	obstacle.help != ""
} else := "correct the path, or commit what it names; it starts at the top of the repository"

_removal(reference, thing) := sprintf("this change removes %s", [references.shown(reference)]) if {
	values.kind(thing.object) == thing.kind
} else := sprintf("%s no longer makes %s", [_shown(thing.object), references.shown(reference)])

_unseen_makers(sources, reference) := [source.object |
	some source in sight.makers(sources, _scope(reference))
	not _awaits(source, reference)
]

# A deployer cannot make what it needs to start.
_awaits(source, reference) if {
	source.deploys
	source.object.ensemble.ref == reference.object.ensemble.ref
}

_scope(reference) := reference.name if {
	reference.kind == "/Namespace"
} else := reference.namespace

_holders(reference) := targets.defined[references.key_in(reference, "?")] if {
	reference.namespace == "*"
	not targets.on_cluster(reference)
} else := targets.defined[reference.target]

# Where the controller's settings choose the namespace, the one in sight may be a namesake.
_key_level(reference, maker) := "warning" if {
	reference.namespace == "*"
} else := _level_in(maker.object)

# An empty object is there for something else to fill.
_lacks(makers, key) if {
	every maker in makers {
		count(maker.holds) > 0
		not key in maker.holds
		not "(hidden key 1)" in maker.holds # it may be the one
		not references.templated(concat(" ", maker.holds | {key}))
	}
}

# A Secret's key may be a value that lost its name, so none is quoted.
_key_advice(reference, held) := _one_of(held, "add that key") if {
	reference.kind == "/ConfigMap"
} else := "name a key that it has, or add that key"

_one_of(names, otherwise) := otherwise if {
	count(names) == 0
} else := sprintf("use one of %s; or %s", [values.sampled(sort(names), count(names), 8), otherwise])

_port_level(miss) := _level_in(miss.holder) if {
	miss.sure
} else := "warning"

_misses := near_misses.by_target(_wanted, targets.things)

_wanted := [entry[0] | some entry in array.concat(targets.absent, targets.lost)]

_miss(reference) := _misses[reference.target]

_absence(reference) := [level, sprintf("%s has a generator's hash in its name", [references.shown(reference)])] if {
	_miss(reference).how == "hash"
	level := _hash_level(reference, _miss(reference).thing)
} else := ["warning", sprintf("%s is in neither the overlays nor the snapshot", [references.shown(reference)])] if {
	_not_saved(reference)
} else := ["warning", sprintf("nothing in sight makes %s", [references.shown(reference)])] if {
	_miss(reference)
}

_not_saved(reference) if {
	input.snapshot.listed[reference.kind]
	not references.anywhere(reference)
	not reference.row.shape
	_unseen_makers(sight.sources, reference) == []
	not reference.kind in _variably_named
}

# A namespace that Flux or a further overlay sets puts both in one, and Kustomize then adds the hash to the reference.
_hash_level(reference, thing) := "warning" if {
	values.unplaced(thing.object)
	thing.namespace != reference.namespace
	thing.object.ensemble.overlay == reference.object.ensemble.overlay
} else := "error"

_variably_named := {thing.kind | some thing in targets.things; references.templated(thing.name)}

_hint(reference) := {"help": _advice(reference, ""), "related": _related(miss.thing, "is the nearest")} if {
	miss := _miss(reference)
	miss.thing.object
} else := {"help": _advice(reference, "")} if {
	_miss(reference)
} else := {}

_advice(reference, otherwise) := sprintf(_remedies[miss.how], [references.shown(miss.thing)]) if {
	miss := _miss(reference)
} else := otherwise

_remedies := {
	"hash": concat("", [
		"%s is generated: build both in one kustomization and one namespace, ",
		"or set disableNameSuffixHash in the generator's options",
	]),
	"twin": "did you mean %s? If so, name that kind",
	"namespace": "did you mean %s? If so, put both in one namespace, or name its own",
	"slip": "did you mean %s?",
	"affix": "did you mean %s, which nothing refers to?",
}

_fact(reference) := "snapshot" if {
	not input.snapshot
	reference.kind in data.ensemble.tables.sight.saved
	not references.anywhere(reference)
} else := "context"
