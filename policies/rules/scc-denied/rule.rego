# METADATA
# title: No SCC that the pod may use admits it
# description: >-
#   One security context constraint must admit all of a pod's host access, privilege,
#   capabilities, seccomp profile, volume types and IDs, or OpenShift refuses the pod.
# custom:
#   level: error
#   distros: [openshift]
#   help: remove the setting in this overlay, or grant the pod's ServiceAccount an SCC that admits it
package ensemble.rules["scc-denied"]

import data.ensemble.lib.scc
import data.ensemble.lib.scc_advice
import data.ensemble.lib.workloads

findings contains _finding(result) if {
	some result in scc.refused
	"rest" in scc.faults(result)
}

undecided := scc.undecided("rest")

_finding(result) := {
	"object": result.pod.object,
	"path": workloads.annotation_path(result.pod, "openshift.io/required-scc"),
	"message": sprintf(
		"OpenShift will reject these pods: they require the SCC %s, which ServiceAccount %s may not use",
		[result.required, result.pod.account.name],
	),
	"help": "grant that SCC to the account, or remove the annotation, which by itself grants nothing",
} if {
	result.tries == []
} else := _report(result, last.refused, reason) if {
	last := array.reverse(result.tries)[0]
	{demand.kind | some demand in last.refused} == {"impliedEscalation"}
	reason := sprintf("the SCC %s wins and sets allowPrivilegeEscalation: false, which is invalid beside %s", [
		last.name,
		scc_advice.listed(last.refused),
	])
} else := _report(result, demands, sprintf("%s admits %s", [_subject(result), scc_advice.listed(demands)])) if {
	demands := intersection({try.refused | some try in result.tries}) & scc.blamed(result, "rest")
	count(demands) > 0
} else := _report(result, demands, sprintf("no single SCC admits the whole pod (%s)", [concat("; ", refusals)])) if {
	refusals := [sprintf("%s refuses %s", [try.name, scc_advice.listed(try.refused)]) | some try in result.tries]
	refused := union({try.refused | some try in result.tries})

	# Point at a setting other than the IDs where there is one: it is the easier to give up.
	others := {demand | some demand in refused; not demand.kind in {"runAsUser", "fsGroup"}}
	demands := [found | some found in [others, refused]; count(found) > 0][0]
}

_subject(result) := sprintf("no SCC that ServiceAccount %s may use", [result.pod.account.name]) if {
	result.required == ""
} else := sprintf("they are pinned to %s, which never", [result.required])

_report(result, demands, reason) := object.union(scc.subject(result.pod, place), {
	"message": concat("", ["OpenShift will reject these pods: ", reason]),
	"help": scc_advice.whole_pod(result),
}) if {
	place := {
		"path": min({demand.path | some demand in demands}),
		"container": _sole({demand.container | some demand in demands}),
	}
}

# The finding belongs to a container only if nothing else is at fault, so a waiver for it hides no more.
_sole(containers) := min(containers) if {
	count(containers) == 1
} else := ""
