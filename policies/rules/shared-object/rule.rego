# METADATA
# title: Two overlays define one object differently
# description: Each overlay's controller applies its own version, so the object flips between them.
# custom:
#   level: warning
#   needs: [shared]
#   help: make the definitions equal; to keep only one, first sync prune protection on both
package ensemble.rules["shared-object"]

import data.ensemble.lib.controllers
import data.ensemble.lib.values

findings contains {"object": item, "path": path, "message": message} if {
	some [item, overlay, differences] in _conflicts
	path := _written(item, min({path | some [path, variables] in differences; variables == []}))
	message := sprintf(
		"two controllers will keep overwriting this object: %s defines it too, and differs in %s",
		[overlay, values.dotted(path)],
	)
}

undecided contains {"object": item, "fact": fact} if {
	some [item, _, differences] in _conflicts
	every difference in differences {
		difference[1] != []
	}
	some [_, variables] in differences
	some fact in variables
}

# Each definition, with the first overlay that disagrees and where.
_conflicts := [[item, rival.overlay, _differences(own, rival, item.ensemble.key)] |
	some defined in input.shared
	count({_content(member) | some member in defined}) > 1
	group := [member | some member in defined; not _yields(member)]
	definitions := [{"overlay": member.ensemble.overlay, "content": _content(member)} | some member in group]
	rivals := _rivals(definitions)
	some i, item in group
	own := definitions[i]
	rival := definitions[min({j | some j in rivals; _disagree(own, definitions[j])})]
]

# A definition that is not sent to an object that exists, or is gone after each sync, overwrites nothing.
_yields(item) if controllers.modes(item) & {"skip", "create"} != set()

_disagree(one, other) if {
	one.overlay != other.overlay
	one.content != other.content
}

# The few definitions among which each finds the first that disagrees with it.
_rivals(definitions) := {0} | {j |
	some [one, other] in [["content", "overlay"], ["overlay", "content"]]
	unlike := [i | some i, definition in definitions; definition[one] != definitions[0][one]]
	some j in array.concat(
		array.slice(unlike, 0, 1),
		array.slice([i | some i in unlike; definitions[i][other] != definitions[unlike[0]][other]], 0, 1),
	)
}

# The namespace is already in the shared key, whether it was written or declared.
_content(item) := json.remove(item, ["ensemble", "metadata/namespace"])

# The deepest places where the two differ, each with the variables that could make
# them agree after all, or, in the key, make them two objects.
_differences(own, other, key) := {[path, variables] |
	some [one, two] in [[own.content, other.content], [other.content, own.content]]
	walk(one, [path, value])
	_leaf(value)
	rival := object.get(two, path, null)
	rival != value
	variables := sort(values.variables_of(one, [key, value]) | values.variables_of(two, [key, rival]))
}

# A Secret's value is masked by a map that no manifest holds.
_written(item, path) := array.slice(path, 0, 2) if {
	item.kind == "Secret"
	path[0] in {"data", "stringData"}
} else := path

_leaf(value) if not type_name(value) in {"object", "array"}

_leaf(value) if value in [{}, []]
