package ensemble.rules["pod-security_test"]

import data.ensemble.rules["pod-security"] as rule

_enforce := "pod-security.kubernetes.io/enforce"

_namespace(labels) := {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": labels}}

_pod(spec) := {
	"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "namespace": "shop"},
	"spec": object.union({"containers": [{"name": "main", "image": "web:1"}]}, spec),
}

_secured(context) := {"containers": [{"name": "main", "image": "web:1", "securityContext": context}]}

_grant(name) := {
	"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "scc", "namespace": "shop"},
	"roleRef": {"kind": "ClusterRole", "name": concat("", ["system:openshift:scc:", name])},
	"subjects": [{"kind": "ServiceAccount", "name": "default", "namespace": "shop"}],
}

_given(cluster, labels, objects) := given if {
	facts := object.union({"distro": "kubernetes"}, cluster)
	given := ensemble.input({"cluster": facts, "context": [_namespace(labels)], "objects": objects})
}

_places(cluster, labels, objects) := {concat(".", [sprintf("%v", [step]) | some step in finding.path]) |
	some finding in got
} if {
	got := rule.findings with input as _given(cluster, labels, objects)
}

test_points_at_the_setting[name] if {
	some name, [spec, want] in {
		"nothing": [{}, set()],
		"host": [{"hostPID": true}, {"spec.hostPID"}],
		"volume": [{"volumes": [{"name": "a"}, {"name": "b", "hostPath": {"path": "/"}}]}, {"spec.volumes.1"}],
		"privileged": [_secured({"privileged": true}), {"spec.containers.0.securityContext.privileged"}],
		"sysctl": [{"securityContext": {"sysctls": [{"name": "kernel.msgmax"}]}}, {"spec.securityContext.sysctls"}],
	}
	_places({}, {_enforce: "baseline"}, [_pod(spec)]) == want
}

test_only_a_sound_enforce_label_counts[name] if {
	some name, labels in {
		"warn": {"pod-security.kubernetes.io/warn": "restricted"},
		"privileged": {_enforce: "privileged"},
		"variable": {_enforce: "${LEVEL}"},
	}
	_places({}, labels, [_pod({"hostPID": true})]) == set()
}

# Since 1.34 the baseline level refuses a probe of another host.
test_versions[name] if {
	pod := _pod({"containers": [{"name": "main", "livenessProbe": {"tcpSocket": {"host": "db", "port": 80}}}]})
	some name, [version, pinned, want] in {
		"new": ["1.34", "latest", 1],
		"old": ["1.33", "latest", 0],
		"pinned": ["1.34", "v1.33", 0],
		"unknown": ["", "latest", 0],
	}
	labels := {_enforce: "baseline", "pod-security.kubernetes.io/enforce-version": pinned}
	count(_places({"version": version}, labels, [pod])) == want
}

test_the_winning_scc_fills_in[name] if {
	some name, [objects, want] in {
		"restricted-v2": [[_pod({})], 0],
		"nonroot-v2": [[_pod(_secured({"runAsUser": 1000})), _grant("nonroot-v2")], 0],
		"anyuid": [[_pod({}), _grant("anyuid")], 1],
		"none wins": [[_pod({"hostPID": true})], 0],
	}
	count(_places({"distro": "openshift"}, {_enforce: "restricted"}, objects)) == want
}

test_a_variable_leaves_it_undecided if {
	given := _given({}, {_enforce: "restricted"}, [_pod(_secured({"allowPrivilegeEscalation": "${ESCALATE}"}))])
	rule.findings == set() with input as given
	got := rule.undecided with input as given
	{entry.fact | some entry in got} == {"${ESCALATE}"}
}

_host_pod := _pod({"hostPID": true})

test_an_application_labels_its_namespace[name] if {
	some name, [options, objects, want] in {
		"managed": [["CreateNamespace=true"], [_host_pod], 1],
		"not created": [[], [_host_pod], 0],
		"a manifest wins": [["CreateNamespace=true"], [_namespace({}), _host_pod], 0],
	}
	policy := {"syncOptions": options, "managedNamespaceMetadata": {"labels": {_enforce: "baseline"}}}
	application := {
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "web", "namespace": "argocd"},
		"spec": {"destination": {"namespace": "shop"}, "syncPolicy": policy},
	}
	given := ensemble.input({
		"cluster": {"distro": "kubernetes"},
		"objects": objects,
		"units": {"app": {"owners": [{"object": application}]}},
	})
	count(rule.findings) == want with input as given
}

test_an_application_in_context_labels_its_namespace if {
	policy := {"syncOptions": ["CreateNamespace=true"], "managedNamespaceMetadata": {"labels": {_enforce: "baseline"}}}
	application := {
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "web", "namespace": "argocd"},
		"spec": {"source": {"path": "app"}, "destination": {"namespace": "shop"}, "syncPolicy": policy},
	}
	given := ensemble.input({
		"cluster": {"distro": "kubernetes"},
		"objects": [_host_pod],
		"context": [application],
		"units": {"app": {"dirs": ["app"]}},
	})
	count(rule.findings) == 1 with input as given
}
