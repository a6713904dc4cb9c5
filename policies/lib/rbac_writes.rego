# METADATA
# description: What accounts may write, indexed so that one with many bindings costs no more than many with one.
package ensemble.lib.rbac_writes

import data.ensemble.lib.rbac
import data.ensemble.lib.rbac_roles

# METADATA
# description: |
#   The {scope, verbs, names} of each rule that lets an account update or patch a [resource, group].
#   subresource is "" or starts with a slash.
of(account, owner, subresource) := {write |
	some subject in rbac.subjects(account)
	index := _index(subject)
	some group in {"*", owner[1]}
	some resource in rbac.spellings(concat("", [owner[0], subresource]))
	some write in object.keys(index[[group, resource]])
}

# METADATA
# description: Like `of`, but only the rules that name a group and a resource without a wildcard.
named(account, group, resource) := {write |
	some subject in rbac.subjects(account)
	some write in object.keys(_index(subject)[[group, resource]])
}

# METADATA
# description: Whether a subject may create pods, or something that makes them.
# scope: document
default creates_workloads(_) := false

creates_workloads(subject) if {
	some [_, ref] in rbac.grants[subject]
	_creates_workloads(ref)
}

# METADATA
# description: Whether a subject holds a rule on any resource's finalizers, whatever its verbs.
# scope: document
default names_finalizers(_) := false

names_finalizers(subject) if {
	some [_, ref] in rbac.grants[subject]
	some item in rbac_roles.bound(ref).permissions
	some resource in item.rule.resources
	is_string(resource)
	endswith(resource, "/finalizers")
}

default _creates_workloads(_) := false

_creates_workloads(ref) if {
	some item in rbac_roles.bound(ref).permissions
	rbac.lists(item.rule.verbs, "create")
	count(rbac.names(item.rule)) == 0
	some [group, resource] in data.ensemble.tables.rbac.workloads
	rbac.covers(item.rule, {"verb": "create", "group": group, "resource": resource})
}

# object.union_n merges in one pass what would otherwise need a scan for each key.
_index(subject) := object.union_n([{[group, resource]: {write: true}} |
	some [scope, ref] in rbac.grants[subject]
	some item in rbac_roles.bound(ref).permissions
	verbs := {verb | some verb in item.rule.verbs}
	count(verbs & {"*", "patch", "update"}) > 0
	write := {"scope": scope, "verbs": verbs, "names": rbac.names(item.rule)}
	some group in item.rule.apiGroups
	some resource in item.rule.resources
])
