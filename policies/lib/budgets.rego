# METADATA
# description: Which PodDisruptionBudgets cover a set of pods, and how many evictions they allow.
package ensemble.lib.budgets

import data.ensemble.lib.labeling
import data.ensemble.lib.values

# METADATA
# description: The keys of the known budgets of a namespace that select pods with these labels.
covering(namespace, labels) := {key |
	is_object(labels)
	some shape in _shapes[namespace]
	some key in _filed[[namespace, object.filter(labels, shape)]]
	_selects(input.index[key], labels)
}

# METADATA
# description: Whether a budget would select an object's pods, if an unknown namespace proved to be the other's.
may_cover(item, labels) if {
	is_object(labels)
	place := _elsewhere(item)
	some shape in _shapes[place]
	some key in _filed[[place, object.filter(labels, shape)]]
	_selects(input.index[key], labels)
}

_elsewhere(item) := "*" if {
	values.unplaced(item)
} else := "?"

# A budget is filed under the labels that it demands, so pods meet only the budgets that may take them.
# Its places are its namespace, "*" for anywhere, and "?" if its namespace is unknown.
_entries := [{"at": [place, labels], "place": place, "shape": object.keys(labels), "key": budget.ensemble.key} |
	some budget in input.kinds["policy/PodDisruptionBudget"]
	some labels in _demands(budget.spec.selector)
	some place in ({budget.ensemble.namespace, "*"} | {"?" | values.unplaced(budget)})
]

_filed := {at: keys |
	some at in {entry.at | some entry in _entries}
	keys := {entry.key | some entry in _entries; entry.at == at}
}

_shapes := {place: shapes |
	some place in {entry.place | some entry in _entries}
	shapes := {entry.shape | some entry in _entries; entry.place == place}
}

# Pods that a selector takes have all the labels of one of these maps.
_demands(selector) := [labels] if {
	not selector.matchExpressions
	labels := {key: value | some key, value in selector.matchLabels}
} else := [object.union(labels, choice) | some choice in _choices(lists)] if {
	lists := [[key, options] |
		some expression in labeling.expressions(selector)
		expression.operator == "In"
		[key, options] := [expression.key, expression.values]
		is_string(key)
		is_array(options)
	]
	labels := object.union_n([{key: value} | some [key, [value]] in lists])
}

_choices(lists) := [{key: value} | some value in options] if {
	[key, options] := [list | some list in lists; count(list[1]) > 1][0]
} else := [{}]

# METADATA
# description: The variables that could make a budget of a namespace select pods with these labels.
variables(namespace, labels) := _selector_variables(namespace) | {name |
	some shape in _shapes[namespace]
	some key in shape
	some name in values.variables(labels[key])
}

# METADATA
# description: The same for an object's pods, less the variables in labels that Flux leaves as they are.
variables_for(item, labels) := variables(item.ensemble.namespace, {key: value |
	some key, value in labels
	values.hides(item, value)
})

_selector_variables(namespace) := {name |
	some selector in _selectors[namespace]
	walk(selector, [_, value])
	some name in values.variables(value)
}

_selectors := {namespace: selectors |
	some namespace in {item.ensemble.namespace | some item in input.kinds["policy/PodDisruptionBudget"]}
	selectors := {budget.spec.selector |
		some budget in input.kinds["policy/PodDisruptionBudget"]
		budget.ensemble.namespace == namespace
		not values.literal(budget)
	}
}

# An empty selector takes all pods, but none in v1beta1.
_selects(budget, labels) if {
	is_object(budget.spec.selector)
	expressions := labeling.expressions(budget.spec.selector)
	[budget.apiVersion, expressions] != ["policy/v1beta1", []]
	labeling.satisfied(expressions, labels)
}

# METADATA
# description: The number of pods that the known workloads put under a budget.
population(budget) := sum(object.get(_replicas, budget.ensemble.key, []))

_replicas := {key: counts |
	some key in {member.budget | some member in _members}
	counts := [member.replicas | some member in _members; member.budget == key]
}

# A workload that two overlays define is counted once.
_members := [{"budget": key, "replicas": replicas} |
	some kind in ["apps/StatefulSet", "apps/Deployment"]
	some item in input.kinds[kind]
	input.index[item.ensemble.key].ensemble.ref == item.ensemble.ref
	some key in covering(item.ensemble.namespace, object.get(item, ["spec", "template", "metadata", "labels"], {}))
	replicas := object.get(item, ["spec", "replicas"], 1)
	is_number(replicas)
]

# METADATA
# description: How many of its pods a budget lets go at once. Undefined if a variable hides that.
evictions(budget, pods) := min([_scaled(budget.spec.maxUnavailable, pods), pods]) if {
	budget.spec.maxUnavailable
} else := max([pods - _scaled(budget.spec.minAvailable, pods), 0]) if {
	budget.spec.minAvailable
} else := 0 if {
	not budget.spec.maxUnavailable
	not budget.spec.minAvailable
}

_scaled(value, _) := value if is_number(value)

# Percentages round up in both fields.
_scaled(value, pods) := ceil((to_number(digits) * pods) / 100) if {
	is_string(value)
	digits := regex.find_all_string_submatch_n(`^0*(\d{1,3})%$`, value, 1)[0][1]
}
