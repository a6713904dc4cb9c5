# METADATA
# description: |
#   OpenShift's admission of pods: which security context constraint (SCC) wins, and which rule takes the
#   blame when none admits the pod. A fault is "runAsUser", "fsGroup" or "rest".
package ensemble.lib.scc

import data.ensemble.lib.scc_creators
import data.ensemble.lib.scc_demands
import data.ensemble.lib.scc_grants
import data.ensemble.lib.scc_strategies
import data.ensemble.lib.values
import data.ensemble.lib.workloads

# METADATA
# description: The verdicts on the pods that certainly no usable SCC admits.
refused := [result | some result in _verdicts; result.winners == []; count(doubts(result)) == 0]

# METADATA
# description: Whether SCC admission looks at a pod at all.
applies(pod) if {
	input.cluster.distro == "openshift"
	not pod.account.namespace in data.ensemble.tables.scc.exemptNamespaces
	not object.get(_namespace(pod.account.namespace, "labels"), "openshift.io/run-level", "") in {"0", "1"}
	not pod.spec.os.name == "windows"
}

# METADATA
# description: |
#   How a pod fares, as {pod, required, annotations, demands, tries, winners}. annotations are
#   the namespace's. tries holds {name, refused, open} for each usable SCC in order, where open are the demands
#   that hang on a Flux variable. winners names the SCCs that refuse nothing.
verdict(pod) := result if {
	annotations := _namespace(pod.account.namespace, "annotations")
	demands := scc_demands.of(pod)
	required := _required(pod)
	tries := _until_invalid([attempt(name, demands, annotations) |
		some name in scc_grants.usable(pod.account, _operator_grants(pod))
		_considered(pod, name, required)
	])
	result := {
		"pod": pod, "required": required, "annotations": annotations, "demands": demands, "tries": tries,
		"winners": [try.name | some try in tries; count(try.refused) == 0],
	}
}

# METADATA
# description: The missing facts that could give a pod an SCC that admits it, beyond those that it is known to have.
doubts(result) := {fact |
	some [name, fact] in (scc_grants.doubts(result.pod.account) | scc_creators.doubts(result.pod))
	result.required in {"", name}
	not _refuses(name, result.demands, result.annotations)
} | values.variables_in([result.pod.account.name, result.required])

# METADATA
# description: The faults of a refused pod. The rest is at fault too if the IDs and the rest fit different SCCs.
faults(result) := ids if {
	only_ids(result)
	ids := _faulty_ids(result)
	count(ids) > 0
} else := _faulty_ids(result) | {"rest"}

# METADATA
# description: The demands to blame for a fault. There are none if one usable SCC admits them all.
blamed(result, fault) := set() if {
	some try in result.tries
	count(_of(try.refused, fault)) == 0
} else := everywhere if {
	everywhere := _of(result.demands, fault) & intersection({try.refused | some try in result.tries})
	count(everywhere) > 0
} else := _of(result.tries[0].refused, fault) if {
	result.tries != []
} else := _of(result.demands, fault)

# METADATA
# description: Whether a usable SCC would admit the pod if it fixed no UID and no fsGroup.
only_ids(result) if {
	some try in result.tries
	count(_of(try.refused, "rest")) == 0
}

# METADATA
# description: How some demands fare under one SCC, as an item of a verdict's tries.
attempt(name, demands, annotations) := {"name": name, "refused": unmet - open, "open": open} if {
	scc := scc_grants.constraints[name]
	unmet := {demand | some demand in demands; not scc_strategies.admits(scc, demand, annotations)}
	open := {demand | some demand in unmet; _variables(demand, annotations) != []}
}

# METADATA
# description: The {object, fact} that keep the rule for a fault from a verdict.
undecided(fault) := {{"object": result.pod.object, "fact": fact} |
	some result in _verdicts
	result.winners == []
	some fact in doubts(result)
	fault in faults(result)
} | {{"object": result.pod.object, "fact": fact} |
	some result in _verdicts
	some demand in _of(intersection({try.open | some try in result.tries}), fault)
	some fact in _variables(demand, result.annotations)
}

# METADATA
# description: The start of a finding on a demand, with the object, the field and, if there is one, the container.
subject(pod, demand) := {"object": pod.object, "path": demand.path, "container": demand.container} if {
	is_string(demand.container)
	demand.container != ""
} else := {"object": pod.object, "path": demand.path}

_verdicts := [verdict(pod) |
	input.cluster.distro == "openshift"
	some pod in array.concat(workloads.all, workloads.embedded)
	_worth_judging(pod)
	applies(pod)
]

_worth_judging(pod) if scc_demands.notable(pod)

_worth_judging(_) if _restricted_is_tightened

default _restricted_is_tightened := false

_restricted_is_tightened if {
	some demand in scc_demands.ordinary
	not scc_strategies.admits(scc_grants.constraints["restricted-v2"], demand, {})
}

# OpenShift adds the ranges to a live namespace, and they stay when an overlay applies its own definition.
_definitions := [item |
	some list in [input.context, object.get(input.kinds, "/Namespace", [])]
	some item in list
	[item.ensemble.group, item.kind] in {["", "Namespace"], ["project.openshift.io", "Project"]}
]

_by_name := {name: list |
	some name in {entry.metadata.name | some entry in _definitions}
	list := [item.metadata | item := _definitions[_]; item.metadata.name == name]
}

_namespace(name, field) := object.union_n([metadata[field] |
	some metadata in _by_name[name]
	is_object(metadata[field])
])

_required(pod) := name if {
	name := pod.metadata.annotations["openshift.io/required-scc"]
	is_string(name)
} else := ""

# The operator binds only the account that it makes itself.
_operator_grants(pod) := {name | not pod.spec.serviceAccountName; some name in pod.row.grants}

_considered(_, name, required) if name == required

_considered(pod, _, "") if pod.spec.hostUsers == false

_considered(_, "restricted-v2", "")

# An SCC for user namespaces says nothing about the IDs of a pod that has none.
_considered(_, name, "") if not scc_grants.constraints[name].userNamespaceLevel == "RequirePodLevel"

# An SCC that forbids escalation still wins a privileged container, and makes it invalid. No later one is tried.
_until_invalid(tries) := array.slice(tries, 0, min(ends) + 1) if {
	ends := [i | some i, try in tries; {demand.kind | some demand in try.refused} == {"impliedEscalation"}]
	ends != []
} else := tries

_refuses(name, demands, annotations) if count(attempt(name, demands, annotations).refused) > 0

_variables(demand, annotations) := array.concat(values.variables(demand.value), [variable |
	demand.kind in {"runAsUser", "fsGroup", "supplementalGroups"}
	demand.value != 0
	some key in ["openshift.io/sa.scc.uid-range", "openshift.io/sa.scc.supplemental-groups"]
	some variable in values.variables(annotations[key])
])

_of(demands, fault) := {demand | some demand in demands; _fault(demand.kind, demand.value) == fault}

_fault(kind, value) := kind if {
	kind in {"runAsUser", "fsGroup"}
	value != null
} else := "rest"

_faulty_ids(result) := {fault | some fault in ["runAsUser", "fsGroup"]; count(blamed(result, fault)) > 0}
