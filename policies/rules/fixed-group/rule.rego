# METADATA
# title: Pod fixes an fsGroup that OpenShift does not admit
# description: >-
#   OpenShift admits only the first ID of the namespace's group range as fsGroup,
#   unless an SCC granted to the pod's ServiceAccount admits others.
# custom:
#   level: error
#   distros: [openshift]
#   help: remove fsGroup in this overlay; OpenShift assigns one
package ensemble.rules["fixed-group"]

import data.ensemble.lib.operators
import data.ensemble.lib.scc
import data.ensemble.lib.scc_advice
import data.ensemble.lib.scc_strategies
import data.ensemble.lib.workloads

findings contains object.union_n([scc.subject(result.pod, demand), message, _remedy(result)]) if {
	some result in scc.refused
	some demand in scc.blamed(result, "fsGroup")
	reason := sprintf("%s %v %s", [_origin(result), demand.value, _reason(result)])
	message := _message(result, reason)
}

undecided := scc.undecided("fsGroup")

# What only a default shows is no proof against another operator.
_message(result, reason) := {"level": "warning", "message": sprintf(text, [reason, field])} if {
	_written(result) == []
	field := operators.fork_field(result.pod)
	text := "OpenShift may reject these pods: %s; %s is a field of a fork, whose default may differ"
} else := {"message": sprintf("OpenShift will reject these pods: %s", [reason])}

_origin(result) := "the operator's default fsGroup" if {
	_written(result) == []
} else := "fsGroup"

_reason(result) := sprintf("is not open to this account under the required SCC %s", [result.required]) if {
	result.required != ""
} else := sprintf("is not %d, the first ID of the namespace's group range, and no granted SCC admits it", [first]) if {
	first := _first(result)
} else := "is fixed, but each namespace is allocated its own group, and no granted SCC admits it"

_written(result) := workloads.written(result.pod, ["securityContext", "fsGroup"])

_first(result) := scc_strategies.ranges({}, "fsGroup", result.annotations)[0][0]

# Where the operator has a default, removing the field only brings that back.
_remedy(result) := {"help": scc_advice.whole_pod(result)} if {
	not scc.only_ids(result)
} else := {"help": sprintf("set fsGroup to %d, or %s", [_first(result), scc_advice.whole_pod(result)])} if {
	result.pod.row.defaults.securityContext.fsGroup
} else := {"help": sprintf("%s; the operator always sets an fsGroup", [scc_advice.whole_pod(result)])} if {
	result.pod.row.defaults.securityContext.fsGroup
} else := {
	"help": sprintf("remove fsGroup in this overlay, and OpenShift assigns one%s", [scc_advice.to_keep_ids(result)]),
	"repair": [{"op": "remove", "path": path} | some path in _written(result)],
}
