# METADATA
# description: What data goes when an object is deleted. A moment is "now", or "before" this change.
package ensemble.lib.deletion

import data.ensemble.lib.claims
import data.ensemble.lib.classes
import data.ensemble.lib.storage
import data.ensemble.lib.values

# METADATA
# description: The kinds whose objects are known to hold data.
kinds := union({claims.kinds, storage.kinds, _declared, {"/PersistentVolume"}})

_declared := {kind | some kind in input.cluster.holdsData}

# METADATA
# description: In words, the data that deleting an object destroys. Undefined if none is known.
loss(moment, item) := "its data: holdsData names its kind" if {
	values.kind(item) in _declared
} else := "its disk, once no claim holds it: the reclaim policy is Delete" if {
	values.kind(item) == "/PersistentVolume"
	volume_policy(item) == "Delete"
	not _spared(moment, item)
} else := storage.held(item) if {
	policy({"object": item}).effect == "Delete"
} else := sprintf("its data: %s", [min(reasons(moment, doomed_claims(item)))])

# METADATA
# description: A PersistentVolume's reclaim policy.
volume_policy(volume) := object.get(volume, ["spec", "persistentVolumeReclaimPolicy"], "Retain")

# METADATA
# description: A StatefulSet's policy for its claims when it is deleted.
when_deleted(item) := object.get(item, ["spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"], "Retain")

# METADATA
# description: |
#   What becomes of a claim when its object is deleted: a setting of the storage library,
#   or only an effect where the object has no say.
policy(claim) := {"effect": "Delete"} if {
	values.kind(claim.object) == "/PersistentVolumeClaim"
} else := {"effect": claim.reclaim.value, "path": claim.reclaim.path, "keep": "Retain", "chosen": true} if {
	claim.reclaim
} else := setting if {
	setting := storage.setting(claim.object, object.get(claim, "part", []), storage.row(claim.object).whenDeleted)
} else := {"effect": "Delete"} if {
	values.kind(claim.object) in _deleting
} else := {"effect": "Retain"}

_deleting := {kind | some kind, row in data.ensemble.tables.storage; not _configured_to_keep(row)}

_configured_to_keep(row) if {
	configurations := input.kinds[row.keptBy.kind]
	every configuration in configurations {
		storage.passes(configuration, [], row.keptBy)
	}
}

# METADATA
# description: The claims that are deleted with an object.
doomed_claims(item) := [claim | some claim in claims.of(item); policy(claim).effect == "Delete"]

# METADATA
# description: Why deleting these claims would destroy a volume, in words; empty if every volume is retained.
reasons(moment, templates) := {reason |
	some template in templates
	some claim in claims.instances(moment, template)
	some reason in _reasons(moment, claim)
}

_reasons(moment, claim) := reasons_found if {
	bound := claims.volumes(moment, claim)
	bound != []
	reasons_found := {sprintf("volume %s has reclaim policy %v", [volume.metadata.name, volume_policy(volume)]) |
		some volume in bound
		volume_policy(volume) != "Retain"
		not _spared(moment, volume)
	}
} else := set() if {
	# Such a class lends a bucket that was there before.
	claim.object.kind == "ObjectBucketClaim"
	classes.known(moment)[claim.class].parameters.bucketName != ""
} else := _class_reasons(moment, claims.class(moment, claim))

# Of defaults that tie, one reason is enough.
_class_reasons(moment, class) := {"the default class is not known to retain volumes"} if {
	claims.class_names(moment, class) == set()
} else := {first} if {
	first := min({_class_reason(moment, name) | some name in claims.class_names(moment, class)})
} else := set()

_class_reason(moment, name) := sprintf("class %s has reclaim policy %v", [name, reclaim]) if {
	class := classes.known(moment)[name]
	reclaim := object.get(class, "reclaimPolicy", "Delete")
	reclaim != "Retain"
	not _keeps_files(class)
}

_class_reason(moment, name) := sprintf("class %v is not known to retain volumes", [json.marshal(name)]) if {
	not classes.known(moment)[name]
}

_spared(moment, volume) if {
	volume_policy(volume) == "Delete"
	_keeps_files(classes.known(moment)[volume.spec.storageClassName])
}

# csi-driver-nfs and nfs-subdir-external-provisioner can keep the directory of a deleted volume.
_keeps_files(class) if {
	class.provisioner == "nfs.csi.k8s.io"
	class.parameters.onDelete in {"retain", "archive"}
}

_keeps_files(class) if {
	_is_nfs_subdir(class)
	class.parameters.onDelete == "retain"
}

_keeps_files(class) if {
	_is_nfs_subdir(class)
	not class.parameters.onDelete == "delete"
	object.get(class, ["parameters", "archiveOnDelete"], "true") in {"1", "t", "T", "true", "True", "TRUE"}
}

# Its name is chosen at installation, so its own parameter gives it away too.
_is_nfs_subdir(class) if {
	is_string(class.provisioner)
	contains(class.provisioner, "nfs-subdir")
}

_is_nfs_subdir(class) if {
	class.parameters.archiveOnDelete
	class.provisioner != "nfs.csi.k8s.io"
}

# METADATA
# description: The variables that hide whether an object's own settings delete its claims or its disk.
variables(item) := values.variables_of(item, array.concat(
	[volume_policy(item)],
	[policy(claim).effect | some claim in stores(item)],
))

# METADATA
# description: An object's claims, and a stand-in for the data that it keeps outside them. `policy` takes either.
stores(item) := array.concat(claims.of(item), [{"object": item, "name": "", "held": held} | held := storage.held(item)])
