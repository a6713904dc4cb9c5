# METADATA
# description: |
#   The data that each kind of resource keeps, read from storage.data.json by "group/Kind".
#   Paths are dotted, and * is each item of a list. One that starts with a dot lies below the claim's part.
#
#   source                   where the row was checked
#   when, unless             tests, all of which, or none, must hold: {at} is set, or is one of {in}
#   claims                   the claims that it makes, beyond those in operators.data.json:
#     at, when, unless       the part of the resource that describes one; it need not be written
#     class                  where its class is named; the first that is set wins
#     emptyIsDefault         a class of "" means the default one
#     defaultMark            an annotation that outranks the usual mark of the default class
#     name, replicas, first  a format and its paths; with replicas, the names end in ordinals from first
#     dropped                its claims go when the part does. That loses data for "each" part, or only the "last"
#   holds                    in words, data that it keeps outside claims
#   whenDeleted, whenScaled  a setting {at, keep, delete, default}. With no whenDeleted, the data goes with it
#   keptBy                   a test on the operator's configuration, under which the data stays
#   replicated, nonRoot      each member can be rebuilt from the others; its pods do not run as root
package ensemble.lib.storage

import data.ensemble.lib.values

# METADATA
# description: The kinds that have a row.
kinds := object.keys(data.ensemble.tables.storage)

# METADATA
# description: The row for an object's kind.
row(item) := data.ensemble.tables.storage[values.kind(item)]

# METADATA
# description: In words, the data that a resource keeps outside claims.
held(item) := row(item).holds if _applies(item, [], row(item))

# METADATA
# description: The claims that a resource's row describes, in the form of the claims library, each with its part.
templates(item) := [_template(item, part, entry) |
	kind := row(item)
	_applies(item, [], kind)
	some entry in kind.claims
	some part in _expand(item, _path([], entry.at))
	_applies(item, part, entry)
]

# METADATA
# description: |
#   A setting of a resource, as {path, effect, keep, chosen}. The effect is "Delete", "Retain", or else the text
#   that is written. keep is the value that retains, and chosen says that the default would have.
setting(item, part, about) := {
	"path": path, "effect": object.get({about.keep: "Retain", about.delete: "Delete"}, [value], value),
	"keep": about.keep, "chosen": about["default"] == about.keep,
} if {
	path := _path(part, about.at)
	value := object.get(item, path, about["default"])
}

# METADATA
# description: Whether an object passes a test of the table.
passes(item, part, test) if {
	some path in _expand(item, _path(part, test.at))
	value := object.get(item, path, null)
	value != null
	value in object.get(test, "in", [value])
}

_applies(item, part, entry) if {
	every test in object.get(entry, "when", []) {
		passes(item, part, test)
	}
	every test in object.get(entry, "unless", []) {
		not passes(item, part, test)
	}
}

_template(item, part, entry) := object.union_n([
	{"object": item, "part": part, "volume": "", "name": _name(item, part, entry)},
	_class(item, part, entry),
	{"replicas": object.get(item, _path(part, entry.replicas), 1) | entry.replicas},
	object.filter(entry, ["first", "defaultMark", "dropped"]),
])

_class(item, part, entry) := named[0] if {
	named := [{"path": path, "class": class} |
		some dotted in entry.class
		path := _path(part, dotted)
		class := object.get(item, path, null)
		is_string(class)
		[class, object.get(entry, "emptyIsDefault", false)] != ["", true]
	]
	named != []
} else := {"path": _path(part, entry.class[0]), "class": null}

_name(item, part, entry) := sprintf(entry.name[0], [object.get(item, _path(part, dotted), "") |
	some i, dotted in entry.name
	i > 0
]) if {
	entry.name
} else := ""

# A * that the part has passed through stands for the part's own item.
_path(part, at) := at if {
	is_array(at)
} else := array.concat(part, split(trim_prefix(at, "."), ".")) if {
	startswith(at, ".")
} else := [_step(part, i, step) | some i, step in split(at, ".")]

_step(part, i, step) := part[i] if {
	step == "*"
	is_number(part[i])
} else := step

# Rego has no recursion, and no path of the table passes through more than two lists.
_expand(item, path) := [whole | some half in _through_list(item, path); some whole in _through_list(item, half)]

_through_list(item, path) := paths if {
	star := min({i | some i, step in path; step == "*"})
	[head, tail] := [array.slice(path, 0, star), array.slice(path, star + 1, count(path))]
	list := object.get(item, head, [])
	paths := [array.flatten([head, i, tail]) | is_array(list); some i, _ in list]
} else := [path]
