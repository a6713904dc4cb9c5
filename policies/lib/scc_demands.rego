# METADATA
# description: What a pod asks of a security context constraint.
package ensemble.lib.scc_demands

import data.ensemble.lib.scc_volumes
import data.ensemble.lib.workloads

# METADATA
# description: |
#   Whether a pod may ask for more than the stock restricted-v2 gives. Most do not, and are judged no further.
#   OPA remembers a function's results, unless they are undefined, so
#   each distinct security context is looked at once.
# scope: document
notable(pod) if _notable_context(pod.spec.securityContext)

notable(pod) if pod.operator

notable(pod) if {
	some field in ["hostNetwork", "hostPID", "hostIPC"]
	pod.spec[field] == true
}

notable(pod) if _notable_context(pod.containers[_].spec.securityContext)

notable(pod) if pod.containers[_].spec.ports[_].hostPort

notable(pod) if {
	some volume in pod.spec.volumes
	is_object(volume)
	object.remove(volume, _plain_volume) != {}
}

notable(pod) if {
	is_object(pod.metadata.annotations)
	prefixes := ["openshift.io/required-scc", "seccomp.security.alpha.", "container.seccomp.security.alpha."]
	strings.any_prefix_match(object.keys(pod.metadata.annotations), prefixes)
}

# METADATA
# description: All that a pod may ask for without being notable.
ordinary := array.concat(
	[
		{"kind": "seccomp", "value": "runtime/default"}, {"kind": "capability", "value": "NET_BIND_SERVICE"},
		{"kind": "supplementalGroups", "value": null}, {"kind": "writableRoot", "value": true},
		{"kind": "runAsUser", "value": null, "nonRoot": false}, {"kind": "hostUsers", "value": true},
	],
	[{"kind": "volume", "value": {"type": type}} | some type in data.ensemble.tables.scc.stock["restricted-v2"].volumes],
)

_plain_volume := array.concat(["name"], data.ensemble.tables.scc.stock["restricted-v2"].volumes)

default _notable_context(_) := false

_notable_context(context) if {
	some field, value in context
	some demand in _asks(field, value)
	not [demand[0], demand[1]] in {["seccomp", "runtime/default"], ["capability", "NET_BIND_SERVICE"]}
	not demand[0] in {"supplementalGroups", "writableRoot"}
}

_notable_context(context) if context.runAsUser

# METADATA
# description: |
#   Each thing that a pod asks for, as {kind, value, path, container}; container is "" for the pod as a whole.
#   A demand of kind runAsUser also has nonRoot, and its value is null if only runAsNonRoot: false is set.
#   scc_volumes describes the demands for volumes.
of(pod) := union({
	_of_pod(pod), _of_containers(pod), _of_host(pod), _of_annotations(pod), _implied_escalation(pod),
	scc_volumes.demands(pod),
	{_demand("hostUsers", true, array.concat(pod.path, ["hostUsers"]), "") | not pod.spec.hostUsers == false},
})

# METADATA
# description: A field of a container's security context, else of its pod's, as {value, path, container}.
effective(pod, container, field) := _demand(field, value, array.concat(_path(container), [field]), container.name) if {
	value := container.spec.securityContext[field]
} else := _demand(field, pod.spec.securityContext[field], workloads.locate(pod, ["securityContext", field]), "")

_path(container) := object.get(container, "securityPath", array.concat(container.path, ["securityContext"]))

_demand(kind, value, path, container) := {"kind": kind, "value": value, "path": path, "container": container}

_of_pod(pod) := {_demand(kind, value, workloads.locate(pod, array.concat(["securityContext", field], rest)), "") |
	some field, setting in pod.spec.securityContext
	some [kind, value, rest] in _asks(field, setting)
}

_of_containers(pod) := {_demand(kind, value, array.flatten([_path(container), field, rest]), container.name) |
	some container in pod.containers
	some field, setting in container.spec.securityContext
	some [kind, value, rest] in _asks(field, setting)
} | {_user(pod, container) | some container in pod.containers}

# Pod validation refuses these two beside allowPrivilegeEscalation: false, which an SCC may fill in.
_implied_escalation(pod) := {_demand("impliedEscalation", true, path, container.name) |
	some container in pod.containers
	context := container.spec.securityContext
	is_object(context)
	not "allowPrivilegeEscalation" in object.keys(context)
	some field in array.concat(
		[["privileged"] | context.privileged == true],
		[["capabilities", "add", i] | some i, "CAP_SYS_ADMIN" in context.capabilities.add],
	)
	path := array.concat(_path(container), field)
}

_user(pod, container) := object.union(demand, {"nonRoot": false}) if {
	_may_be_root(pod, container)
	demand := effective(pod, container, "runAsUser")
} else := demand if {
	demand := effective(pod, container, "runAsUser")
} else := object.union(demand, {"kind": "runAsUser", "value": null, "nonRoot": false}) if {
	_may_be_root(pod, container)
	demand := effective(pod, container, "runAsNonRoot")
}

_may_be_root(_, container) if container.spec.securityContext.runAsNonRoot == false

_may_be_root(pod, container) if {
	pod.spec.securityContext.runAsNonRoot == false
	not container.spec.securityContext.runAsNonRoot
}

# The [kind, value, path below the field] that one field of a security context asks for.
_asks("privileged", true) := [["flag", "allowPrivilegedContainer", []]]

_asks("allowPrivilegeEscalation", true) := [["escalation", true, []]]

_asks("readOnlyRootFilesystem", false) := [["writableRoot", true, []]]

_asks("fsGroup", setting) := [["fsGroup", setting, []]]

_asks("seLinuxOptions", setting) := [["seLinux", setting, []]] if is_object(setting)

_asks("supplementalGroups", setting) := [["supplementalGroups", id, [i]] | some i, id in setting]

_asks("capabilities", setting) := [["capability", name, ["add", i]] | some i, name in setting.add]

_asks("sysctls", setting) := [["sysctl", item.name, [i, "name"]] | some i, item in setting; is_string(item.name)]

_asks("seccompProfile", setting) := [["seccomp", name, ["type"]]] if {
	is_object(setting)
	local := sprintf("localhost/%v", [object.get(setting, "localhostProfile", "")])
	names := {"RuntimeDefault": "runtime/default", "Unconfined": "unconfined", "Localhost": local}
	name := object.get(names, [setting.type], setting.type)
}

_of_host(pod) := {_demand("flag", flag, workloads.locate(pod, [field]), "") |
	some field, flag in {"hostNetwork": "allowHostNetwork", "hostPID": "allowHostPID", "hostIPC": "allowHostIPC"}
	pod.spec[field] == true
} | {_demand("flag", "allowHostPorts", array.concat(container.path, ["ports", i, field]), container.name) |
	some container in pod.containers
	some i, port in container.spec.ports
	field := _host_port(pod, port)
}

# On the host's network, the API server makes every container port a host port.
_host_port(pod, port) := "hostPort" if {
	port.hostPort != 0
} else := "containerPort" if {
	pod.spec.hostNetwork == true
}

_of_annotations(pod) := {_demand("seccomp", replace(profile, "docker/default", "runtime/default"), path, "") |
	some key, profile in pod.metadata.annotations
	is_string(key)
	startswith(trim_prefix(key, "container."), "seccomp.security.alpha.kubernetes.io/")
	key in _seccomp_keys(pod)
	is_string(profile)
	profile != ""
	path := workloads.annotation_path(pod, key)
}

# Admission reads a container's annotation only if that container is there and sets no profile itself.
_seccomp_keys(pod) := {"seccomp.security.alpha.kubernetes.io/pod"} | {key |
	some container in pod.containers
	not container.spec.securityContext.seccompProfile
	key := sprintf("container.seccomp.security.alpha.kubernetes.io/%v", [container.name])
}
