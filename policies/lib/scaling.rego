# METADATA
# description: The claims that go when an edit takes members or volumes away from an object.
package ensemble.lib.scaling

import data.ensemble.lib.claims
import data.ensemble.lib.deletion
import data.ensemble.lib.ensembles
import data.ensemble.lib.storage
import data.ensemble.lib.values

# METADATA
# description: |
#   What an edit deletes by scaling, each as {claims, from, to, setting}: claims are the templates of the members
#   that leave. Members that can be rebuilt from one another count only when all of them do.
departures(edit) := [{"claims": leaving, "from": old_count, "to": new_count, "setting": setting} |
	some [old, new, setting] in _templates(edit)
	setting.effect == "Delete"
	[old_first, old_count] := claims.numbering(old)
	[new_first, new_count] := claims.numbering(new)
	every number in [old_first, old_count, new_first, new_count] {
		is_number(number)
	}
	leaving := [object.union(old, {"first": first, "replicas": end - first}) |
		some [first, end] in [
			[old_first, min([old_first + old_count, new_first])],
			[max([old_first, new_first + new_count]), old_first + old_count],
		]
		first < end
	]
	leaving != []
	not _rebuilt(edit.after, old_count - sum([claim.replicas | some claim in leaving]))
]

# METADATA
# description: The templates that an edit takes out of an operator's resource, whose claims then go with their data.
dropped(edit) := [old |
	remaining := {new.name | some new in storage.templates(edit.after)}
	templates := storage.templates(edit.before)
	some old in templates
	not old.name in remaining
	_alone(old.dropped, {other.name | some other in templates; other.dropped == "last"} & remaining)
	deletion.policy(old).effect == "Delete"
]

_alone("each", _)

_alone("last", staying) if staying == set()

# METADATA
# description: The variables that hide whether an edit deletes claims by scaling.
variables(edit) := {name |
	some [old, new, setting] in _templates(edit)
	setting.effect != "Retain"
	claims.numbering(old) != claims.numbering(new)
	texts := array.concat([setting.effect], claims.numbering(new))
	some name in (values.variables_of(edit.after, texts) | values.variables_of(edit.before, claims.numbering(old)))
}

# The setting that arrives with the new count is the one that acts.
_templates(edit) := [[old, new, setting] |
	setting := storage.setting(edit.after, [], storage.row(edit.after).whenScaled)
	some old in claims.of(edit.before)
	not old.zookeeper
	some new in claims.of(edit.after)
	old.name == new.name
]

_rebuilt(item, staying) if {
	staying > 0
	_replicated(item)
}

_replicated(item) if storage.row(item).replicated

_replicated(item) if ensembles.is_plain(item)
