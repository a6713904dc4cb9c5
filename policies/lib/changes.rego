# METADATA
# description: What this change does to the deployed objects.
package ensemble.lib.changes

# METADATA
# description: The changes that edit an object, as in input.changes, even as it moves to another overlay.
edits := array.concat([change | some change in input.changes; change.after], _moved)

_moved := [edit |
	some change in input.changes
	not change.after
	before := change.before
	after := input.index[before.ensemble.key]
	after.ensemble.origin == "overlay"
	not [after.ensemble.overlay, after.ensemble.key] in _held
	object.remove(before, ["ensemble"]) != object.remove(after, ["ensemble"])
	edit := {"before": before, "after": after, "refusals": change.refusals, "variables": change.variables}
]

_held := {[item.ensemble.overlay, item.ensemble.key] | some item in input.previous}

# METADATA
# description: The objects that left their overlay.
removals := [change.before | some change in input.changes; not change.after]

# METADATA
# description: The deployed version of each edited object, by the ref of its new version.
deployed := {ref: versions[0] |
	some ref in {edit.after.ensemble.ref | some edit in edits}
	versions := [other.before | some other in edits; other.after.ensemble.ref == ref]
}

# METADATA
# description: Whether one overlay is gone and another is new, as when a directory is renamed.
renamed(old, new) if {
	not old in _overlays_now
	not new in _overlays_before
}

_overlays_now := {item.ensemble.overlay | some item in input.objects}

_overlays_before := {item.ensemble.overlay | some item in input.previous}
