# METADATA
# description: |
#   What objects refer to, from references.data.json, and what they make, from makers.data.json.
#   docs/references.md describes the rows. Both give items of one shape:
#
#   object, path, row        where it is named, and by which row
#   kind, namespace, name    what is named. The namespace is "" if it has none, and "*" if it may be any.
#   target                   the same, as a key of input.index
#   optional, keys, ports    of a reference, where it has them; each key and port is {path, value}
#   holds                    of a maker: the keys of what it makes, if all are known
package ensemble.lib.references

import data.ensemble.lib.pod_shapes
import data.ensemble.lib.values
import data.ensemble.lib.workloads

# METADATA
# description: The references that the overlays' fields make. An object's own Namespace is not among them.
all := [reference |
	some row in _rows
	some kind in row.from
	some reference in ensemble.named(_referrers(kind), row)
	reference.object.ensemble.origin == "overlay"
	_credible(reference)
]

# METADATA
# description: The references of the overlays' objects to those Namespaces that the overlays do not define.
to_namespaces := [{
	"object": item, "path": ["metadata", "namespace"], "row": {"effect": "this object cannot be created"},
	"kind": "/Namespace", "namespace": "", "name": name, "target": concat("//", ["/Namespace", name]),
} |
	some item in input.objects
	name := item.ensemble.namespace
	not name in _own_namespaces
	not startswith(name, "?")
]

_own_namespaces := {""} | {item.metadata.name |
	some item in input.kinds["/Namespace"]
	item.ensemble.origin == "overlay"
}

# METADATA
# description: What some objects, listed by kind, are and make, where that is of one of some kinds.
made(by_kind, kinds) := array.concat(
	[thing |
		some row in _makers
		some kind in row.from
		sources := _of_kind(by_kind, kind)
		some thing in ensemble.named(sources, row)
		thing.kind in kinds
	],
	[thing |
		some kind in (kinds - {"/ConfigMap", "/Secret"}) # these have rows, which tell their keys
		some thing in ensemble.named(by_kind[kind], {"at": "metadata.name", "to": kind})
	],
)

# METADATA
# description: Files things for `find`. One whose namespace is unknown may be in any.
filed(things) := ensemble.group(pairs) if {
	pairs := [[key, thing] |
		some thing in things
		some key in array.concat([thing.target, key_in(thing, "?")], [key_in(thing, "*") | anywhere(thing)])
	]
}

# METADATA
# description: The filed things that a reference may mean. Undefined if there are none.
find(table, reference) := things if {
	things := table[reference.target]
} else := things if {
	things := table[key_in(reference, "*")]
} else := things if {
	anywhere(reference)
	things := table[key_in(reference, "?")]
} else := things if {
	reference.kind == "/PersistentVolumeClaim"
	things := table[concat("", [trim_right(reference.target, "0123456789"), "#"])]
}

# METADATA
# description: The key that a named thing would have in some namespace.
key_in(named, namespace) := concat("/", [named.kind, namespace, named.name])

# METADATA
# scope: document
# description: Whether the namespace of a named thing is unknown.
anywhere(named) if strings.any_prefix_match(named.namespace, ["*", "?"])

anywhere(named) if templated(named.namespace)

# METADATA
# description: Whether something fills in part of a text before it is used.
templated(text) if regex.match(`\$[{(]|\{\{|<`, text)

# METADATA
# description: A named thing in words, such as "Secret shop/db".
shown(named) := sprintf("%s %s", [split(named.kind, "/")[1], named.name]) if {
	substring(named.namespace, 0, 1) in {"", "*", "?"}
} else := sprintf("%s %s/%s", [split(named.kind, "/")[1], named.namespace, named.name])

_rows := array.concat(data.ensemble.tables.references, object.get(input.cluster, "references", []))

_makers := array.concat(data.ensemble.tables.makers, object.get(input.cluster, "makers", []))

_referrers("pods") := workloads.plain

_referrers(kind) := _of_kind(input.kinds, kind) if kind != "pods"

# "custom" stands for the custom resources of which no row knows.
_of_kind(by_kind, "custom") := [item |
	some kind, items in by_kind
	pod_shapes.searched(items[0].ensemble.group)
	not kind in _known_kinds
	some item in items
]

_of_kind(by_kind, kind) := by_kind[kind]

_known_kinds := {kind | some row in _rows; some kind in row.from} | {kind | some row in _makers; some kind in row.from}

_credible(reference) if not reference.row.shape

# A text under a key such as clientSecret may be the secret itself, so only a field for a name counts.
_credible(reference) if {
	reference.row.shape
	reference.path[count(reference.path) - 1] in {"name", "secretName", "claimName"}
	not regex.match(`(?i)(write|target|output|destination)\w*\.name$`, values.dotted(reference.path))
	pod_shapes.own(reference.object, array.slice(reference.path, 1, count(reference.path)))
}
