# METADATA
# description: |
#   Compares fields as the API server does, after decoding and defaulting. The table in
#   updates.data.json names a value by its key, or by its parent's key and its own.
package ensemble.lib.decoding

import data.ensemble.lib.values
import data.ensemble.tables.updates as table

# METADATA
# description: The paths at or under a field where two versions of an object decode differently.
differences(before, after, field) := {path |
	object.get(before, field, null) != object.get(after, field, null)
	old := _leaves(before, field)
	new := _leaves(after, field)
	some [path, _] in ((old - new) | (new - old))
}

# METADATA
# description: The row of the table for an object's kind.
row(item) := table.kinds[values.kind(item)]

# The values that survive decoding, with their paths. A default counts as absent.
_leaves(item, field) := {[_current_name(path), _decoded(path, value)] |
	walk(object.get(item, field, null), [rest, value])
	not type_name(value) in {"array", "null"}
	path := array.concat(field, rest)
	not _absent(item, path, value)
}

_current_name(path) := array.concat(array.slice(path, 0, count(path) - 1), ["serviceAccountName"]) if {
	[_parent(path), _key(path)] == ["spec", "serviceAccount"]
} else := path

_absent(item, path, value) if {
	not table.maps[_parent(path)]
	some name in _names(path)
	value == row(item).defaults[name]
}

_absent(_, path, value) if {
	not table.maps[_parent(path)]
	_blank(path, value)
	every name in _names(path) {
		not table.presentWhenEmpty[name]
	}
}

_absent(item, path, value) if {
	_key(path) == "imagePullPolicy"
	image := object.get(item, array.concat(array.slice(path, 0, count(path) - 1), ["image"]), "")
	value == _pull_policy(image)
}

# A Pod, unlike a template, requests its limits by default.
_absent(item, path, value) if {
	item.kind == "Pod"
	_parent(path) == "requests"
	limit := object.get(item, array.concat(array.slice(path, 0, count(path) - 2), ["limits", _key(path)]), null)
	_quantity(value) == _quantity(limit)
}

_blank(path, value) if {
	some name in _names(path)
	value == table.defaults[name]
}

_blank(path, 0) if _key(path) in table.absentWhenZero

# An object's content is in its own leaves. An item of a list counts even when empty.
_blank(path, value) if {
	is_string(_key(path))
	true in {is_object(value), value == ""}
}

_pull_policy(image) := "Always" if {
	is_string(image)
	regex.match(`^[^@]*:latest(@.*)?$|^([^@]*/)?[^:@/]+$`, image)
} else := "IfNotPresent"

_decoded(path, value) := {} if {
	is_object(value)
} else := _in_millis(_quantity(value)) if {
	table.maps[_parent(path)] == "quantity"
} else := _quantity(value) if {
	_key(path) in {"sizeLimit", "divisor"}
} else := replace(value, "\n", "") if {
	table.maps[_parent(path)] == "base64"
	is_string(value)
} else := value

_quantity(value) := number if {
	number := ensemble.quantity(value)
	number != null
} else := value

# Resources are rounded up to a thousandth. Counting in billionths first keeps the arithmetic exact.
_in_millis(amount) := ceil(round(amount * 1000000000) / 1000000) / 1000 if {
	is_number(amount)
	amount < 1000
} else := amount

_names(path) := [_key(path), sprintf("%s.%v", [_parent(path), _key(path)])]

_key(path) := path[count(path) - 1]

# The nearest key above a value, past any list index.
_parent(path) := _key(array.concat([""], [step | some i, step in path; i < count(path) - 1; is_string(step)]))
