# METADATA
# title: minikube's hostpath volumes exist on the first node only
# description: >-
#   On any other node the pod finds an empty directory that only root can write,
#   and fsGroup is not applied to it.
# custom:
#   level: error
#   distros: [minikube]
#   help: >-
#     use a class of the csi-hostpath-driver or storage-provisioner-rancher addon, and list it in context;
#     or pin the pod with the nodeSelector minikube.k8s.io/primary: "true"
package ensemble.rules["hostpath-multinode"]

import data.ensemble.lib.claims
import data.ensemble.lib.classes
import data.ensemble.lib.storage
import data.ensemble.lib.values
import data.ensemble.lib.workloads

findings contains {"object": use.pod.object, "path": use.path, "message": _cannot_write} if {
	some use in _locked_out
	not use.pod.embedded
}

findings contains object.union({"object": template.object, "path": template.path}, _verdict(template.object)) if {
	some template in _operated
	some claim in claims.instances("now", template)
	_on_hostpath(claim)
}

findings contains {"object": use.pod.object, "path": use.path, "level": "warning", "message": _stays_behind} if {
	failing := {use.pod.object.ensemble.ref | some use in _locked_out; not use.pod.embedded}
	some use in _exposed
	not use.pod.object.ensemble.ref in failing
}

undecided contains {"object": use.pod.object, "fact": fact} if {
	some use in _uses
	some [item, text] in [[use.claim.object, use.claim.class], [use.pod.object, _selected(use.pod)]]
	some fact in values.variables_of(item, [text])
}

undecided contains {"object": claim.object, "fact": fact} if {
	some claim in _operated
	some fact in values.variables_of(claim.object, [claim.class])
}

undecided contains {"object": pod.object, "fact": "context"} if {
	some pod in _movable
	some volume in pod.spec.volumes
	name := volume.persistentVolumeClaim.claimName
	not claims.named("now", pod.object, name)
	not volume.name in _template_names(pod)
}

_provisioner := "k8s.io/minikube-hostpath"

_primary := "minikube.k8s.io/primary"

_cannot_write := concat(" ", [
	"on any node but the first, this non-root pod cannot write its volume:",
	"minikube's hostpath provisioner prepares the directory only there",
])

_stays_behind := concat(" ", [
	"the data stays behind when this pod moves to another node:",
	"minikube's hostpath volumes are not tied to one",
])

_selected(pod) := object.get(pod.spec, ["nodeSelector", _primary], "")

_several_nodes if {
	input.cluster.distro == "minikube"
	input.cluster.nodes > 1
}

_movable := [pod |
	_several_nodes
	some pod in array.concat(workloads.all, workloads.embedded)
	not _pinned(pod.spec)
]

# The claims of custom resources whose pods are not described claim by claim.
_operated := [claim |
	_several_nodes
	some claim in array.concat(_tabled, claims.all_embedded)
	not "ephemeral" in claim.path
	not _pinned_anywhere(claim.object)
]

_tabled := [claim |
	some kind in storage.kinds
	some item in input.kinds[kind]
	item.ensemble.origin == "overlay"
	some claim in storage.templates(item)
]

# Each operator has its own place for a pod's selector or affinity.
_pinned_anywhere(item) if {
	walk(item.spec, [_, node])
	is_object(node)
	some spec in [node, {"affinity": node}]
	_pinned(spec)
}

_verdict(item) := {"message": _cannot_write} if {
	storage.row(item).nonRoot
	not _has_root(item)
} else := {"level": "warning", "message": _stays_behind}

_has_root(item) if {
	walk(item.spec, [_, node])
	node.runAsUser == 0
}

_pinned(spec) if spec.nodeSelector[_primary] == "true"

# The first node bears the profile's name.
_pinned(spec) if spec.nodeSelector["kubernetes.io/hostname"] == "minikube"

_pinned(spec) if spec.nodeName == "minikube"

_pinned(spec) if {
	terms := spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms
	terms[0]
	every term in terms {
		some expression in term.matchExpressions
		expression.operator == "In"
		[expression.key, expression.values] in {[_primary, ["true"]], ["kubernetes.io/hostname", ["minikube"]]}
	}
}

# Each claim of each pod, with the name that containers mount it by.
_uses contains {"pod": pod, "claim": claim, "path": claim.path, "volume": name} if {
	some pod in _movable
	pod.operator
	claim := claims.of_unit(pod)
	name := replace(pod.row.volume, "%s", pod.object.metadata.name)
}

_uses contains {"pod": pod, "claim": claim, "path": claim.path, "volume": name} if {
	some pod in _movable
	pod.object.kind == "StatefulSet"
	some claim in claims.of(pod.object)
	name := pod.object.spec.volumeClaimTemplates[claim.path[2]].metadata.name
}

_uses contains {"pod": pod, "claim": _claim(pod, volume, path), "path": path, "volume": volume.name} if {
	some pod in _movable
	some i, volume in pod.spec.volumes
	not volume.name in _template_names(pod) # a template replaces the volume of its name
	path := workloads.locate(pod, ["volumes", i])
}

_template_names(pod) := {template.metadata.name | some template in pod.object.spec.volumeClaimTemplates}

_claim(pod, volume, path) := claims.ephemeral(pod.object, path) if {
	volume.ephemeral
} else := claims.named("now", pod.object, volume.persistentVolumeClaim.claimName)

_exposed contains use if {
	some use in _uses
	not values.hides(use.pod.object, _selected(use.pod))
	some claim in claims.instances("now", use.claim)
	_on_hostpath(claim)
}

_on_hostpath(claim) if {
	claim.volume == ""
	_provisioners(claim.class) == {_provisioner}
	claims.volumes("now", claim) == []
}

# A claim saved from the cluster names its volume, and says who made it.
_on_hostpath(claim) if {
	claim.object.metadata.annotations["volume.kubernetes.io/storage-provisioner"] == _provisioner
}

_on_hostpath(claim) if {
	some volume in claims.volumes("now", claim)
	volume.metadata.annotations["pv.kubernetes.io/provisioned-by"] == _provisioner
}

_provisioners(class) := {classes.known("now")[name].provisioner | some name in claims.class_names("now", class)}

_locked_out contains use if {
	some use in _exposed
	some container in use.pod.containers
	_non_root(use.pod, container)
	_writes(use, container)
	not _opened(use)
}

_writes(use, container) if {
	some mount in _mounts(use, container)
	not mount.readOnly == true
}

# Mounts that no manifest shows are added by an operator or a webhook.
_writes(use, _) if {
	not use.pod.operator
	[mount | some container in use.pod.containers; some mount in _mounts(use, container)] == []
}

_writes(use, container) if {
	use.pod.operator
	container.name == ""
}

# A root init container is taken to open the directory for the others.
_opened(use) if {
	some container in use.pod.containers
	container.init
	_mounts(use, container) != []
	not _non_root(use.pod, container)
}

_mounts(use, container) := [mount | some mount in container.spec.volumeMounts; mount.name == use.volume]

_non_root(pod, container) if _user(pod, container) > 0

_non_root(pod, container) if {
	not _user(pod, container)
	_setting(pod, container, "runAsNonRoot") == true
}

_non_root(pod, container) if {
	not _user(pod, container)
	container.name == ""
	pod.nonRoot
}

_user(pod, container) := user if {
	user := _setting(pod, container, "runAsUser")
	is_number(user)
}

_setting(pod, container, field) := object.get(
	container.spec, ["securityContext", field],
	object.get(pod.spec, ["securityContext", field], null),
)
