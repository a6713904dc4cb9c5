package ensemble.lib.scc_test

import data.ensemble.lib.scc
import data.ensemble.lib.scc_advice
import data.ensemble.lib.values
import data.ensemble.lib.workloads

_object(version, kind, metadata, fields) := object.union(
	{"apiVersion": version, "kind": kind, "metadata": metadata},
	fields,
)

_pod_in(metadata, spec) := _object("v1", "Pod", object.union({"name": "web"}, metadata), {"spec": object.union(
	{"serviceAccountName": "web", "containers": [{"name": "app"}]},
	spec,
)})

_pod(spec) := _pod_in({"namespace": "shop"}, spec)

_context(fields) := _pod({"securityContext": fields})

_container(fields) := _pod({"containers": [{"name": "app", "securityContext": fields}]})

_annotated(annotations, spec) := _pod_in({"namespace": "shop", "annotations": annotations}, spec)

_pinned(name, spec) := _annotated({"openshift.io/required-scc": name}, spec)

_rbac(kind, metadata, fields) := _object("rbac.authorization.k8s.io/v1", kind, metadata, fields)

_web := {"kind": "ServiceAccount", "name": "web", "namespace": "shop"}

_bind_in(namespace, role) := _rbac("RoleBinding", {"name": role, "namespace": namespace}, {
	"roleRef": {"kind": "ClusterRole", "name": role},
	"subjects": [_web],
})

_bind(role) := _bind_in("shop", role)

_grant(name) := _bind(concat("", ["system:openshift:scc:", name]))

_role(fields) := _rbac("ClusterRole", {"name": "scc"}, {"rules": [object.union(
	{"apiGroups": ["security.openshift.io"], "resources": ["securitycontextconstraints"], "verbs": ["use"]},
	fields,
)]})

_custom(fields) := _object("security.openshift.io/v1", "SecurityContextConstraints", {"name": "own"}, object.union(
	{
		"runAsUser": {"type": "MustRunAsRange"}, "seLinuxContext": {"type": "MustRunAs"},
		"users": ["system:serviceaccount:shop:web"],
	},
	fields,
))

_namespace(metadata) := _object("v1", "Namespace", object.union({"name": "shop"}, metadata), {})

_declared(key, value) := _namespace({"annotations": {concat("", ["openshift.io/sa.scc.", key]): value}})

_uid(id) := _context({"runAsUser": id})

_volume(source) := _pod({"volumes": [object.union({"name": "v"}, source)]})

_sysctl(name) := _context({"sysctls": [{"name": name, "value": "1"}]})

_given(objects) := ensemble.input({"cluster": {"distro": "openshift"}, "objects": objects})

# The faults, or for an undecided pod the missing facts.
_outcome(objects) := found if {
	found := _said with input as _given(objects)
}

_said := {fault | some result in scc.refused; some fault in scc.faults(result)} | {entry.fact |
	some fault in ["runAsUser", "fsGroup", "rest"]
	some entry in scc.undecided(fault)
}

_root := {"securityContext": {"runAsUser": 0}}

_any_user(fields) := _custom(object.union({"runAsUser": {"type": "RunAsAny"}}, fields))

_projecting(source) := _pod(object.union(_root, {"volumes": [{"name": "v", "projected": {"sources": [source]}}]}))

_no_token := _object(
	"v1", "ServiceAccount", {"name": "web", "namespace": "shop"},
	{"automountServiceAccountToken": false},
)

_no_escalation := _custom({"allowPrivilegedContainer": true, "allowPrivilegeEscalation": false})

_restricted(fields) := _object(
	"security.openshift.io/v1", "SecurityContextConstraints", {"name": "restricted-v2"},
	object.union(data.ensemble.tables.scc.stock["restricted-v2"], fields),
)

_resource(version, kind, spec) := _object(version, kind, {"name": "web", "namespace": "shop"}, {"spec": spec})

_widget(spec) := _resource("example.com/v1", "Widget", {"podTemplate": {"spec": spec}})

_alertmanager(spec) := _resource(
	"monitoring.coreos.com/v1", "Alertmanager",
	object.union({"serviceAccountName": "web"}, spec),
)

_solr(spec) := _resource("solr.apache.org/v1beta1", "SolrCloud", object.union(
	{"customSolrKubeOptions": {"podOptions": {"serviceAccountName": "web"}}},
	spec,
))

_admitted := {
	"token as a secret": [_uid(0), _any_user({"volumes": ["secret"]})],
	"no token for the pod": [
		_pod(object.union(_root, {"automountServiceAccountToken": false})),
		_any_user({"volumes": ["none"]}),
	],
	"no token for the account": [_uid(0), _no_token, _any_user({"volumes": ["none"]})],
	"token's place taken": [
		_pod(object.union(_root, {"containers": [{"volumeMounts": [{
			"name": "v",
			"mountPath": "/var/run/secrets/kubernetes.io/serviceaccount",
		}]}]})),
		_any_user({"volumes": ["none"]}),
	],
	"projected like a token": [
		_projecting({"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}}),
		_any_user({"volumes": ["secret"]}),
	],
	"empty level": [
		_context({"runAsUser": 0, "seLinuxOptions": {"level": "s0:c1,c2"}}), _declared("mcs", "s0:c1,c2"),
		_any_user({"seLinuxContext": {"seLinuxOptions": {"level": ""}}}),
	],
	"profile of no container": [_annotated({"container.seccomp.security.alpha.kubernetes.io/gone": "unconfined"}, {})],
	"escalation said outright": [
		_container({"privileged": true, "allowPrivilegeEscalation": true}),
		_no_escalation, _grant("privileged"),
	],
	"stock restricted-v2 in sight": [_container({"readOnlyRootFilesystem": false}), _restricted({})],
	"template with a granted account": [_widget({"serviceAccountName": "web", "hostPID": true}), _grant("hostaccess")],
	"Solr's unused host path": [
		_solr({"dataStorage": {"persistent": {}, "ephemeral": {"hostPath": {}}}}),
		_grant("nonroot-v2"),
	],
	"first of range": [_uid(5000), _declared("uid-range", "5000/10")],
	"last of range": [_uid(5009), _declared("uid-range", "5000/10")],
	"last of dashed range": [_uid(5010), _declared("uid-range", "5000-5010")],
	"group from UID range": [_context({"fsGroup": 5000}), _declared("uid-range", "5000/10")],
	"first group block": [_context({"fsGroup": 70}), _declared("supplemental-groups", "70/5,90/5")],
	"later block as extra group": [
		_pod({"hostNetwork": true, "securityContext": {"supplementalGroups": [91]}}),
		_declared("supplemental-groups", "70/5,90/5"), _grant("hostnetwork-v2"),
	],
	"overridden pod UID": [
		_pod({
			"securityContext": {"runAsUser": 0},
			"containers": [{"name": "app", "securityContext": {"runAsUser": 7}}],
		}),
		_grant("nonroot"),
	],
	"run level": [_uid(0), _namespace({"labels": {"openshift.io/run-level": "1"}})],
	"default namespace": [_pod_in({"namespace": "default"}, {"hostPID": true})],
	"windows": [_pod({"os": {"name": "windows"}, "hostNetwork": true})],
	"cluster-admin": [_container({"privileged": true}), _bind("cluster-admin")],
	"role for every SCC": [_pod({"hostIPC": true}), _role({}), _bind("scc")],
	"deprecated account field": [
		_pod({"serviceAccountName": "", "serviceAccount": "web", "hostPID": true}),
		_grant("hostaccess"),
	],
	"nfs": [_volume({"nfs": {}}), _grant("hostmount-anyuid")],
	"a key that is no volume type": [_volume({"emptydir": {}})],
	"safe sysctl": [_sysctl("net.ipv4.ip_unprivileged_port_start")],
	"namespace's level": [_context({"seLinuxOptions": {"level": "s0:c5,c26"}}), _declared("mcs", "s0:c26,c5")],
	"any SELinux": [_container({"seLinuxOptions": {"type": "spc_t"}}), _grant("hostmount-anyuid-v2")],
	"runAsNonRoot false alone": [_context({"runAsNonRoot": false})],
	"port without host port": [_pod({"containers": [{"name": "app", "ports": [{"containerPort": 1, "hostPort": 0}]}]})],
	"nested": [
		_pod({"hostUsers": false, "securityContext": {"runAsUser": 0, "fsGroup": 0}}),
		_grant("nested-container"),
	],
	"pinned and granted": [_pinned("anyuid", {"securityContext": {"runAsUser": 0}}), _grant("anyuid")],
	"custom UID": [_uid(7), _custom({"runAsUser": {"type": "MustRunAs", "uid": 7}})],
	"custom range": [_uid(9), _custom({"runAsUser": {"uidRangeMin": 7, "uidRangeMax": 9}})],
	"custom group default": [_context({"fsGroup": 3}), _custom({})],
	"custom group range": [
		_context({"fsGroup": 3}),
		_custom({"fsGroup": {"type": "MustRunAs", "ranges": [{"min": 1, "max": 3}]}}),
	],
	"custom for a group": [
		_pod({"hostPID": true}),
		_custom({"allowHostPID": true, "users": [], "groups": ["system:serviceaccounts:shop"]}),
	],
	"custom default capability": [
		_container({"capabilities": {"add": ["KILL"]}}),
		_custom({"defaultAddCapabilities": ["KILL"]}),
	],
	"custom escalation default": [_container({"allowPrivilegeEscalation": true}), _custom({})],
	"custom volumes default": [_volume({"iscsi": {}}), _custom({})],
	"custom volume spelling": [_volume({"cephfs": {}}), _custom({"volumes": ["cephFS", "secret"]})],
	"custom host directory": [
		_volume({"hostPath": {}}),
		_custom({"allowHostDirVolumePlugin": true, "volumes": ["secret"]}),
	],
	"custom sysctl": [_sysctl("net.core.somaxconn"), _custom({"allowedUnsafeSysctls": ["net.*"]})],
	"custom profile": [
		_context({"seccompProfile": {"type": "Localhost", "localhostProfile": "a.json"}}),
		_custom({"seccompProfiles": ["localhost/a.json"]}),
	],
}

test_admits[name] if {
	some name, objects in _admitted
	_outcome(objects) == set()
}

_bad_uid := {
	"past the range": [_uid(5010), _declared("uid-range", "5000/10")],
	"large": [_uid(1000650000)],
	"quoted": [_uid("5000"), _declared("uid-range", "5000/10")],
	"other openshift namespace": [_pod_in({"namespace": "openshift-logging"}, {"securityContext": {"runAsUser": 7}})],
	"other run level": [_uid(7), _namespace({"labels": {"openshift.io/run-level": "2"}})],
	"grant elsewhere": [_uid(7), _bind_in("other", "system:openshift:scc:anyuid")],
	"get is not use": [_uid(7), _role({"verbs": ["get", "list"]}), _bind("scc")],
	"admin": [_uid(7), _bind("admin"), _bind("system:auth-delegator")],
	"restricted": [_uid(7), _grant("restricted")],
	"stray role": [_uid(7), _bind("metrics-reader"), _bind("cluster-monitoring-view"), _grant("hostmount")],
	"SCC named as a role": [_uid(7), _bind("anyuid")],
	"runAsNonRoot false": [_context({"runAsUser": 7, "runAsNonRoot": false}), _grant("nonroot-v2")],
	"below restricted-v3": [_pod({"hostUsers": false, "securityContext": {"runAsUser": 999}})],
	"restricted-v3 needs a user namespace": [_uid(1000)],
	"host network granted": [_pod({"hostNetwork": true, "securityContext": {"runAsUser": 7}}), _grant("hostnetwork")],
	"custom has no role of its own": [_uid(7), _grant("own"), _custom({"runAsUser": {"type": "RunAsAny"}, "users": []})],
}

test_blames_the_uid[name] if {
	some name, objects in _bad_uid
	_outcome(objects) == {"runAsUser"}
}

_bad_rest := {
	"token volume": [_pod({"hostPID": true}), _custom({"allowHostPID": true, "volumes": ["configMap"]})],
	"token against the account": [
		_pod({"hostPID": true, "automountServiceAccountToken": true}), _no_token,
		_custom({"allowHostPID": true, "volumes": ["none"]}),
	],
	"projected whole ConfigMap": [
		_projecting({"configMap": {"name": "kube-root-ca.crt"}}),
		_any_user({"volumes": ["secret"]}),
	],
	"projected other field": [
		_projecting({"downwardAPI": {"items": [{"path": "namespace", "fieldRef": {"fieldPath": "metadata.name"}}]}}),
		_any_user({"volumes": ["secret"]}),
	],
	"claim template": [
		_resource("apps/v1", "StatefulSet", {"template": _uid(0), "volumeClaimTemplates": [{"metadata": {"name": "v"}}]}),
		_any_user({"volumes": ["secret"]}),
	],
	"operator's volumes": [_alertmanager(_root), _any_user({"volumes": ["secret", "projected"]})],
	"Alertmanager on the host's network": [_alertmanager({"hostNetwork": true})],
	"Solr's host path": [_solr({"dataStorage": {"ephemeral": {"hostPath": {}}}}), _grant("nonroot-v2")],
	"Solr's backup volume": [_solr({"backupRepositories": [{"volume": {"source": {"nfs": {}}}}]}), _grant("nonroot-v2")],
	"privileged without escalation": [_container({"privileged": true}), _no_escalation],
	"the invalid winner hides privileged": [_container({"privileged": true}), _no_escalation, _grant("privileged")],
	"CAP_SYS_ADMIN without escalation": [
		_container({"capabilities": {"add": ["CAP_SYS_ADMIN"]}}),
		_custom({"allowedCapabilities": ["*"], "allowPrivilegeEscalation": false}),
	],
	"tightened root": [_container({"readOnlyRootFilesystem": false}), _restricted({"readOnlyRootFilesystem": true})],
	"tightened volumes": [_volume({"csi": {}}), _restricted({"volumes": ["projected"]})],
	"container's profile": [_annotated({"container.seccomp.security.alpha.kubernetes.io/app": "unconfined"}, {})],
	"template": [_widget({"initContainers": [{"name": "i", "securityContext": {"privileged": true}}]})],
	"template with another account": [_widget({"serviceAccountName": "other", "hostPID": true}), _grant("hostaccess")],
	"host port": [_pod({"containers": [{"name": "app", "ports": [{"hostPort": 80}]}]})],
	"port on the host's network": [
		_pod({"hostNetwork": true, "containers": [{"name": "app", "ports": [{"containerPort": 80}]}]}),
		_custom({"allowHostNetwork": true}),
	],
	"init container": [_pod({"initContainers": [{"name": "i", "securityContext": {"privileged": true}}]})],
	"escalation": [_container({"allowPrivilegeEscalation": true}), _grant("nonroot-v2")],
	"capability": [_container({"capabilities": {"add": ["NET_ADMIN"]}}), _grant("anyuid")],
	"prefixed capability": [_container({"capabilities": {"add": ["CAP_NET_BIND_SERVICE"]}})],
	"unconfined": [_container({"seccompProfile": {"type": "Unconfined"}})],
	"seccomp annotation": [_annotated({"seccomp.security.alpha.kubernetes.io/pod": "unconfined"}, {})],
	"nfs": [_volume({"nfs": {}}), _grant("hostaccess")],
	"unsafe sysctl": [_sysctl("net.core.somaxconn")],
	"forbidden sysctl": [_sysctl("net.a"), _custom({"allowedUnsafeSysctls": ["*"], "forbiddenSysctls": ["net.*"]})],
	"SELinux type": [_context({"seLinuxOptions": {"type": "spc_t"}}), _grant("anyuid")],
	"extra group": [_pod({"hostNetwork": true, "securityContext": {"supplementalGroups": [5]}}), _grant("hostnetwork")],
	"grants do not add up": [
		_pod({"hostNetwork": true, "securityContext": {"runAsUser": 0}}),
		_grant("anyuid"), _grant("hostnetwork"),
	],
	"listed hostPath is not enough": [_volume({"hostPath": {}}), _custom({"volumes": ["*", "hostPath"]})],
	"flex driver": [_volume({"flexVolume": {"driver": "a"}}), _custom({"allowedFlexVolumes": [{"driver": "b"}]})],
	"writable root": [
		_container({"privileged": true, "readOnlyRootFilesystem": false}),
		_custom({"allowPrivilegedContainer": true, "readOnlyRootFilesystem": true}),
	],
	"pinned without a grant": [_pinned("anyuid", {})],
	"pinned to nothing": [_pinned("none", {})],
	"pinned without a user namespace": [_pinned("restricted-v3", {})],
}

test_blames_the_rest[name] if {
	some name, objects in _bad_rest
	_outcome(objects) == {"rest"}
}

test_a_range_in_context_outlives_the_overlays_namespace if {
	said := _said with input as _with_context([_uid(5000), _namespace({})], [_declared("uid-range", "5000/10")])
	said == set()
}

test_a_saved_project_declares_the_range if {
	project := object.union(_declared("uid-range", "7/1"), {"apiVersion": "project.openshift.io/v1", "kind": "Project"})
	said := _said with input as _with_context([_uid(7)], [project])
	said == set()
}

test_a_role_not_in_sight_grants_only_the_scc_in_its_name if {
	said := _said with input as _with_context([_uid(7), _grant("own")], [_custom({"users": []})])
	said == {"runAsUser"}
}

_with_context(objects, context) := ensemble.input({
	"cluster": {"distro": "openshift"},
	"objects": objects,
	"context": context,
})

test_shares_the_blame if {
	pod := _pod({"hostPID": true, "securityContext": {"runAsUser": 0, "fsGroup": 0}})
	_outcome([pod]) == {"runAsUser", "fsGroup", "rest"}
}

_to_all(binding) := object.union(binding, {"subjects": [{"kind": "Group", "name": "system:serviceaccounts:shop"}]})

_unplace(binding, overlay) := object.union(
	json.remove(binding, ["metadata/namespace", "subjects/0/namespace"]),
	{"ensemble": {"overlay": overlay}},
)

_at_home(namespace, binding) := object.union(binding, {
	"metadata": {"namespace": namespace},
	"subjects": [object.union(_web, {"namespace": namespace})],
})

test_names_what_is_missing[name] if {
	unplaced := _pod_in({}, {"securityContext": {"runAsUser": 7}})
	some name, [objects, want] in {
		"role": [[_uid(7), _bind("team-scc")], {"ClusterRole team-scc in context"}],
		"role of an SCC": [[_uid(7), _grant("ci")], {"ClusterRole system:openshift:scc:ci in context"}],
		"SCC": [[_uid(7), _role({"resourceNames": ["ci"]}), _bind("scc")], {"SecurityContextConstraints ci in context"}],
		"namespace of a binding": [[unplaced, _grant("anyuid")], {"the overlay's namespace"}],
		"namespace of a user": [[unplaced, _custom({"runAsUser": {"type": "RunAsAny"}})], {"the overlay's namespace"}],
		"namespace of a group": [[unplaced, _to_all(_grant("anyuid"))], {"the overlay's namespace"}],
		"unplaced binding": [[_uid(7), json.remove(_grant("anyuid"), ["metadata/namespace"])], {"the overlay's namespace"}],
		"one unknown namespace": [[unplaced, _unplace(_grant("anyuid"), "app")], set()],
		"two unknown namespaces": [[unplaced, _unplace(_grant("anyuid"), "other")], {"runAsUser"}],
		"unknown is not default": [[unplaced, _at_home("default", _grant("anyuid"))], {"runAsUser"}],
		"a binding away from its account": [[unplaced, _bind_in("other", "system:openshift:scc:anyuid")], {"runAsUser"}],
		"a grant that would not help": [[unplaced, _grant("hostnetwork")], {"runAsUser"}],
		"operator's account": [[_widget(_root), _grant("anyuid")], {"the ServiceAccount that the operator gives these pods"}],
		"operator's grants": [
			[_widget(_root), _role({"apiGroups": ["security.openshift.io", "example.com"]})],
			{"the SCCs that the operator grants to these pods"},
		],
		"operator's namespace": [
			[_object("example.com/v1", "ClusterWidget", {"name": "a"}, {"spec": {"podTemplate": _root}})],
			{"the namespace in which the operator runs these pods"},
		],
		"variable UID": [[_context({"runAsUser": "${UID}", "fsGroup": 1})], {"${UID}", "fsGroup"}],
		"variable UID under anyuid": [[_uid("${UID}"), _grant("anyuid")], set()],
		"variable range": [[_uid(7), _declared("uid-range", "${RANGE}")], {"${RANGE}"}],
		"variable account": [[_pod({"serviceAccountName": "${SA}", "hostPID": true})], {"${SA}"}],
	}
	_outcome(objects) == want
}

test_tries_by_priority_then_strictness if {
	grants := [_grant(name) | some name in ["privileged", "nonroot", "hostaccess", "anyuid", "nonroot-v2", "restricted"]]
	winners := _winners with input as _given(array.concat(grants, [_pod({})]))
	winners == ["anyuid", "restricted-v2", "restricted", "nonroot-v2", "nonroot", "hostaccess", "privileged"]
}

_winners := scc.verdict(workloads.all[0]).winners

test_the_controllers_grants_count_for_a_bare_pod if {
	cluster := {"distro": "openshift", "controller": "flux"}
	bare := _said with input as ensemble.input({"cluster": cluster, "objects": [_uid(0)]})
	bare == {"the SCCs of the controller that creates this bare Pod"}

	job := _resource("batch/v1", "Job", {"template": _uid(0)})
	made := _said with input as ensemble.input({"cluster": cluster, "objects": [job]})
	made == {"runAsUser"}
}

_help := scc_advice.whole_pod(scc.refused[0])

_keeping := scc_advice.to_keep_ids(scc.refused[0])

_pod_path := scc.refused[0].pod.path

# Does to the first object what one clause of a help says, reading nothing but its text.
_following(clause, objects) := array.flatten([[edited], array.slice(objects, 1, count(objects)), grants]) if {
	at := _pod_path with input as _given(objects)
	named := {name | some list in _captured(`remove (.*?) in this overlay`, clause); some name in split(list, ", ")}
	removed := _paths_named(named, objects[0], at)
	count(removed) == count(named)
	places := {
		"automountServiceAccountToken: false": ["automountServiceAccountToken"], "hostUsers: false": ["hostUsers"],
		"allowPrivilegeEscalation: true": ["containers", 0, "securityContext", "allowPrivilegeEscalation"],
	}
	edited := json.patch(objects[0], array.concat(
		[{"op": "remove", "path": path} | some path in array.reverse(sort(removed))],
		[{"op": "add", "path": array.concat(at, places[setting]), "value": endswith(setting, "true")} |
			some setting in _captured(`set (\w+: \w+)`, clause)
		],
	))
	grants := [_bind(role) | some role in _captured(`bind the ClusterRole (\S+) to ServiceAccount web`, clause)]
}

_paths_named(names, item, at) := {path |
	walk(item, [path, _])
	some spelling in [path, array.slice(path, count(at), count(path))]
	values.dotted(spelling) in names
}

_captured(pattern, text) := [match[1] | some match in regex.find_all_string_submatch_n(pattern, text, -1)]

_hardened_root := _pod({
	"securityContext": {"runAsUser": 0, "fsGroup": 0, "seccompProfile": {"type": "RuntimeDefault"}},
	"containers": [{"name": "app", "securityContext": {"runAsUser": 7}}, {"name": "other"}],
})

_mixed := {
	"IDs and a profile": [_hardened_root],
	"IDs and a label": [_context({"runAsUser": 7, "fsGroup": 7, "seLinuxOptions": {"type": "spc_t"}})],
	"IDs on the host's network": [_pod({"hostNetwork": true, "securityContext": {"runAsUser": 7}})],
	"host path and a profile": [object.union(_hardened_root, {"spec": {"volumes": [{"name": "v", "hostPath": {}}]}})],
	"hidden UID": [_pod(object.union(_root, {"hostPID": true, "containers": [{"securityContext": {"runAsUser": 7}}]}))],
	"Solr's own group": [_solr({"dataStorage": {"ephemeral": {"hostPath": {}}}})],
}

_clauses_admit(objects) if {
	help := _help with input as _given(objects)
	every clause in split(help, "; or, ") {
		_outcome(_following(clause, objects)) == set()
	}
}

test_help_for_ids_and_more_gets_the_pod_admitted[name] if {
	some name in ["IDs and a profile", "IDs on the host's network", "hidden UID"]
	_clauses_admit(_mixed[name])
}

test_help_for_an_operators_default_gets_the_pod_admitted if _clauses_admit(_mixed["Solr's own group"])

test_help_for_the_rest_gets_the_pod_admitted[name] if {
	some name in ["token volume", "the invalid winner hides privileged", "pinned without a user namespace"]
	_clauses_admit(_bad_rest[name])
}

test_help_to_keep_the_ids_gets_the_pod_admitted if {
	keeping := _keeping with input as _given([_hardened_root])
	_outcome(_following(keeping, [_hardened_root])) == set()
}

test_a_volume_goes_with_its_mounts if {
	help := _help with input as _given([_volume({"nfs": {}})])
	startswith(help, "remove volumes[0] in this overlay and take those volumes out of volumeMounts; or,")
}

_offered(text) := _captured(`scc:(\S+)`, text)

test_offers_no_wider_scc_than_the_pod_needs[name] if {
	some name, want in {
		"IDs and a profile": [],
		"IDs on the host's network": ["hostnetwork-v2"],
		"host path and a profile": ["hostmount-anyuid"],
	}
	help := _help with input as _given(_mixed[name])
	_offered(help) == want
}

test_offers_no_host_access_to_keep_an_id[name] if {
	some name, want in {"IDs and a label": ["nonroot-v2"], "IDs on the host's network": []}
	keeping := _keeping with input as _given(_mixed[name])
	_offered(keeping) == want
}
