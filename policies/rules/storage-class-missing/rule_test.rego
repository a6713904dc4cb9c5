package ensemble.rules["storage-class-missing_test"]

import data.ensemble.rules["storage-class-missing"] as rule

_object(version, kind, name, spec) := {
	"apiVersion": version, "kind": kind,
	"metadata": {"name": name, "namespace": "shop"}, "spec": spec,
}

_claim(spec) := _object("v1", "PersistentVolumeClaim", "data-db-0", spec)

_volume(spec) := _object("v1", "PersistentVolume", "disk", spec)

_annotated(item, class) := object.union(
	item,
	{"metadata": {"annotations": {"volume.beta.kubernetes.io/storage-class": class}}},
)

_gone := {"storageClassName": "gone"}

_fast := {"storageClassName": "fast"}

_set(replicas) := _object("apps/v1", "StatefulSet", "db", {
	"replicas": replicas,
	"volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": _gone}],
})

_pravega(spec) := _object("zookeeper.pravega.io/v1beta1", "ZookeeperCluster", "zk", spec)

_given(objects) := ensemble.input({
	"cluster": {"distro": "kubernetes"}, "objects": objects,
	"context": [{"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "fast"}}],
})

test_reports[name] if {
	some name, objects in {
		"unknown name": [_claim(_gone)],
		"no default": [_claim({})],
		"annotation outranks": [_annotated(_claim(_fast), "gone")],
		"volume of another class": [_claim(_gone), _volume(_fast)],
		"template": [_set(1)],
		"second member": [_set(2), _claim(_fast)],
		"ephemeral": [_object("v1", "Pod", "p", {"volumes": [{"ephemeral": {"volumeClaimTemplate": {"spec": _gone}}}]})],
		"operator": [_pravega({"persistence": {"spec": _gone}})],
		"mistyped": [_claim("spec")],
	}
	count(rule.findings) == 1 with input as _given(objects)
}

test_quiet[name] if {
	some name, objects in {
		"known name": [_claim(_fast)],
		"annotation outranks": [_annotated(_claim(_gone), "fast")],
		"empty name": [_claim({"storageClassName": ""})],
		"named volume": [_claim({"storageClassName": "gone", "volumeName": "disk"})],
		"volume of its class": [_claim(_gone), _volume(_gone)],
		"neither has a class": [_claim({}), _volume({})],
		"reserved volume": [_claim(_gone), _volume({"claimRef": {"namespace": "shop", "name": "data-db-0"}})],
		"claim made ahead": [_set(1), _claim(_fast)],
		"operator without claims": [_pravega({"storageType": "Ephemeral"})],
		"variable": [_claim({"storageClassName": "${CLASS}"})],
	}
	rule.findings == set() with input as _given(objects)
}

test_undecided_for_a_variable if {
	got := rule.undecided with input as _given([_claim({"storageClassName": "${CLASS}"})])
	{entry.fact | some entry in got} == {"${CLASS}"}
}

test_undecided_when_the_classes_are_unknown if {
	given := ensemble.input({"cluster": {"distro": "openshift"}, "objects": [_claim(_gone)]})
	rule.findings == set() with input as given
	got := rule.undecided with input as given
	{entry.fact | some entry in got} == {"context"}
}

_levels(given) := {object.get(finding, "level", "error") | some finding in got} if {
	got := rule.findings with input as given
}

test_custom_resources[name] if {
	whole := {"resources": {"requests": {"storage": "1Gi"}}}
	some name, [version, kind, spec, want] in {
		"Zalando, empty": ["acid.zalan.do/v1", "postgresql", {"volume": {"storageClass": ""}}, {"error"}],
		"CloudNativePG": ["postgresql.cnpg.io/v1", "Cluster", {"storage": {"storageClass": "gone"}}, {"error"}],
		"CloudNativePG, served": ["postgresql.cnpg.io/v1", "Cluster", {"storage": {"pvcTemplate": _fast}}, set()],
		"by shape": ["example.com/v1", "Ledger", {"claim": object.union(whole, _gone)}, {"warning"}],
		"by shape, no default": ["example.com/v1", "Ledger", {"claim": whole}, {"warning"}],
		"by shape, served": ["example.com/v1", "Ledger", {"claim": object.union(whole, _fast)}, set()],
		"shorthand with no class": ["example.com/v1", "Ledger", {"storage": {"size": "1Gi"}}, set()],
	}
	_levels(_given([_object(version, kind, "db", spec)])) == want
}

test_class_removed[name] if {
	class := {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "gone"}}
	protected := object.union(class, {"metadata": {"annotations": {"argocd.argoproj.io/sync-options": "Prune=false"}}})
	some name, [previous, objects, context, want] in {
		"new claim": [[class], [_claim(_gone)], [], {"error"}],
		"though the context lists it": [[class], [_claim(_gone)], [class], {"error"}],
		"bound claim": [[class, _claim(_gone)], [_claim(_gone)], [], {"warning"}],
		"set that grows": [[class, _set(1)], [_set(2)], [], {"error"}],
		"protected": [[protected], [_claim(_gone)], [], set()],
		"moved": [[class], [_claim(_gone), object.union(class, {"ensemble": {"overlay": "other"}})], [], set()],
	}
	given := {"cluster": {"distro": "kubernetes"}, "previous": previous, "objects": objects, "context": context}
	_levels(ensemble.input(given)) == want
}

test_a_variable_is_text_where_flux_does_not_substitute[name] if {
	some name, [controller, place, want] in {
		"annotation": ["flux", "annotations", {"error"}],
		"label": ["", "labels", {"error"}],
		"a plugin may": ["argocd", "annotations", set()],
	}
	opted_out := {"metadata": {place: {"kustomize.toolkit.fluxcd.io/substitute": "disabled"}}}
	claim := object.union(_claim({"storageClassName": "${CLASS}"}), opted_out)
	_levels(ensemble.input({"cluster": {"distro": "minikube", "controller": controller}, "objects": [claim]})) == want
}

_elsewhere := {"overlay": "argocd"}

test_a_variable_is_text_under_an_application_with_no_plugin[name] if {
	some name, [spec, want] in {
		"no plugin": [{"source": {"path": "app"}}, {"error"}],
		"this program": [{"source": {"plugin": {"name": "ensemblectl"}}}, {"error"}],
		"a discovered one": [{"sources": [{}, {"plugin": {}}]}, set()],
		"under the hydrator": [{"sourceHydrator": {"drySource": {"plugin": {"name": "envsubst"}}}}, set()],
	}
	application := object.union(_object("argoproj.io/v1alpha1", "Application", "app", spec), {"ensemble": _elsewhere})
	objects := [_claim({"storageClassName": "${CLASS}"}), application]
	given := ensemble.input({"cluster": {"distro": "minikube"}, "objects": objects})
	link := {"object": given.kinds["argoproj.io/Application"][0], "cluster": given.cluster.name}
	_levels(object.union(given, {"units": {"app": {"owners": [link]}}})) == want
}
