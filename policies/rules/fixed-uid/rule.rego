# METADATA
# title: Pod fixes a UID that OpenShift does not admit
# description: >-
#   OpenShift gives each namespace its own range of UIDs, and refuses a pod whose runAsUser
#   lies outside it unless an SCC granted to the pod's ServiceAccount admits that UID.
# custom:
#   level: error
#   distros: [openshift]
#   help: remove runAsUser in this overlay; OpenShift assigns one
package ensemble.rules["fixed-uid"]

import data.ensemble.lib.scc
import data.ensemble.lib.scc_advice
import data.ensemble.lib.scc_strategies
import data.ensemble.lib.workloads

findings contains object.union_n([scc.subject(result.pod, demand), message, _remedy(result, demand)]) if {
	some result in scc.refused
	some demand in scc.blamed(result, "runAsUser")
	message := {"message": sprintf("OpenShift will reject these pods: %s", [_reason(result, demand)])}
}

undecided := scc.undecided("runAsUser")

_reason(result, demand) := sprintf("they are pinned to the SCC %s, which does not let this account run as UID %v", [
	result.required,
	demand.value,
]) if {
	result.required != ""
} else := sprintf("no SCC that this account may use admits UID %v with runAsNonRoot: false", [demand.value]) if {
	demand.nonRoot == false
	demand.value != 0
} else := "no SCC that this account may use admits root (UID 0)" if {
	demand.value == 0
} else := sprintf("UID %v is outside the namespace's range %d-%d, and no granted SCC admits it", figures) if {
	figures := array.concat([demand.value], scc_strategies.ranges({}, "runAsUser", result.annotations)[0])
} else := sprintf("each namespace gets its own range of UIDs, and no granted SCC admits UID %v", [demand.value])

# Removing the UID repairs nothing in a pod that is refused for more than its IDs.
_remedy(result, demand) := {
	"help": sprintf("remove runAsUser in this overlay, and OpenShift assigns one%s", [scc_advice.to_keep_ids(result)]),
	"repair": [{"op": "remove", "path": path} | some path in _removals(result, demand)],
} if {
	scc.only_ids(result)
} else := {"help": scc_advice.whole_pod(result)}

# A UID that this one hides would come into force, so it goes too, with the first repair that uncovers it.
_removals(result, demand) := inherited if {
	inherited := workloads.written(result.pod, ["securityContext", "runAsUser"])
	demand.path in inherited
} else := array.concat([demand.path], inherited) if {
	inherited := workloads.written(result.pod, ["securityContext", "runAsUser"])
	not inherited[0] in {other.path | some other in result.demands}
	demand.path == min({other.path | some other in scc.blamed(result, "runAsUser")})
} else := [demand.path]
