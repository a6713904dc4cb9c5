# METADATA
# description: The new object that stands in for a removed one, and does not inherit its claims.
package ensemble.lib.successors

import data.ensemble.lib.claims
import data.ensemble.lib.values

# METADATA
# description: An object that this change adds in the place of one with claims. Undefined if there is none.
of(item) := input.index[_first_new[_likeness(item)]]

_first_new := {likeness: key |
	some likeness in {entry.likeness | some entry in _new}
	keys := {entry.key | some entry in _new; entry.likeness == likeness}
	key := min(keys)
}

_new := [{"likeness": _likeness(item), "key": item.ensemble.key} |
	some kind in (claims.kinds - {"/PersistentVolumeClaim"})
	some item in input.kinds[kind]
	item.ensemble.origin == "overlay"
	not input.previousIndex[item.ensemble.key]
	_starts_empty(item)
]

_starts_empty(item) if {
	some template in claims.of(item)
	claims.provisions("now", template)
}

# Git records no rename, so this takes the same overlay, kind and claim templates for one.
_likeness(item) := [item.ensemble.overlay, values.kind(item), names] if {
	claims.of(item) != []
	names := {template.metadata.name | some template in item.spec.volumeClaimTemplates}
}
