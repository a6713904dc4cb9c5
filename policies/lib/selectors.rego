# METADATA
# description: |
#   What Services, budgets and monitors select. A selection is {object, of, namespace, demands}: of is "pods" or
#   "Services", and demands are as labeling.expressions gives them. What it may select is {object, labels, spec}.
package ensemble.lib.selectors

import data.ensemble.lib.labeling
import data.ensemble.lib.workloads

# METADATA
# description: The selections of the overlays' objects.
all := [selection |
	some kind in object.keys(_selected)
	some item in input.kinds[kind]
	item.ensemble.origin == "overlay"
	selection := of(item)
]

# METADATA
# description: An object's selection. Undefined if it selects nothing by label, or looks in several namespaces.
of(item) := {"object": item, "of": what, "namespace": _namespace(item), "demands": demands} if {
	what := _selected[concat("/", [item.ensemble.group, item.kind])]
	demands := [demand | some demand in labeling.expressions(_selector(item)); not _added(demand.key)]
	demands != []
}

# METADATA
# description: The few things that a selection could take at a moment, "now" or "before". They have its rarest label.
candidates(moment, selection) := lists[min([[count(list), i] | some i, list in lists])[1]] if {
	table := _table(moment)
	lists := [object.get(table, sprintf("%s %s %v=%v", [selection.of, selection.namespace, demand.key, value]), []) |
		some demand in selection.demands
		demand.operator == "In"
		[value] = demand.values
	]
	lists != []
} else := object.get(_table(moment), concat(" ", [selection.of, selection.namespace]), [])

# METADATA
# description: Whether a selection takes anything at a moment.
takes_any(moment, selection) if {
	some candidate in candidates(moment, selection)
	labeling.satisfied(selection.demands, candidate.labels)
}

# METADATA
# description: All that is in a selection's namespace now.
neighbours(selection) := object.get(_now, concat(" ", [selection.of, selection.namespace]), [])

_selected := {
	"/Service": "pods", "policy/PodDisruptionBudget": "pods",
	"monitoring.coreos.com/PodMonitor": "pods", "monitoring.coreos.com/ServiceMonitor": "Services",
}

_selector(item) := item.spec.selector if item.kind != "Service"

_selector(item) := {"matchLabels": item.spec.selector} if {
	item.kind == "Service"
	not item.spec.type == "ExternalName"
}

_namespace(item) := item.ensemble.namespace if {
	not item.spec.namespaceSelector.any
	not item.spec.namespaceSelector.matchNames[0]
} else := namespace if {
	not item.spec.namespaceSelector.any
	[namespace] = item.spec.namespaceSelector.matchNames
	is_string(namespace)
}

_added(key) if key in _added_labels

_added(key) if key in _stage_labels

# Controllers and meshes put these on pods, whatever the template says.
_added_labels := {
	"apps.kubernetes.io/pod-index", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-completion-index",
	"batch.kubernetes.io/job-name", "controller-revision-hash", "controller-uid", "job-name", "pod-template-hash",
	"rollouts-pod-template-hash", "security.istio.io/tlsMode", "service.istio.io/canonical-name",
	"statefulset.kubernetes.io/pod-name", "linkerd.io/control-plane-ns",
} | {key | input.kinds["apps.openshift.io/DeploymentConfig"]; some key in ["deployment", "deploymentconfig"]}

# A Rollout adds these for one stage, as under canaryMetadata.
_stage_labels := {key |
	some rollout in input.kinds["argoproj.io/Rollout"]
	some strategy in rollout.spec.strategy
	some stage in strategy
	some key, _ in stage.labels
}

_table("now") := _now

_table("before") := _before

_now := ensemble.group(pairs) if pairs := _keyed(input.kinds)

_before := ensemble.group(pairs) if pairs := _keyed(input.previousKinds)

# What has no known namespace is filed under "?" too.
_keyed(by_kind) := [[key, thing] |
	some [what, thing] in array.concat(_pods(by_kind), _services(by_kind))
	namespace := thing.object.ensemble.namespace
	some place in array.concat([namespace], ["?" | startswith(namespace, "?")])
	some key in array.concat(
		[concat(" ", [what, place])],
		[sprintf("%s %s %v=%v", [what, place, name, value]) | some name, value in thing.labels],
	)
]

_pods(by_kind) := [["pods", {"object": item, "labels": labels, "spec": object.get(template, "spec", {})}] |
	some kind, path in workloads.templates
	some item in by_kind[kind]
	template := object.get(item, path, {})
	is_object(template)
	labels := object.get(template, ["metadata", "labels"], {})
]

_services(by_kind) := [["Services", {"object": item, "labels": labels, "spec": item.spec}] |
	by_kind["monitoring.coreos.com/ServiceMonitor"]
	some item in by_kind["/Service"]
	labels := object.get(item.metadata, "labels", {})
]
