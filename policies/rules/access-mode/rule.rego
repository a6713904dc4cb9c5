# METADATA
# title: A block volume cannot be shared
# description: >-
#   The claim asks for ReadWriteMany from a class whose volumes are disks. It
#   stays Pending, or binds and then cannot be attached to a second node.
# custom:
#   level: warning
#   needs: [storage.k8s.io/StorageClass]
#   help: use a class that serves a file share, or ask for ReadWriteOnce; a deployed claim needs a new name for either
package ensemble.rules["access-mode"]

import data.ensemble.lib.claims
import data.ensemble.lib.classes
import data.ensemble.lib.values

findings contains {"object": claim.object, "path": path, "message": message, "related": related} if {
	count(_disks) > 0
	some claim in array.concat(claims.all, claims.all_embedded)
	claim.volume == ""
	at := _spec_path(claim.path)
	spec := object.get(claim.object, at, {})
	some i, "ReadWriteMany" in spec.accessModes
	names := claims.class_names("now", claim.class)
	names - object.keys(_disks) == set()
	class := _disks[min(names)]
	not _shareable(class, spec)
	claims.volumes("now", claim) == []

	path := array.concat(at, ["accessModes", i])
	message := sprintf("pods on two nodes cannot share this volume: class %s makes disks", [class.metadata.name])
	related := {"object": class, "path": ["provisioner"], "message": "names a driver of block devices"}
}

_spec_path(path) := array.concat(array.slice(path, 0, count(path) - 3), ["spec"]) if {
	path[count(path) - 1] == claims.class_annotation
} else := array.slice(path, 0, count(path) - 1)

_disks := {name: class |
	some name, class in classes.known("now")
	is_string(class.provisioner)
	strings.any_suffix_match(class.provisioner, array.concat(_cinder, _others))
}

_cinder := ["cinder.csi.openstack.org", "kubernetes.io/cinder"]

_others := [
	"ebs.csi.aws.com", "ebs.csi.eks.amazonaws.com", "kubernetes.io/aws-ebs", "pd.csi.storage.gke.io",
	"kubernetes.io/gce-pd", "disk.csi.azure.com", "kubernetes.io/azure-disk", "rbd.csi.ceph.com", "kubernetes.io/rbd",
	"csi.hetzner.cloud", "dobs.csi.digitalocean.com", "topolvm.io",
]

# Several nodes may attach a raw device. Cinder allows that only for a type that is set up for it.
_shareable(class, spec) if {
	spec.volumeMode == "Block"
	not class.provisioner in _cinder
}

_shareable(class, spec) if {
	spec.volumeMode == "Block"
	class.parameters.type
}

_shareable(class, _) if {
	class.provisioner in _cinder
	contains(lower(sprintf("%v", [class.parameters.type])), "multi")
}

_shareable(class, _) if values.unknown(class.parameters.type)

_shareable(_, spec) if values.unknown(spec.volumeMode)
