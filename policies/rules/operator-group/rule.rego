# METADATA
# title: A Subscription needs exactly one OperatorGroup
# description: OLM installs no operator in a namespace that has no OperatorGroup, or more than one.
# custom:
#   level: error
#   needs: [operators.coreos.com/Subscription]
#   help: put one OperatorGroup in the Subscription's namespace
package ensemble.rules["operator-group"]

import data.ensemble.lib.references
import data.ensemble.lib.sight
import data.ensemble.lib.values

findings contains {"object": subscription, "path": ["metadata", "namespace"], "message": message} if {
	some subscription in _bare
	not _may_get_one(subscription.ensemble.namespace)
	message := sprintf("the operator will not be installed: %s has no OperatorGroup", [subscription.ensemble.namespace])
}

findings contains {"object": subscription, "path": ["metadata", "namespace"], "message": message, "help": help} if {
	some subscription in input.kinds["operators.coreos.com/Subscription"]
	not values.unplaced(subscription)
	names := _groups[subscription.ensemble.namespace]
	count(names) > 1
	message := sprintf("the operator will not be installed: %s has the OperatorGroups %s", [
		subscription.ensemble.namespace,
		values.sampled(names, count(names), 3),
	])
	help := "keep one OperatorGroup in this namespace; it serves every Subscription there"
}

undecided contains {"object": subscription, "fact": "context"} if {
	some subscription in _bare
	_may_get_one(subscription.ensemble.namespace)
}

_bare := [subscription |
	some subscription in input.kinds["operators.coreos.com/Subscription"]
	sight.created(subscription.ensemble.namespace)
	not _groups[subscription.ensemble.namespace]
]

_groups := ensemble.group(_places)

_places := [array.slice(split(key, "/"), 2, 4) | some key in _keys]

_keys := {key | some key in sight.stock; startswith(key, "operators.coreos.com/OperatorGroup/")} | {item.ensemble.key |
	some item in input.kinds["operators.coreos.com/OperatorGroup"]
}

_may_get_one(_) if _unplaced

_may_get_one(namespace) if {
	some source in sight.makers(sight.sources, namespace)
	source.deploys
	source.object.ensemble.group != "operators.coreos.com"
}

_may_get_one(namespace) if namespace in _left_behind

_unplaced if {
	some namespace, _ in _groups
	references.anywhere({"namespace": namespace})
}

_left_behind := {change.before.ensemble.namespace |
	some change in input.changes
	change.before.kind == "OperatorGroup"
	not sight.pruned(change.before)
}
