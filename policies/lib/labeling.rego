# METADATA
# description: How a label selector is matched.
package ensemble.lib.labeling

# METADATA
# description: All that a selector demands, as matchExpressions.
expressions(selector) := array.concat(
	[{"key": key, "operator": "In", "values": [value]} | some key, value in selector.matchLabels],
	[expression | some expression in selector.matchExpressions],
)

# METADATA
# description: Whether labels meet every one of some expressions.
satisfied(demands, labels) if {
	every expression in demands {
		_holds(expression, labels)
	}
}

_holds(expression, labels) if {
	expression.operator in {"In", "Exists"}
	_has(expression, labels)
}

_holds(expression, labels) if {
	expression.operator in {"NotIn", "DoesNotExist"}
	not _has(expression, labels)
}

_has(expression, labels) if labels[expression.key] in expression.values

_has(expression, labels) if {
	expression.operator in {"Exists", "DoesNotExist"}
	labels[expression.key]
}
