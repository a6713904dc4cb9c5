package ensemble.rules["access-mode_test"]

import data.ensemble.rules["access-mode"] as rule

_class(provisioner, parameters) := {
	"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "provisioner": provisioner, "parameters": parameters,
	"metadata": {"name": "disk", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
}

_cinder := _class("cinder.csi.openstack.org", {})

_many := {"accessModes": ["ReadWriteMany"]}

_raw := object.union(_many, {"volumeMode": "Block"})

_object(version, kind, spec) := {"apiVersion": version, "kind": kind, "metadata": {"name": "a"}, "spec": spec}

_claim(spec) := _object("v1", "PersistentVolumeClaim", spec)

_given(objects) := ensemble.input({"cluster": {"distro": "kubernetes"}, "objects": objects})

test_reports[name] if {
	some name, objects in {
		"default class": [_cinder, _claim(_many)],
		"prefixed driver": [_class("rook-ceph.rbd.csi.ceph.com", {}), _claim(_many)],
		"raw Cinder device of no type": [_cinder, _claim(_raw)],
		"template": [_cinder, _object("apps/v1", "StatefulSet", {"volumeClaimTemplates": [{
			"metadata": {"name": "data"},
			"spec": _many,
		}]})],
	}
	count(rule.findings) == 1 with input as _given(objects)
}

test_quiet[name] if {
	some name, objects in {
		"one node": [_cinder, _claim({"accessModes": ["ReadWriteOnce"]})],
		"file share": [_class("nfs.csi.k8s.io", {}), _claim(_many)],
		"another class": [_cinder, _claim(object.union(_many, {"storageClassName": "share"}))],
		"its own volume": [_cinder, _claim(object.union(_many, {"volumeName": "nfs"}))],
		"raw device": [_class("rbd.csi.ceph.com", {}), _claim(_raw)],
		"multi-attach": [_class("cinder.csi.openstack.org", {"type": "multiattach"}), _claim(_many)],
		"mistyped": [_cinder, _claim({"accessModes": "ReadWriteMany"})],
	}
	count(rule.findings) == 0 with input as _given(objects)
}
