package ensemble.lib.workloads_test

import data.ensemble.lib.workloads

_object(version, kind, spec) := {"apiVersion": version, "kind": kind, "metadata": {"name": "a"}, "spec": spec}

_spec := {"containers": [{"name": "app"}, "mistyped"], "initContainers": [{"name": "first"}]}

_template := {"template": {"spec": _spec}}

_given(parts) := ensemble.input(whole) if whole := object.union({"cluster": {"distro": "kubernetes"}}, parts)

_pods(parts) := found if {
	found := workloads.all with input as _given(parts)
}

test_finds_the_containers_of[kind] if {
	some [version, kind, spec] in [
		["v1", "Pod", _spec], ["v1", "ReplicationController", _template],
		["apps/v1", "DaemonSet", _template], ["apps/v1", "Deployment", _template],
		["apps/v1", "ReplicaSet", _template], ["apps/v1", "StatefulSet", _template],
		["batch/v1", "Job", _template], ["batch/v1", "CronJob", {"jobTemplate": {"spec": _template}}],
		["apps.openshift.io/v1", "DeploymentConfig", _template], ["argoproj.io/v1alpha1", "Rollout", _template],
	]
	[pod] := _pods({"objects": [_object(version, kind, spec)]})
	[object.get(pod.object, container.path, {}).name | some container in pod.containers] == ["first", "app"]
	pod.account == {"namespace": "?app", "name": "default"}
}

test_skips_namesakes_of_other_groups if _pods({"objects": [_object("example.com/v1", "Deployment", _template)]}) == []

test_skips_context if _pods({"context": [_object("apps/v1", "Deployment", _template)]}) == []

test_skips_a_rollout_without_a_template if _pods({"objects": [_object("argoproj.io/v1alpha1", "Rollout", {})]}) == []

_embedded(version, kind, spec) := found if {
	found := workloads.embedded with input as _given({"objects": [_object(version, kind, spec)]})
}

_image := {"containers": [{"name": "app", "image": "app"}]}

test_finds_a_pod_spec_by_its_shape[name] if {
	context := {"securityContext": {"runAsUser": 0}}
	some name, [spec, want] in {
		"template": [{"template": {"spec": _image}}, [["spec", "template", "spec"]]],
		"in a list": [{"sets": [{}, {"pod": _image}]}, [["spec", "sets", 1, "pod"]]],
		"the spec itself": [_image, [["spec"]]],
		"no container": [{"podTemplate": {"spec": context}}, [["spec", "podTemplate", "spec"]]],
		"no spec": [{"podTemplate": context}, [["spec", "podTemplate"]]],
		"a whole Pod": [{"pod": _object("v1", "Pod", _image)}, [["spec", "pod", "spec"]]],
		"a whole manifest": [{"ship": [_object("apps/v1", "Deployment", {"template": {"spec": _image}})]}, []],
		"a chart's values": [{"values": _image}, []],
		"storage containers": [{"containers": [{"name": "blobs", "public": true}]}, []],
		"a context alone": [{"template": {}, "proxy": context}, []],
	}
	[pod.path | some pod in _embedded("example.com/v1", "Widget", spec)] == want
}

test_finds_no_shape_in[kind] if {
	some [version, kind] in [
		["apps/v1", "Deployment"], ["argoproj.io/v1alpha1", "Rollout"],
		["monitoring.coreos.com/v1", "Prometheus"], ["kyverno.io/v1", "Policy"],
	]
	_embedded(version, kind, {"template": {"spec": _image}}) == []
}
