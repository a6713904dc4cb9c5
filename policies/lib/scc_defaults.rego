# METADATA
# description: |
#   What the winning SCC writes into a pod, as far as Pod Security looks at it. It follows
#   CreateContainerSecurityContext in openshift/apiserver-library-go.
package ensemble.lib.scc_defaults

import data.ensemble.lib.scc_grants

# METADATA
# description: The spec of a pod set once the SCC of that name has admitted it.
filled(pod, name) := object.union(pod.spec, {field: list |
	scc := scc_grants.constraints[name]
	some field in ["initContainers", "containers"]
	list := [_container(scc, pod, container) | some container in pod.spec[field]; is_object(container)]
})

_container(scc, pod, container) := object.union(container, {"securityContext": context}) if {
	own := _context(container)
	effective := object.union(_context(pod.spec), own)
	context := object.union_n([
		own, _non_root(scc, effective), _seccomp(scc, effective), _escalation(scc, own),
		{"capabilities": _capabilities(scc, own)},
	])
}

_context(holder) := {key: value | some key, value in holder.securityContext; is_string(key); value != null}

_non_root(scc, effective) := {"runAsNonRoot": true} if {
	not "runAsNonRoot" in object.keys(effective)
	_avoids_root(scc, effective)
} else := {}

_avoids_root(_, effective) if effective.runAsUser > 0

_avoids_root(scc, effective) if {
	not effective.runAsUser
	scc.runAsUser.type in {"MustRunAsNonRoot", "MustRunAsRange", "MustRunAs"}
	not scc.runAsUser.uid == 0
	not scc.runAsUser.uidRangeMin == 0
}

# The default is the first profile that is no wildcard.
_seccomp(scc, effective) := {"seccompProfile": _profile(name)} if {
	not effective.seccompProfile
	name := [listed | some listed in scc.seccompProfiles; is_string(listed); listed != "*"][0]
} else := {}

_profile(name) := {"type": "Unconfined"} if {
	name == "unconfined"
} else := {"type": "Localhost", "localhostProfile": trim_prefix(name, "localhost/")} if {
	startswith(name, "localhost/")
} else := {"type": "RuntimeDefault"}

_escalation(scc, own) := {} if {
	"allowPrivilegeEscalation" in object.keys(own)
} else := {"allowPrivilegeEscalation": scc.defaultAllowPrivilegeEscalation} if {
	is_boolean(scc.defaultAllowPrivilegeEscalation)
} else := {"allowPrivilegeEscalation": false} if {
	scc.allowPrivilegeEscalation == false
} else := {}

_capabilities(scc, own) := {"add": sort(added), "drop": sort(dropped | required)} if {
	dropped := {name | some name in own.capabilities.drop}
	required := {name | some name in scc.requiredDropCapabilities}
	added := {name | some name in own.capabilities.add} | ({name | some name in scc.defaultAddCapabilities} - dropped)
}
