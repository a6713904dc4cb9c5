# METADATA
# description: The volumes in a container's file system.
package ensemble.lib.mounts

# METADATA
# description: |
#   A container's mounts, as {name, path, types, claim, partial, readOnly}. types holds the keys of the volume,
#   such as emptyDir. A mount without a volume is taken for a claim template's. partial says that it has a subPath.
of(pod, container) := [{
	"name": mount.name, "path": concat("", ["/", trim(mount.mountPath, "/")]), "types": object.keys(source),
	"claim": _is_claim(source), "partial": _is_partial(mount), "readOnly": _is_read_only(mount, source),
} |
	some mount in container.spec.volumeMounts
	is_string(mount.mountPath)
	source := object.union_n([volume | some volume in pod.spec.volumes; volume.name == mount.name])
]

# METADATA
# description: The innermost mount that holds a path. Undefined if the path is on the root file system.
holding(pod, container, path) := innermost[1] if {
	innermost := max({[count(mount.path), mount] | some mount in of(pod, container); _within(path, mount.path)})
}

# METADATA
# description: The mounts below a directory, which may end in /*.
below(pod, container, path) := [mount |
	some mount in of(pod, container)
	_within(mount.path, trim_suffix(path, "/*"))
	not _hidden_from(path, mount.path)
]

_within(path, directory) if startswith(concat("", [path, "/"]), concat("", [trim_suffix(directory, "/"), "/"]))

# A star matches no name that starts with a dot.
_hidden_from(pattern, path) if {
	endswith(pattern, "/*")
	startswith(path, concat("", [trim_suffix(pattern, "*"), "."]))
}

default _is_claim(_) := false

_is_claim(source) if source == {}

_is_claim(source) if source.persistentVolumeClaim

default _is_partial(_) := false

_is_partial(mount) if {
	some field in ["subPath", "subPathExpr"]
	mount[field] != ""
}

default _is_read_only(_, _) := false

_is_read_only(mount, _) if mount.readOnly == true

# The kubelet mounts these read-only whatever the mount says.
_is_read_only(_, source) if {
	some type in ["configMap", "downwardAPI", "image", "projected", "secret"]
	source[type]
}

_is_read_only(_, source) if {
	some settings in source
	settings.readOnly == true
}
