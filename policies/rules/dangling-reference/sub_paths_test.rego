package ensemble.rules["dangling-reference_sub_paths_test"]

import data.ensemble.rules["dangling-reference"] as rule

_named(kind, fields) := object.union(
	{"apiVersion": "v1", "kind": kind, "metadata": {"name": "it", "namespace": "shop"}},
	fields,
)

_mounting(sub_path, source) := _named("Pod", {"spec": {
	"containers": [{"name": "web", "volumeMounts": [{"name": "files", "mountPath": "/etc/app", "subPath": sub_path}]}],
	"volumes": [object.union({"name": "files"}, source)],
}})

_map := {"configMap": {"name": "it"}}

_renamed := object.union(_map, {"configMap": {"items": [{"key": "app.conf", "path": "conf/main"}]}})

_holders := [_named("ConfigMap", {"data": {"app.conf": "x"}}), _named("Secret", {"stringData": {"token": "x"}})]

_given(objects) := ensemble.input({"cluster": {"distro": "kubernetes"}, "objects": objects})

test_warns_of_a_sub_path_that_is_no_file[name] if {
	some name, [pod, want] in {
		"key": [_mounting("app.conf", _map), 0],
		"key after a dot": [_mounting("./app.conf", _map), 0],
		"no such key": [_mounting("app.cfg", _map), 1],
		"no such key of a Secret": [_mounting("app.conf", {"secret": {"secretName": "it"}}), 1],
		"item": [_mounting("conf/main", _renamed), 0],
		"key that an item renames": [_mounting("app.conf", _renamed), 1],
		"whole volume": [_mounting("", _map), 0],
		"variable": [_mounting("${FILE}", _map), 0],
		"optional": [_mounting("app.cfg", {"configMap": {"name": "it", "optional": true}}), 0],
		"not in sight": [_mounting("app.cfg", {"configMap": {"name": "elsewhere"}}), 0],
		"other volume": [_mounting("app.cfg", {"emptyDir": {}}), 0],
	}
	found := rule.findings with input as _given(array.concat([pod], _holders))
	count(found) == want
	every finding in found {
		[finding.level, finding.path] == ["warning", ["spec", "containers", 0, "volumeMounts", 0, "subPath"]]
	}
}
