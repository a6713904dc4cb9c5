# METADATA
# description: Whether one security context constraint admits one demand, and how strict it is.
package ensemble.lib.scc_strategies

import data.ensemble.lib.rbac

# METADATA
# description: Whether an SCC admits a demand in a namespace that has these annotations.
admits(scc, demand, annotations) if {
	_admits(demand.kind, demand.value, scc, annotations, object.get(demand, "nonRoot", true))
}

# METADATA
# description: The [first, last] ranges of an SCC's runAsUser, fsGroup or supplementalGroups; none if undeclared.
ranges(scc, field, annotations) := [[scc.runAsUser.uid, scc.runAsUser.uid]] if {
	field == "runAsUser"
	scc.runAsUser.type == "MustRunAs"
} else := [[scc.runAsUser.uidRangeMin, scc.runAsUser.uidRangeMax]] if {
	field == "runAsUser"
} else := _blocks(object.get(annotations, "openshift.io/sa.scc.uid-range", "")) if {
	field == "runAsUser"
} else := own if {
	own := [[object.get(range, "min", 0), object.get(range, "max", 0)] | some range in scc[field].ranges; is_object(range)]
	own != []
} else := [[block[0], block[0]] | block := _group_blocks(annotations)[0]] if {
	field == "fsGroup"
} else := _group_blocks(annotations)

# METADATA
# description: An SCC's strategy for runAsUser, fsGroup, supplementalGroups or seLinuxContext.
strategy(scc, field) := type if {
	type := scc[field].type
	type != ""
} else := "RunAsAny"

# METADATA
# description: What sorts SCCs in the order they are tried, by priority and then the strictest first.
rank(scc) := [0 - priority, sum(points)] if {
	priority := sum([scc.priority | is_number(scc.priority)])
	table := data.ensemble.tables.scc.points
	flags := [value | some flag, value in table; scc[flag] == true]
	strategies := [table[scc[field].type] | some field in ["runAsUser", "seLinuxContext"]]
	points := [sum(flags), sum(strategies), _volume_points(scc), max([0, min([9999, _capability_points(scc)])])]
}

_group_blocks(annotations) := _blocks(object.get(
	annotations, "openshift.io/sa.scc.supplemental-groups",
	object.get(annotations, "openshift.io/sa.scc.uid-range", ""),
))

_blocks(text) := [[first, {"-": second, "/": (first + second) - 1}[match[2]]] |
	is_string(text)
	some match in regex.find_all_string_submatch_n(`(?:^|,)\s*0*(\d{1,10})([/-])0*(\d{1,10})`, text, -1)
	first := to_number(match[1])
	second := to_number(match[3])
]

_admits(field, _, scc, _, _) if {
	field in {"runAsUser", "fsGroup", "supplementalGroups"}
	strategy(scc, field) == "RunAsAny"
}

_admits(field, value, scc, annotations, _) if {
	field in {"runAsUser", "fsGroup", "supplementalGroups"}
	is_number(value)
	strategy(scc, field) != "MustRunAsNonRoot"
	some [first, last] in ranges(scc, field, annotations)
	first <= value
	value <= last
}

_admits("runAsUser", null, scc, _, _) if strategy(scc, "runAsUser") != "MustRunAsNonRoot"

_admits("runAsUser", value, scc, _, true) if {
	scc.runAsUser.type == "MustRunAsNonRoot"
	not value in {0, "0"}
}

_admits("flag", value, scc, _, _) if scc[value] == true

_admits(field, _, scc, _, _) if {
	field in {"escalation", "impliedEscalation"}
	not scc.allowPrivilegeEscalation == false
}

_admits("writableRoot", _, scc, _, _) if not scc.readOnlyRootFilesystem == true

_admits("hostUsers", _, scc, _, _) if not scc.userNamespaceLevel == "RequirePodLevel"

_admits("capability", value, scc, _, _) if rbac.lists(scc.allowedCapabilities, value)

_admits("capability", value, scc, _, _) if value in scc.defaultAddCapabilities

_admits("seccomp", value, scc, _, _) if rbac.lists(scc.seccompProfiles, value)

_admits("seccomp", "runtime/default", scc, _, _) if "docker/default" in scc.seccompProfiles

_admits("seLinux", _, scc, _, _) if strategy(scc, "seLinuxContext") == "RunAsAny"

# Options that are set are not completed, so they must repeat even the namespace's level.
_admits("seLinux", value, scc, annotations, _) if {
	wanted := object.get(scc, ["seLinuxContext", "seLinuxOptions"], {})
	is_object(wanted)
	_level(value.level) == _level(_wanted_level(wanted, annotations))
	every field in ["user", "role", "type"] {
		object.get(value, field, "") == object.get(wanted, field, "")
	}
}

_admits("sysctl", value, scc, _, _) if {
	not _matches(object.get(scc, "forbiddenSysctls", []), value)
	some patterns in [data.ensemble.tables.scc.safeSysctls, object.get(scc, "allowedUnsafeSysctls", [])]
	_matches(patterns, value)
}

_admits("volume", value, scc, _, _) if {
	value.type == "hostPath"
	scc.allowHostDirVolumePlugin == true
}

_admits("volume", value, scc, _, _) if {
	value.type != "hostPath"
	type := object.get(data.ensemble.tables.scc.volumeTypes, value.type, value.type)
	rbac.lists(object.get(scc, "volumes", ["*"]), type)
	not _foreign_driver(value, scc)
}

# A projected volume that holds only the account's token counts as a secret.
_admits("volume", value, scc, _, _) if {
	value.tokenOnly
	"secret" in scc.volumes
}

_foreign_driver(volume, scc) if {
	volume.type == "flexVolume"
	drivers := {item.driver | some item in scc.allowedFlexVolumes}
	count(drivers) > 0
	not volume.source.driver in drivers
}

_wanted_level(options, annotations) := options.level if {
	options.level != ""
} else := annotations["openshift.io/sa.scc.mcs"]

_level(text) := sort(regex.split(`[:,]`, text)) if is_string(text)

_matches(patterns, name) if name in patterns

_matches(patterns, name) if {
	some pattern in patterns
	is_string(pattern)
	endswith(pattern, "*")
	startswith(name, trim_suffix(pattern, "*"))
}

_volume_points(scc) := 200000 if {
	scc.allowHostDirVolumePlugin == true
} else := 100000 if {
	some type in object.get(scc, "volumes", ["*"])
	not type in {"configMap", "downwardAPI", "emptyDir", "hostPath", "none", "projected", "secret"}
} else := 0

_capability_points(scc) := ((5000 + adding) + allowing) - dropping if {
	adding := 300 * count(_upper(scc, "defaultAddCapabilities"))
	allowing := _allowing_points(_upper(scc, "allowedCapabilities"))
	dropping := _dropping_points(_upper(scc, "requiredDropCapabilities"))
}

_allowing_points(names) := 4000 if {
	count({"*", "ALL"} & names) > 0
} else := 10 * count(names)

_dropping_points(names) := 3000 if {
	"ALL" in names
} else := 50 * count(names)

_upper(scc, field) := {upper(name) | some name in scc[field]; is_string(name)}
