# METADATA
# description: What a container runs as it starts, from its command, its postStart hook and their ConfigMap scripts.
package ensemble.lib.shell

# METADATA
# description: |
#   The processes of a container that could change a file's owner or mode, as {path, argv, expand, env, dir, files}.
#   Most containers have none.
processes(pod, container) := [object.union(start, surroundings) |
	_may_run_one(pod.account.namespace, container.spec)
	starts := _starts(container)
	starts != []
	files := _files(pod, container.spec)
	env := _env(pod.account.namespace, container.spec)
	_mentions_one(json.marshal([starts, env, files]))
	surroundings := {"env": env, "dir": object.get(container.spec, "workingDir", ""), "files": files}
	some start in starts
]

# METADATA
# description: |
#   What a process does when it is, or is not, run by root, as {changes, incomplete}. A change is
#   {program, owner, user, group, paths, recursive, guarded, stops, script, line}; internal/shell describes each.
follow(process, root) := ensemble.shell(run) if run := object.union(process, {"root": root})

_may_run_one(namespace, _) if namespace in _scripted

_may_run_one(_, container) if {
	own := object.filter(container, ["command", "args", "env", "lifecycle"])
	_mentions_one(sprintf("%v", [own]))
}

_scripted := {map.ensemble.namespace |
	some map in input.kinds["/ConfigMap"]
	_mentions_one(sprintf("%v", [map.data]))
}

# A search for a word is far quicker than a pattern, and a ConfigMap may hold a megabyte.
_mentions_one(text) if {
	some program in ["chown", "chgrp", "chmod", "install"]
	contains(text, program)
}

# Without a command, the image's entrypoint is taken to run the arguments, as nearly all do.
_starts(container) := array.concat(
	[{"path": container.path, "argv": argv, "expand": true} |
		argv := [word | some field in ["command", "args"]; some word in container.spec[field]]
		argv != []
	],
	[{"path": array.concat(container.path, ["lifecycle", "postStart", "exec"]), "argv": argv, "expand": false} |
		argv := container.spec.lifecycle.postStart.exec.command
	],
)

_data(namespace, name) := map if {
	is_string(name)
	map := input.index[concat("/", ["/ConfigMap", namespace, name])].data
	is_object(map)
} else := {}

_env(namespace, container) := array.concat(
	[{"name": concat("", [prefix, key]), "value": value} |
		some source in container.envFrom
		some key, value in _data(namespace, source.configMapRef.name)
		prefix := object.get(source, "prefix", "")
		is_string(prefix)
	],
	[_variable(namespace, variable) | some variable in container.env],
)

_variable(namespace, variable) := {"name": variable.name, "value": _data(namespace, ref.name)[ref.key]} if {
	ref := variable.valueFrom.configMapKeyRef
} else := variable

# ConfigMap entries as the container sees them, as {path, text}.
_files(pod, container) := [{"path": _mounted(mount, name), "text": text} |
	some volume in pod.spec.volumes
	some holder in array.concat([volume], [item | some item in volume.projected.sources])
	source := holder.configMap
	some mount in container.volumeMounts
	mount.name == volume.name
	is_string(mount.mountPath)
	some [name, text] in _entries(source, _data(pod.account.namespace, source.name))
]

_entries(source, map) := [[item.path, map[item.key]] | some item in source.items; is_string(item.path)] if {
	source.items[0]
} else := [[key, text] | some key, text in map]

_mounted(mount, name) := concat("/", [mount.mountPath, name]) if {
	object.get(mount, "subPath", "") == ""
} else := mount.mountPath if {
	mount.subPath == name
} else := concat("/", [mount.mountPath, trim_prefix(name, mount.subPath)]) if {
	is_string(mount.subPath)
	startswith(name, concat("", [trim_suffix(mount.subPath, "/"), "/"]))
}
