# METADATA
# description: The ZooKeeper ensembles of the overlays, whether plain StatefulSets or operator resources.
package ensemble.lib.ensembles

import data.ensemble.lib.operators

# METADATA
# description: |
#   Every ensemble, as {object, path, voters, pods, labels}. path leads to what sets the number of voters, which
#   is not a number if a variable hides it. A StatefulSet adds servers, its written server list, if it has one;
#   an operator resource adds unit, its first pod set.
found := array.concat(_plain, _operated)

_plain := [object.union(base, _votes(item, i, pods)) |
	some item in input.kinds["apps/StatefulSet"]
	i := min({i | some i, container in item.spec.template.spec.containers; _is_server(container)})
	item.ensemble.origin == "overlay"
	pods := object.get(item.spec, "replicas", 1)
	pods != 0
	base := {"object": item, "pods": pods, "labels": object.get(item.spec.template, ["metadata", "labels"], {})}
]

# METADATA
# description: Whether an object is a StatefulSet of ZooKeeper servers.
is_plain(item) if {
	item.kind == "StatefulSet"
	some container in item.spec.template.spec.containers
	_is_server(container)
}

_is_server(container) if {
	_looks_like_server(container)
	not _is_client(container)
}

_looks_like_server(container) if {
	is_string(container.image)
	contains(container.image, "zookeeper")
	regex.match(`(^|/)([^/:@]*-)?zookeeper(:[^/@]*)?(@.*)?$`, container.image)
}

_looks_like_server(container) if {
	container.ports[_].containerPort == 2888
	container.ports[_].containerPort == 3888
}

_is_client(container) if {
	line := concat(" ", [word | some field in ["command", "args"]; some word in container[field]; is_string(word)])
	contains(line, "zkCli.sh")
	not contains(line, "zkServer.sh")
}

_votes(item, i, pods) := {"path": path, "servers": servers, "voters": count(voters)} if {
	env := item.spec.template.spec.containers[i].env
	last := max({j | some j, variable in env; variable.name == "ZOO_SERVERS"})
	is_string(env[last].value)
	servers := _servers(env[last].value)
	servers != set()
	voters := _voters(servers)
	path := ["spec", "template", "spec", "containers", i, "env", last, "value"]
} else := {"path": ["spec", "replicas"], "voters": voters} if {
	# A list in a ConfigMap may be a script's fallback, so it counts only if it has a line for each pod.
	voters := min({count(_voters(servers)) |
		some name in _config_maps(item.spec.template.spec, i)
		some text in input.index[sprintf("/ConfigMap/%s/%v", [item.ensemble.namespace, name])].data
		is_string(text)
		servers := _servers(text)
		count(servers) == pods
	})
} else := {"path": ["spec", "replicas"], "voters": pods}

_servers(text) := {entry | some entry in regex.find_n(`server\.\d+=[^\s,"']+`, text, -1)}

_voters(servers) := {split(entry, "=")[0] | some entry in servers; not regex.match(`(?i):observer(;|$)`, entry)}

_config_maps(pod, i) := union({
	{volume.configMap.name | some volume in pod.volumes},
	{source.configMapRef.name | some source in pod.containers[i].envFrom},
	{variable.valueFrom.configMapKeyRef.name | some variable in pod.containers[i].env},
})

_operated := [{
	"object": unit.object, "path": _count_path(pod_sets), "voters": voters, "pods": voters, "unit": unit,
	"labels": {key: replace(value, "%s", unit.object.metadata.name) | some key, value in unit.row.labels},
} |
	some pod_sets in _by_resource
	unit := pod_sets[0]
	voters := _total([members(member) | some member in pod_sets])
]

_by_resource := {ref: pod_sets |
	some ref in {unit.object.ensemble.ref | some unit in operators.all; unit.zookeeper}
	pod_sets := [other | some other in operators.all; other.zookeeper; other.object.ensemble.ref == ref]
}

_count_path(pod_sets) := split(pod_sets[0].row.each, ".") if {
	count(pod_sets) > 1
} else := pod_sets[0].fields.replicas.path

_total(counts) := hidden[0] if {
	hidden := [value | some value in counts; not is_number(value)]
	hidden != []
} else := sum(counts)

# METADATA
# description: The replicas of an operator's pod set. An operator without role groups reads 0 as unset.
members(unit) := unit.row.fields.replicas["default"] if {
	unit.fields.replicas.value == 0
	not unit.row.each
} else := unit.fields.replicas.value
