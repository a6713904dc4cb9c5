# METADATA
# title: A selector matches nothing
# description: >-
#   A Service, budget or monitor selects no pod or Service, in a namespace whose
#   whole content is in sight. It is applied, and then does nothing.
# custom:
#   level: error
#   baseline: true
#   needs: [/Namespace, project.openshift.io/Project]
#   help: make the selector agree with the labels of what it is for, or remove this object
package ensemble.rules["empty-selector"]

import data.ensemble.lib.labeling
import data.ensemble.lib.references
import data.ensemble.lib.selectors
import data.ensemble.lib.sight

findings contains object.union(finding, _verdict(selection)) if {
	some selection in selectors.all
	not selectors.takes_any("now", selection)
	sight.created(selection.namespace)
	sight.undisturbed(selection.namespace)
	not _may_match(selection)
	finding := {"object": selection.object, "path": ["spec", "selector"]}
}

_verdict(selection) := {
	"level": "error", "change": true,
	"message": sprintf("%s: after this change it selects no %s", [_effect(selection), selection.of]),
	"related": {"object": taken.object, "path": ["metadata", "name"], "message": "matched in the baseline"},
} if {
	taken := _formerly(selection)[0]
} else := object.union(_hint(selection), {
	"level": "warning",
	"message": sprintf("%s: it selects no %s in %s", [_effect(selection), selection.of, selection.namespace]),
}) if {
	not selection.namespace in _relabelled
}

_effect(selection) := _effects[selection.object.kind]

_effects := {
	"Service": "this Service has no endpoints", "PodDisruptionBudget": "this budget protects nothing",
	"ServiceMonitor": "this monitor scrapes nothing", "PodMonitor": "this monitor scrapes nothing",
}

_formerly(selection) := [candidate |
	before := selectors.of(input.previousIndex[selection.object.ensemble.key])
	some candidate in selectors.candidates("before", before)
	labeling.satisfied(before.demands, candidate.labels)
]

_may_match(selection) if selectors.takes_any("now", object.union(selection, {"namespace": "?"}))

_may_match(selection) if references.templated(sprintf("%v", [selection.demands]))

_may_match(selection) if selection.namespace in _variably_labelled

# What leaves Git may stay on the cluster.
_may_match(selection) if {
	some candidate in selectors.candidates("before", selection)
	not input.index[candidate.object.ensemble.key]
	labeling.satisfied(selection.demands, candidate.labels)
	not sight.pruned(candidate.object)
}

_variably_labelled := {namespace |
	some [what, namespace] in {[selection.of, selection.namespace] | some selection in selectors.all}
	some thing in selectors.neighbours({"of": what, "namespace": namespace})
	references.templated(sprintf("%v", [thing.labels]))
}

# Vault and Patroni label their own pods with their roles, and Jenkins starts pods of its own.
_relabelled := {role.ensemble.namespace |
	some role in input.kinds["rbac.authorization.k8s.io/Role"]
	some rule in role.rules
	"pods" in rule.resources
	some verb in ["*", "create", "patch", "update"]
	verb in rule.verbs
}

# The nearest is one that meets some of the demands.
_hint(selection) := {
	"related": {"object": nearest.object, "path": ["metadata", "name"], "message": "is the nearest"},
	"help": sprintf("if it is for %s %s, mend the label %s", [nearest.object.kind, nearest.object.metadata.name, keys]),
} if {
	nearest := [found |
		some demand in selection.demands
		found := selectors.candidates("now", object.union(selection, {"demands": [demand]}))[0]
		labeling.satisfied([demand], found.labels)
	][0]
	keys := concat(", ", {sprintf("%v", [demand.key]) |
		some demand in selection.demands
		not labeling.satisfied([demand], nearest.labels)
	})
} else := {}
