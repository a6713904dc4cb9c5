# METADATA
# title: Operator may not update its resource's finalizers
# description: >-
#   Where owner references are enforced, as on OpenShift, an operator can create
#   children that block their owner's deletion only if it may update the owner's finalizers.
# custom:
#   level: error
#   needs: [rbac.authorization.k8s.io/ClusterRoleBinding, rbac.authorization.k8s.io/RoleBinding]
#   help: grant the verb update on the owner's finalizers subresource
package ensemble.rules["finalizer-rbac"]

import data.ensemble.lib.ownership
import data.ensemble.lib.rbac
import data.ensemble.lib.values

# One finding for each role, account and level, so that its repair covers all the owners at once.
findings contains _finding(gaps[0].account, gaps) if some gaps in _groups

undecided contains {"object": gap.role, "fact": fact} if {
	some gap in ownership.gaps
	some fact in _doubts(gap.account, gap.owner, gap.scope)
}

_certain := [{"key": [gap.account, gap.role.ensemble.ref, gap.basis], "gap": gap} |
	some gap in ownership.gaps
	count(_doubts(gap.account, gap.owner, gap.scope)) == 0
]

_groups := {key: gaps |
	some key in {entry.key | some entry in _certain}
	gaps := [item.gap | item := _certain[_]; item.key == key]
}

_doubts(account, owner, scope) := {fact |
	some [fact, limit] in rbac.doubts(account, ownership.request(owner, scope))
	count(limit) == 0
}

_finding(account, gaps) := object.union(repair, {
	"object": gaps[0].role,
	"path": min({gap.path | some gap in gaps}),
	"level": level,
	"message": _message(basis, account.name, values.listed({concat(".", gap.owner) | some gap in gaps})),
	"help": concat("", [_advice(gaps, rules), _escape(basis)]),
}) if {
	basis := gaps[0].basis
	level := _level(basis)
	rules := [{"apiGroups": [group], "resources": sort(resources), "verbs": ["update"]} |
		some group in {gap.owner[1] | some gap in gaps}
		resources := {concat("/", [gap.owner[0], "finalizers"]) | some gap in gaps; gap.owner[1] == group}
	]

	# A warning is too weak a guess to widen a role on.
	repair := {"repair": [{"op": "add", "path": ["rules", "-"], "value": rule} | some rule in rules] |
		level == "error"
		_repairable(gaps)
	}
}

_level(basis) := "error" if {
	basis in {"stated", "likely"}
} else := "warning"

_repairable(gaps) if {
	every gap in gaps {
		is_array(gap.role.rules)
		not gap.role.aggregationRule
		ownership.reaches(gap.scope, gap.owner, gap.scope)
	}
}

_advice(gaps, rules) := sprintf("add to %s: %s", [_place(gaps), concat(" and ", texts)]) if {
	form := "{apiGroups: [%s], resources: [%s], verbs: [update]}"
	texts := [sprintf(form, [_yaml(rule.apiGroups), _yaml(rule.resources)]) | some rule in rules]
}

# YAML needs quotes around the core group's empty name, and reads a leading star as an alias.
_yaml(names) := concat(", ", [regex.replace(name, `^(\*.*)?$`, `"$1"`) | some name in names])

_place(gaps) := "this role's rules" if {
	_repairable(gaps)
} else := "a ClusterRole that a ClusterRoleBinding gives to this account"

_message(basis, account, owners) := sprintf("the API server %s that ServiceAccount %s creates: %s (%s)", [
	consequence, account,
	sprintf(cause, [owners]), _source(basis),
]) if {
	[consequence, cause] := {
		"stated": ["will refuse the children", "it cannot update the finalizers of %s, their owner"],
		"likely": ["is likely to refuse the workloads", "it cannot update the finalizers of %s, their apparent owner"],
		"possible": ["may refuse the workloads", "it cannot update the finalizers of %s, which could own them"],
		"partial": ["may refuse children", "it can update the finalizers of %s only for some names or namespaces"],
	}[basis]
}

_source(basis) := "ensemblectl/owns says so" if {
	basis == "stated"
} else := "ensemblectl/owns can say what it owns"

_escape(basis) := "" if {
	basis == "stated"
} else := "; or, if its owner references never block deletion, annotate the role with ensemblectl/owns: \"\""
