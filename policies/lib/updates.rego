# METADATA
# description: |
#   The updates that the API server refuses. updates.data.json lists each kind's fixed fields;
#   the rules here add the exceptions, and the transitions library the fields that are fixed only at times.
package ensemble.lib.updates

import data.ensemble.lib.decoding
import data.ensemble.lib.transitions
import data.ensemble.lib.values

# METADATA
# description: |
#   The refusals of a change, each as {path, cause}. One from admission, as opposed to
#   validation, also has admission: true. No controller answers that one by recreating.
#   Some have a help of their own, or a condition in words if the manifests cannot prove them.
refusals(change) := {verdict | some verdict in _verdicts(change); verdict.cause}

# METADATA
# description: The facts that are missing to judge a change.
doubts(change) := {verdict.fact | some verdict in _verdicts(change)}

_verdicts(change) := union({
	_listed(change.before, change.after, row), _never_empty(change.before, change.after, row),
	transitions.verdicts(change.after.kind, change.before, change.after),
}) if {
	row := decoding.row(change.after)
}

_listed(before, after, row) := union({_judged(before, after, paths) |
	some dotted in row.fields
	paths := {path |
		some path in decoding.differences(before, after, split(dotted, "."))
		not _accepted(after.kind, before, after, path)
	}
})

# One refusal for a field, at its first certain difference.
_judged(before, after, paths) := {_fixed(min(certain))} if {
	certain := {path | some path in paths; not _hidden(before, after, path)}
	certain != set()
} else := {{"fact": name} | some item in [before, after]; some path in paths; some name in _variables(item, path)}

# Two texts that hold the same variables still differ by what surrounds them.
_hidden(before, after, path) if _variables(before, path) != _variables(after, path)

_hidden(before, after, path) if {
	_variables(before, path) != []
	_variables(after, path) != []
	regex.split(`\$\{[^}]*\}`, object.get(before, path, "")) == regex.split(`\$\{[^}]*\}`, object.get(after, path, ""))
}

_variables(item, path) := [name | some name in values.variables(object.get(item, path, null)); not values.literal(item)]

_fixed(path) := {"path": path, "cause": sprintf("%s cannot change", [values.dotted(path)])}

# The server stores an empty map as none, and then tells the two apart.
_never_empty(before, after, row) := {{"path": [field], "cause": cause} |
	some field in row.neverEmpty
	after[field] == {}
	not _accepted(after.kind, before, after, [field])
	cause := sprintf("an empty %s counts as an edit on every update, so omit it", [field])
}

_accepted("ConfigMap", before, _, _) if not before.immutable == true

_accepted("Secret", before, _, ["immutable"]) if not before.immutable == true

_accepted("ResourceQuota", before, after, _) if {
	{scope | some scope in before.spec.scopes} == {scope | some scope in after.spec.scopes}
}

_accepted("Job", before, _, path) if {
	before.spec.suspend == true
	path[1] == "template"
	_under(array.slice(path, 2, count(path)), [
		["metadata", "labels"], ["metadata", "annotations"], ["spec", "nodeSelector"], ["spec", "tolerations"],
		["spec", "schedulingGates"], ["spec", "affinity", "nodeAffinity"],
	])
}

_accepted("Job", before, _, ["spec", "template", "spec", "affinity"]) if before.spec.suspend == true

_accepted("PersistentVolume", before, _, path) if {
	some field in [["spec", "nodeAffinity"], ["spec", "csi", "controllerExpandSecretRef"]]
	_under(path, [field])
	object.get(before, field, null) == null
}

_accepted("PersistentVolume", before, after, path) if {
	path[1] == "nodeAffinity"
	data.ensemble.tables.updates.promotedLabels[object.get(before, path, null)] == object.get(after, path, null)
}

_accepted("PersistentVolume", _, after, ["spec", "volumeAttributesClassName"]) if after.spec.volumeAttributesClassName

# A first class is judged apart, and a first volumeName may be that of the bound volume.
_accepted("PersistentVolumeClaim", before, _, ["spec", "storageClassName"]) if not before.spec.storageClassName

_accepted("PersistentVolumeClaim", before, _, ["spec", "volumeName"]) if {
	object.get(before, ["spec", "volumeName"], "") == ""
}

# The server copies each of the two source fields to the other, and restores a dropped one from that copy.
_accepted("PersistentVolumeClaim", before, after, path) if {
	path[1] in {"dataSource", "dataSourceRef"}
	_sources(after) - _sources(before) == set()
	_keeps_source(before, after)
}

_accepted("Pod", _, _, ["spec", list, _, "image"]) if list in {"containers", "initContainers"}

_accepted("Pod", before, after, ["spec", "activeDeadlineSeconds"]) if {
	after.spec.activeDeadlineSeconds <= object.get(before, ["spec", "activeDeadlineSeconds"], 2147483647)
}

_accepted("Pod", before, after, path) if {
	path[1] == "tolerations"
	_entries(before, "tolerations") - _entries(after, "tolerations") == set()
}

_accepted("Pod", before, after, path) if {
	path[1] == "schedulingGates"
	_entries(after, "schedulingGates") - _entries(before, "schedulingGates") == set()
}

# A gated Pod may narrow its choice of nodes.
_accepted("Pod", before, _, path) if {
	before.spec.schedulingGates[0]
	_under(path, [["spec", "nodeSelector"], ["spec", "affinity", "nodeAffinity"]])
	object.get(before, path, null) == null
}

_accepted("Pod", before, _, ["spec", "affinity"]) if before.spec.schedulingGates[0]

# A new image changes the default policy, not the one that the Pod has.
_accepted("Pod", before, after, ["spec", list, i, "imagePullPolicy"]) if {
	before.spec[list][i].imagePullPolicy == after.spec[list][i].imagePullPolicy
}

# The versions of this group spell one request differently.
_accepted(_, before, after, _) if {
	after.ensemble.group == "resource.k8s.io"
	before.apiVersion != after.apiVersion
}

_accepted("Service", before, after, _) if "ExternalName" in _types(before, after)

_accepted("Service", before, after, ["spec", field]) if {
	field in {"loadBalancerClass", "healthCheckNodePort"}
	_types(before, after) != {"LoadBalancer"}
}

# What the server allocated stays when it is not written.
_accepted("Service", before, after, path) if {
	path[1] != "loadBalancerClass"
	null in {object.get(before, path, null), object.get(after, path, null)}
}

_accepted("Service", before, _, ["spec", "ipFamilies", _]) if transitions.address(before) == "None"

_under(path, fields) if {
	some field in fields
	array.slice(path, 0, count(field)) == field
}

_sources(claim) := {claim.spec[field] | some field in ["dataSource", "dataSourceRef"]}

_keeps_source(before, after) if {
	some field in ["dataSource", "dataSourceRef"]
	not _dropped(before, after, field)
}

_dropped(before, after, field) if {
	before.spec[field]
	not after.spec[field]
}

_entries(pod, field) := {object.remove(entry, ["tolerationSeconds"]) | some entry in pod.spec[field]; is_object(entry)}

_types(before, after) := {transitions.service_type(before), transitions.service_type(after)}
