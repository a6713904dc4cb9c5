# METADATA
# description: |
#   The files that containers mount out of a ConfigMap or Secret by subPath. Where there is no such file,
#   the kubelet makes a directory of that name and mounts it: makeMounts in pkg/kubelet/kubelet_pods.go.
package ensemble.lib.sub_paths

import data.ensemble.lib.references
import data.ensemble.lib.workloads

# METADATA
# description: The mounts of volumes that hold every key, as references with that one key.
keyed := [object.union(reference, {"keys": [mount.file]}) |
	some mount in _mounts
	not mount.source.items[0]
	row := {"at": "name", "to": mount.kind, "effect": effect, "level": "warning"}
	pod := {"object": mount.object, "path": [], "spec": {"name": mount.name}}
	some reference in ensemble.named([pod], row)
]

# METADATA
# description: The mounts that name none of their volume's items, as {object, file, has}. file is {path, value}.
unlisted := [{"object": mount.object, "file": mount.file, "has": has} |
	some mount in _mounts
	has := {_top(item.path) | some item in mount.source.items; is_string(item.path)}
	has != set()
	not mount.file.value in has
	not references.templated(concat(" ", has | {mount.file.value}))
]

# METADATA
# description: What comes of a subPath that names no file.
effect := "an empty directory will be mounted in its place"

# A chart often mounts files that only some values add.
_mounts := [{"object": pod.object, "kind": kind, "name": source[name_field], "source": source, "file": file} |
	some pod in workloads.plain
	not pod.object.ensemble.chart
	some container in pod.containers
	some i, mount in container.spec.volumeMounts
	is_string(mount.subPath)
	file := {"path": array.concat(container.path, ["volumeMounts", i, "subPath"]), "value": _top(mount.subPath)}
	not file.value in {"", ".", "..data"}
	some volume in pod.spec.volumes
	volume.name == mount.name
	some field, [kind, name_field] in {"configMap": ["/ConfigMap", "name"], "secret": ["/Secret", "secretName"]}
	source := volume[field]
	not source.optional == true
]

_top(path) := split(trim_prefix(path, "./"), "/")[0]
