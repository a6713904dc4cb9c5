# METADATA
# title: A drain can break a ZooKeeper ensemble's quorum
# description: >-
#   The ensemble has no disruption budget, or one that allows more
#   evictions at once than it has voters to spare.
# custom:
#   level: warning
#   help: give the ensemble one PodDisruptionBudget that selects its pods, with maxUnavailable set to 1
package ensemble.rules["quorum-budget"]

import data.ensemble.lib.budgets
import data.ensemble.lib.ensembles
import data.ensemble.lib.values

findings contains object.union({"object": group.object, "path": group.path}, _fault(group)) if {
	some group in _ensembles
	_missing_facts(group) == set()
}

undecided contains {"object": group.object, "fact": fact} if {
	some group in _ensembles
	some fact in _missing_facts(group)
}

undecided contains {"object": group.object, "fact": fact} if {
	some group in ensembles.found
	some fact in values.variables_of(group.object, [group.voters])
}

_ensembles := [group | some group in ensembles.found; is_number(group.voters); group.voters >= 3]

_fault(group) := {"path": limit.path, "message": _too_many(group, limit.value), "help": help} if {
	limit := _operator_limit(group)
	is_number(limit.value)
	limit.value > _spare(group)
	help := sprintf(
		"set %s to %v or less; if the operator does not update its budget, delete the budget once",
		[values.dotted(limit.path), _spare(group)],
	)
} else := {"message": message} if {
	not _operator_limit(group)
	_covering(group) == set()
	message := sprintf(
		"a drain can break quorum: no PodDisruptionBudget selects these pods, and only %v of %v voters may be down",
		[_spare(group), group.voters],
	)
} else := {"message": _too_many(group, down), "help": help} if {
	not _operator_limit(group)
	budget := _effective(group)
	down := _down(group, budget)
	down > _spare(group)
	help := sprintf(
		"let one budget cover the whole ensemble, such as %s, with maxUnavailable: %v and no minAvailable",
		[budget.metadata.name, _spare(group)],
	)
}

_spare(group) := floor((group.voters - 1) / 2)

_too_many(group, down) := sprintf(
	"a drain can break quorum: %v pods may be evicted at once, and only %v of %v voters may be down",
	[down, _spare(group), group.voters],
)

_operator_limit(group) := group.unit.fields.maxUnavailable if not group.unit.fields.budgetEnabled.value == false

_covering(group) := budgets.covering(group.object.ensemble.namespace, group.labels)

# The server evicts no pod that two budgets select.
_effective(group) := input.index[min(keys)] if {
	keys := _covering(group)
	count(keys) == 1
}

# An operator's StatefulSets are not among the known workloads.
_down(group, budget) := budgets.evictions(budget, group.pods) if {
	group.unit
} else := _down_together([group.object.ensemble.namespace, group.servers]) if {
	group.servers
} else := _evictions(budget, group.pods)

# An ensemble that spans StatefulSets can lose pods under each of their budgets at once.
_down_together(list) := sum([budgets.evictions(budget, budgets.population(budget)) |
	some budget in {_effective(part.group) | some part in _by_server_list[list]}
])

# A number that the ensemble alone can reach needs no count of the budget's other pods.
_evictions(budget, pods) := limit if {
	limit := budget.spec.maxUnavailable
	is_number(limit)
	limit <= pods
} else := budgets.evictions(budget, budgets.population(budget))

_by_server_list := {list: parts |
	some list in {part.list | some part in _listed}
	parts := [part | some part in _listed; part.list == list]
}

_listed := [{"list": [group.object.ensemble.namespace, group.servers], "group": group} | some group in _ensembles]

_missing_facts(group) := values.variables_of(group.object, [limit.value, _enabled(group)]) if {
	limit := _operator_limit(group)
} else := values.variables_of(group.object, [group.pods]) | _limit_variables(group) if {
	_covering(group) != set()
} else := budgets.variables_for(group.object, group.labels) | {"namespace" |
	budgets.may_cover(group.object, group.labels)
}

_enabled(group) := object.get(group.unit.fields, ["budgetEnabled", "value"], true)

_limit_variables(group) := {name |
	some key in _covering(group)
	some field in ["minAvailable", "maxUnavailable"]
	some name in values.variables_of(input.index[key], [input.index[key].spec[field]])
}
