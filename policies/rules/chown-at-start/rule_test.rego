package ensemble.rules["chown-at-start_test"]

import data.ensemble.rules["chown-at-start"] as rule

_metadata := {"name": "a", "namespace": "shop"}

_pod(container, spec) := {"apiVersion": "v1", "kind": "Pod", "metadata": _metadata, "spec": object.union(
	{"containers": [object.union({"name": "app", "volumeMounts": [{"name": "data", "mountPath": "/data/"}]}, container)]},
	spec,
)}

_running(script, context) := _pod({"command": ["sh", "-c", script], "securityContext": context}, {})

_grant(name) := {
	"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": _metadata,
	"roleRef": {"kind": "ClusterRole", "name": concat("", ["system:openshift:scc:", name])},
	"subjects": [{"kind": "ServiceAccount", "name": "default"}],
}

_map := {"apiVersion": "v1", "kind": "ConfigMap", "metadata": _metadata, "data": {
	"run.sh": "chown 5 /data/x",
	"other.sh": "echo",
	"FIX": "no",
}}

_mounting(volume, mount, fields) := _pod(
	object.union({"volumeMounts": [object.union({"name": "s", "mountPath": "/s"}, mount)]}, fields),
	{"volumes": [object.union({"name": "s"}, volume)]},
)

_given(objects) := ensemble.input({"cluster": {"distro": "openshift"}, "objects": objects})

_outcome(objects) := concat(" ", said) if {
	said := _said with input as _given(objects)
}

_said := {finding.level | some finding in rule.findings} | {"undecided" | some _ in rule.undecided}

test_under_an_assigned_uid[script] if {
	some script, want in {
		"chown root /data/x": "error",
		"chown postgres /data/x; echo": "warning",
		"chown 1 /data/x; chown 2 /data/y": "error",
		"chown $OWNER /data/x": "error",
		"install -d -o 5 /data/x": "error",
		"chgrp 5 /data/x": "error",
		"chgrp 0 /data/x": "",
		"chgrp root /data/x": "",
		"chgrp 0 /data": "error",
		"chown 5 /data": "error",
		"chown -R $(id -u):$(id -g) /data/x": "",
		"chown -R $(id -u) /data": "error",
		"chmod 700 /data/x": "",
		"chmod 700 /data": "error",
		"chmod 700 /data || true": "warning",
		"test -w /data || chown 5 /data": "warning",
		"chown $(cat /owner) /data/x": "undecided",
		"if chown 1 /data/x": "undecided",
	}
	_outcome([_running(script, {})]) == want
}

test_under_the_scc_that_wins[name] if {
	root := {"runAsUser": 0}
	bare := {"runAsUser": 0, "capabilities": {"drop": ["ALL"]}}
	some name, [scc, script, context, want] in {
		"image's user": ["anyuid", "chown 5 /data", {}, ""],
		"root": ["anyuid", "chown 5 /data", root, ""],
		"root under privileged": ["privileged", "chown 5 /data", root, ""],
		"root without capabilities": ["anyuid", "chown 5 /data", bare, "error"],
		"root without CHOWN": ["anyuid", "chown app /data", {"runAsUser": 0, "capabilities": {"drop": ["CHOWN"]}}, "error"],
		"root keeps its own": ["anyuid", "chown 0:0 /data", bare, ""],
		"root passes its test": ["anyuid", "if [ $(id -u) = 0 ]; then chown 5 /data; fi", bare, "error"],
		"CHOWN added back": ["privileged", "chown 5 /data", object.union(bare, {"capabilities": {"add": ["CHOWN"]}}), ""],
		"privileged container": ["privileged", "chown 5 /data", object.union(bare, {"privileged": true}), ""],
		"CHOWN without root": ["privileged", "chown 5 /x", {"runAsUser": 7, "capabilities": {"add": ["CHOWN"]}}, "error"],
		"own UID": ["nonroot-v2", "chown 7:7 /data/x", {"runAsUser": 7}, ""],
		"own group": ["nonroot-v2", "chown :8 /data/x", {"runAsUser": 7, "runAsGroup": 8}, ""],
		"other UID": ["nonroot-v2", "chown 5 /data/x", {"runAsUser": 7}, "error"],
		"other group": ["nonroot-v2", "chown 7:5 /data/x", {"runAsUser": 7, "runAsGroup": 7}, "error"],
		"perhaps the image's group": ["nonroot-v2", "chown 7:5 /data/x", {"runAsUser": 7}, "undecided"],
		"name of a fixed UID": ["nonroot-v2", "chown app /data/x", {"runAsUser": 7}, "undecided"],
		"some user but root": ["anyuid", "chown root /data/x", {"runAsNonRoot": true}, "error"],
		"refused UID": ["restricted", "chown 7 /data/x", {"runAsUser": 7}, "error"],
		"refused root": ["nonroot-v2", "chown 7 /data/x", root, "error"],
		"role not in sight": ["theirs", "chown 7 /data/x", root, "undecided"],
	}
	_outcome([_running(script, context), _grant(scc)]) == want
}

test_the_declared_range_gives_the_uid_and_the_group if {
	namespace := {"apiVersion": "v1", "kind": "Namespace", "metadata": {
		"name": "shop",
		"annotations": {"openshift.io/sa.scc.uid-range": "5000/10"},
	}}
	_outcome([_running("chown 5000:5000 /data/x", {}), namespace]) == ""
	_outcome([_running("chown 5001 /data/x", {}), namespace]) == "error"
	_outcome([_running("chown 5000 /data", {}), namespace]) == "undecided"
	_outcome([_running("chown $(id -u) /data", {}), namespace]) == "error"
}

test_a_root_container_may_have_handed_over_the_top_directory if {
	own := {"command": ["chown", "7", "/data"], "securityContext": {"runAsUser": 7}}
	fresh := {"volumes": [{"name": "data", "emptyDir": {}}]}
	_outcome([_pod(own, fresh), _grant("anyuid")]) == "error"

	root := {"name": "i", "securityContext": {"runAsUser": 0}}
	_outcome([_pod(own, object.union(fresh, {"initContainers": [root]})), _grant("anyuid")]) == "error"

	mounts := {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}
	_outcome([_pod(own, object.union(fresh, {"initContainers": [object.union(root, mounts)]})), _grant("anyuid")]) == ""

	# It comes too late for an init container.
	early := object.union(fresh, {"initContainers": [object.union(own, mounts)]})
	_outcome([_pod(root, early), _grant("anyuid")]) == "error"
}

test_a_claim_may_already_be_a_fixed_users[name] if {
	claim := [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
	some name, [owner, volumes, want] in {
		"claim": ["7:7", claim, "undecided"],
		"claim template": ["7", [], "undecided"],
		"by name": ["app", claim, "undecided"],
		"another user": ["5", claim, "error"],
		"another group": ["7:5", claim, "error"],
		"emptyDir": ["7", [{"name": "data", "emptyDir": {}}], "error"],
		"ephemeral": ["7", [{"name": "data", "ephemeral": {}}], "error"],
	}
	container := {"command": ["chown", "-R", owner, "/data"], "securityContext": {"runAsUser": 7, "runAsGroup": 7}}
	_outcome([_pod(container, {"volumes": volumes}), _grant("nonroot-v2")]) == want
}

test_scripts[name] if {
	whole := {"configMap": {"name": "a"}}
	renamed := {"configMap": {"name": "a", "items": [{"key": "run.sh", "path": "bin/go"}]}}
	some name, [volume, mount, fields, want] in {
		"absolute": [whole, {}, {"command": ["/s/run.sh"]}, "error"],
		"arguments only": [whole, {}, {"args": ["sh", "/s/run.sh"]}, "error"],
		"relative": [whole, {}, {"command": ["sh"], "args": ["run.sh"], "workingDir": "/s"}, "error"],
		"standard input": [whole, {}, {"command": ["sh", "-c", "sh < /s/run.sh"]}, "error"],
		"subPath": [whole, {"subPath": "run.sh"}, {"command": ["sh", "/s"]}, "error"],
		"items": [renamed, {}, {"command": ["/s/bin/go"]}, "error"],
		"subPath of a directory": [renamed, {"subPath": "bin"}, {"command": ["/s/go"]}, "error"],
		"projected": [{"projected": {"sources": [{"secret": {}}, whole]}}, {}, {"command": ["/s/run.sh"]}, "error"],
		"hook": [whole, {}, {"lifecycle": {"postStart": {"exec": {"command": ["/s/run.sh"]}}}}, "error"],
		"left out of items": [renamed, {}, {"command": ["/s/run.sh"]}, ""],
		"another script": [whole, {}, {"command": ["/s/other.sh"]}, ""],
		"only mounted": [whole, {}, {}, ""],
		"stop hook": [whole, {}, {"lifecycle": {"preStop": {"exec": {"command": ["/s/run.sh"]}}}}, ""],
	}
	_outcome([_mounting(volume, mount, fields), _map]) == want
}

test_variables[name] if {
	some name, [fields, want] in {
		"literal": [{"env": [{"name": "FIX", "value": "yes"}]}, "error"],
		"key": [{"env": [{"name": "FIX", "valueFrom": {"configMapKeyRef": {"name": "a", "key": "FIX"}}}]}, ""],
		"whole map": [{"envFrom": [{"configMapRef": {"name": "a"}}]}, ""],
		"secret": [{"env": [{"name": "FIX", "valueFrom": {"secretKeyRef": {}}}]}, "error"],
	}
	container := object.union({"command": ["sh", "-c", `if [ "$FIX" = yes ]; then chown 5 /x; fi`]}, fields)
	_outcome([_pod(container, {}), _map]) == want
}

test_points_at_the_argument_and_names_the_line if {
	pod := _mounting({"configMap": {"name": "a"}}, {}, {"command": ["sh"], "args": ["-e", "/s/run.sh"]})
	found := rule.findings with input as _given([pod, _map])
	[finding] := sort(found)
	[finding.container, finding.path] == ["app", ["spec", "containers", 0, "args", 1]]
	endswith(finding.message, "runs it as an assigned UID, but chown at /s/run.sh:1 gives files to 5")
}

_volumes := [{"name": "data", "emptyDir": {}}, {"name": "conf", "configMap": {"name": "a"}}]

_mounts := [
	{"name": "data", "mountPath": "/data"}, {"name": "conf", "mountPath": "/data/conf"},
	{"name": "data", "mountPath": "/view", "readOnly": true}, {"name": "data", "mountPath": "/view/open"},
]

_mounted(script, context) := _pod(
	{"command": ["sh", "-c", script], "securityContext": context, "volumeMounts": _mounts},
	{"volumes": _volumes},
)

_on(distro, objects) := ensemble.input({"cluster": {"distro": distro}, "objects": objects})

_bare_root := {"runAsUser": 0, "capabilities": {"drop": ["ALL"]}}

test_without_sccs[name] if {
	bare := {"capabilities": {"drop": ["ALL"]}}
	some name, [script, context, want] in {
		"image's user": ["chown 5 /data", {}, ""],
		"root": ["chown 5 /data", {"runAsUser": 0}, ""],
		"root without capabilities": ["chown 5 /data", _bare_root, "error"],
		"root changes the mode of its own": ["chmod 700 /data", _bare_root, ""],
		"any user without capabilities": ["chown 5 /data", bare, "error"],
		"perhaps the image's own user": ["chown 5 /data/x", bare, "undecided"],
		"another user": ["chown 5 /data/x", {"runAsUser": 7}, "error"],
		"its own user": ["chown 7:7 /data/x", {"runAsUser": 7}, ""],
		"mode of the top directory": ["chmod 770 /data", {"runAsNonRoot": true}, "error"],
		"ConfigMap": ["chmod +x /data/conf/run.sh", {}, "error"],
		"ConfigMap, only if root": ["[ $(id -u) != 0 ] || chmod +x /data/conf/run.sh", {}, ""],
		"name like a ConfigMap's": ["chmod +x /data/config", {}, ""],
		"ConfigMap below": ["chown -R 5 /data", {}, "error"],
		"ConfigMap below a star": ["chown -R 5 /data/*", {}, "error"],
		"read-only mount": ["chown 5 /view/x", {}, "error"],
		"writable mount inside it": ["chown -R 5 /view/open", {}, ""],
		"read-only root": ["chown 5 /etc/x", {"readOnlyRootFilesystem": true}, "warning"],
		"volume on a read-only root": ["chown 5 /data/x", {"readOnlyRootFilesystem": true}, ""],
	}
	said := _said with input as _on("kubernetes", [_mounted(script, context)])
	concat(" ", said) == want
}

test_a_namespace_without_sccs_is_judged_too if {
	_outcome([object.union(_running("chown 5 /x", _bare_root), {"metadata": {"namespace": "kube-system"}})]) == "error"
}

test_a_custom_resource_is_judged_too if {
	spec := {"podTemplate": {"spec": _running("chown 5 /x", {}).spec}}
	_outcome([{"apiVersion": "a.io/v1", "kind": "Widget", "metadata": _metadata, "spec": spec}]) == "error"
}

test_help_ends_the_finding[name] if {
	script := "chown 5 /data"
	guarded := `if [ "$(id -u)" = 0 ]; then chown 5 /data; fi`
	some name, [distro, scc, before, help, after] in {
		"assigned UID": ["openshift", "restricted", [script, {}], "$(id -u)", [guarded, {}]],
		"fixed UID": ["kubernetes", "", [script, {"runAsUser": 7}], "$(id -u)", [guarded, {"runAsUser": 7}]],
		"capability": [
			"kubernetes", "", [script, _bare_root], "put CHOWN in capabilities.add",
			[script, object.union(_bare_root, {"capabilities": {"add": ["CHOWN"]}})],
		],
		"capability under anyuid": [
			"openshift", "anyuid", [script, _bare_root], "take CHOWN and ALL out of capabilities.drop",
			[script, {"runAsUser": 0}],
		],
		"read-only mount": [
			"kubernetes", "", ["chmod +x /data/conf/a", {}], "copy the files to an emptyDir",
			["cp /data/conf/a /data/a && chmod +x /data/a", {}],
		],
		"mount below": ["kubernetes", "", ["chown -R 5 /data", {}], "only the writable", ["chown -R 5 /data/db", {}]],
	}
	found := rule.findings with input as _on(distro, [_mounted(before[0], before[1]), _grant(scc)])
	[finding] := sort(found)
	contains(finding.help, help)
	contains(finding.help, "id -u") == contains(help, "id -u")
	left := _said with input as _on(distro, [_mounted(after[0], after[1]), _grant(scc)])
	left == set()
}
