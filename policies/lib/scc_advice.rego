# METADATA
# description: |
#   How to get a refused pod admitted. Removing fields comes first. An SCC is offered only for what OpenShift
#   cannot supply itself, and then the narrowest stock one, with the fields that it still refuses.
package ensemble.lib.scc_advice

import data.ensemble.lib.scc
import data.ensemble.lib.scc_grants
import data.ensemble.lib.values
import data.ensemble.lib.workloads

# METADATA
# description: The help that ends every finding on a verdict's pod.
whole_pod(result) := sprintf("%s; or, if the pod needs %s, %s", [least, listed(lost), keeping]) if {
	least := _steps(result, _fixed(result))
	given_up := _needs(result) & _choice(result, _fixed(result)).refused
	lost := {demand | some demand in given_up; demand.kind != "hostUsers"}
	count(lost) > 0
	keeping := _steps(result, _fixed(result) | _needs(result))
} else := _steps(result, _fixed(result))

# METADATA
# description: A clause on how to keep the UIDs and the fsGroup; empty if that takes an SCC that opens the host.
to_keep_ids(result) := sprintf("; to keep it, %s", [_steps(result, kept)]) if {
	ids := {demand | some demand in result.demands; demand.kind in {"runAsUser", "fsGroup"}}
	kept := union({ids, _needs(result), _fixed(result)})
	_choice(result, kept).name in {"nonroot-v2", "nonroot", "anyuid"}
} else := ""

# METADATA
# description: Some demands in words.
listed(demands) := concat(", ", {_describe(demand) | some demand in demands; not _goes_without_saying(demand, demands)})

# What OpenShift fills in, such as IDs and profiles, is no need.
_needs(result) := {demand |
	some demand in result.demands
	demand.kind in {"capability", "flag", "hostUsers", "impliedEscalation", "sysctl", "volume"}
	demand.value != "NET_BIND_SERVICE"
}

# The demands that no edit of the object is rid of.
_fixed(result) := {demand | some demand in result.demands; not _edit(result.pod, demand)}

_steps(result, kept) := concat(" and ", array.flatten([_edits(result.pod, choice.refused), escalation, grant])) if {
	choice := _choice(result, kept)
	grant := [_grant(choice.name, result.pod.account.name) | not choice in result.tries]

	# Said outright, it makes admission pass over the SCC that forbids it.
	escalation := ["set allowPrivilegeEscalation: true on that container" |
		grant != []
		"impliedEscalation" in {demand.kind | some demand in kept}
		{demand.kind | some demand in array.reverse(result.tries)[0].refused} == {"impliedEscalation"}
	]
} else := sprintf("require an SCC that admits the pod and that ServiceAccount %s may use", [account]) if {
	result.required != ""
	account := result.pod.account.name
} else := sprintf("grant ServiceAccount %s an SCC that admits the whole pod", [result.pod.account.name])

_grant(name, account) := sprintf("bind the ClusterRole system:openshift:scc:%s to ServiceAccount %s", [name, account])

# The SCC to aim for: the usable one that takes the fewest edits, else the narrowest stock one.
_choice(result, kept) := result.tries[fewest[1]] if {
	fewest := min({[count(try.refused), i] | some i, try in result.tries; _will_do(try, kept)})
} else := stock[0] if {
	result.required == ""
	stock := [try |
		some name in data.ensemble.tables.scc.narrowestFirst
		try := scc.attempt(name, result.demands, result.annotations)
		_will_do(try, kept)
	]
}

_will_do(try, kept) if {
	count(try.refused & kept) == 0
	not _leaves_the_image_user(try)
}

# An SCC for any user but root assigns none, so an image that runs as root would fail without its runAsUser.
_leaves_the_image_user(try) if {
	scc_grants.constraints[try.name].runAsUser.type == "MustRunAsNonRoot"
	some demand in try.refused
	demand.kind == "runAsUser"
}

_edits(pod, refused) := array.flatten([
	[sprintf("remove %s in this overlay", [values.listed(fields)]) | count(fields) > 0],
	["take those volumes out of volumeMounts" | count(volumes) > 0],
	[sprintf("set %s", [setting]) | some setting in {edit.set | some edit in edits}],
]) if {
	volumes := {demand | some demand in refused; "volumes" in demand.entry}
	edits := {_edit(pod, demand) | some demand in refused; not _goes_without_saying(demand, refused)}
	fields := {_field(pod, path) | some edit in edits; some path in edit.remove}
}

# Container ports are host ports only on the host's network.
_goes_without_saying(demand, others) if {
	array.reverse(demand.path)[0] == "containerPort"
	some other in others
	other.value == "allowHostNetwork"
}

_goes_without_saying(demand, others) if {
	demand.kind == "impliedEscalation"
	some other in others
	other.path == demand.path
	other != demand
}

# What rids a pod of a demand, as {remove: paths} or {set: text}. Undefined if nothing does.
_edit(pod, demand) := {"set": "automountServiceAccountToken: false"} if {
	demand.token
	_settable(pod, "automountServiceAccountToken")
}

_edit(pod, demand) := {"set": "hostUsers: false"} if {
	demand.kind == "hostUsers"
	_settable(pod, "hostUsers")
}

_edit(_, demand) := {"remove": [demand.entry]} if demand.kind == "volume"

_edit(pod, demand) := {"remove": workloads.written(pod, ["securityContext", "fsGroup"])} if {
	demand.kind == "fsGroup"
	not pod.row.defaults.securityContext.fsGroup
}

# The pod's UID would come into force once its container's is gone.
_edit(pod, demand) := {"remove": array.concat([demand.path], inherited)} if {
	demand.kind == "runAsUser"
	inherited := workloads.written(pod, ["securityContext", "runAsUser"])
}

_edit(_, demand) := {"remove": [_whole_setting(demand.path)]} if {
	not demand.kind in {"fsGroup", "hostUsers", "runAsUser", "volume"}
}

_settable(pod, _) if not pod.sources

_settable(pod, field) if pod.sources[field]

# These keys cannot be left out of the setting that holds them.
_whole_setting(path) := array.slice(path, 0, count(path) - 1) if {
	array.reverse(path)[0] in {"containerPort", "name", "type"}
} else := path

_field(pod, path) := values.dotted(array.slice(path, count(pod.path), count(path))) if {
	array.slice(path, 0, count(pod.path)) == pod.path
} else := values.dotted(path)

_describe(demand) := _phrases[demand.value] if demand.kind == "flag"

_describe(demand) := _phrases[demand.kind]

_describe(demand) := "the projected volume of the account's token" if demand.token

_describe(demand) := sprintf("%s volumes", [demand.value.type]) if {
	demand.kind == "volume"
	not demand.token
}

_describe(demand) := "runAsNonRoot: false" if {
	demand.kind == "runAsUser"
	demand.value == null
}

_describe(demand) := sprintf("%s %v", [replace(demand.kind, "seccomp", "seccomp profile"), demand.value]) if {
	demand.kind in {"capability", "fsGroup", "runAsUser", "seccomp", "supplementalGroups", "sysctl"}
	demand.value != null
}

_phrases := {
	"allowHostIPC": "hostIPC",
	"allowHostNetwork": "hostNetwork",
	"allowHostPID": "hostPID",
	"allowHostPorts": "host ports",
	"allowPrivilegedContainer": "privileged: true",
	"escalation": "allowPrivilegeEscalation: true",
	"hostUsers": "a pod without hostUsers: false",
	"impliedEscalation": "privileged: true or CAP_SYS_ADMIN",
	"seLinux": "these seLinuxOptions",
	"writableRoot": "readOnlyRootFilesystem: false",
}
