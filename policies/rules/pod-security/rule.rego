# METADATA
# title: Pod Security will refuse these pods
# description: >-
#   The Namespace's pod-security.kubernetes.io/enforce label names a level that the pods
#   do not meet. The server takes the workload, and then refuses each pod that it makes.
# custom:
#   level: error
#   needs: [/Namespace, argoproj.io/Application]
#   help: change the pods as the message says, or lower the Namespace's enforce label
package ensemble.rules["pod-security"]

import data.ensemble.lib.owners
import data.ensemble.lib.scc
import data.ensemble.lib.scc_defaults
import data.ensemble.lib.switches
import data.ensemble.lib.values
import data.ensemble.lib.workloads

findings contains _finding(result) if {
	some result in _refused
	result.doubts == set()
}

undecided contains {"object": result.pod.object, "fact": fact} if {
	some result in _refused
	some fact in result.doubts
}

_refused := [{"pod": pod, "level": level, "violations": violations, "doubts": admitted.doubts | _variables(pod)} |
	some pod in workloads.plain
	labels := _labels(pod.account.namespace)
	level := labels["pod-security.kubernetes.io/enforce"]
	level != "privileged"
	admitted := _admitted(pod)
	version := object.get(input.cluster, "version", "")
	violations := ensemble.pod_security(version, labels, {"metadata": pod.metadata, "spec": admitted.spec})
	violations != []
]

# A Namespace's manifest outranks what an Application sets on it, and that outranks a saved copy.
_labels(name) := object.get(namespace.metadata, "labels", {}) if {
	namespace := _namespace(name)
	namespace.ensemble.origin == "overlay"
} else := managed[0] if {
	managed := [labels | some [other, labels] in _managed; other == name]
	count(managed) == 1
} else := _namespace(name).metadata.labels

_namespace(name) := input.index[concat("", ["/Namespace//", name])]

_managed := {[application.spec.destination.namespace, labels] |
	some application in _owners
	labels := application.spec.syncPolicy.managedNamespaceMetadata.labels
	labels["pod-security.kubernetes.io/enforce"]
	"CreateNamespace=true" in switches.application_options(application)
}

# A workload's owner may also be in context.
_owners := array.concat(
	[unit.owners[0].object | some unit in input.units],
	[owners.of(pod.object) | some pod in workloads.plain],
)

# The pod as Pod Security sees it. One that no SCC admits is for the SCC rules to report.
_admitted(pod) := {"spec": pod.spec, "doubts": set()} if not scc.applies(pod)

_admitted(pod) := {"spec": scc_defaults.filled(pod, verdict.winners[0]), "doubts": scc.doubts(verdict)} if {
	scc.applies(pod)
	verdict := scc.verdict(pod)
}

_variables(pod) := values.variables_of(pod.object, [value |
	walk(pod.spec, [path, value])
	is_string(value)
	some key in path
	key in {"securityContext", "hostNetwork", "hostPID", "hostIPC", "hostPort", "hostUsers"}
])

_finding(result) := object.union(_container(result.violations), {
	"object": result.pod.object,
	"path": array.concat(result.pod.path, result.violations[0].path),
	"message": sprintf("Pod Security will refuse these pods, as Namespace %s enforces %s: %s", [
		result.pod.account.namespace, result.level,
		concat("; ", [_described(violation) | some violation in result.violations]),
	]),
})

# The finding belongs to a container only if nothing else is at fault, so a waiver for it hides no more.
_container(violations) := {"container": name} if {
	name := violations[0].container
	name != ""
	every violation in violations {
		violation.container == name
	}
} else := {}

_described(violation) := violation.detail if {
	contains(violation.detail, " must ")
} else := sprintf("%s (%s)", [violation.reason, violation.detail])
