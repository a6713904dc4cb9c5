# METADATA
# description: |
#   The updates that the API server refuses. Its own validation has judged each change already.
#   This adds what that cannot know: what admission decides, and what the manner of applying leaves behind.
package ensemble.lib.updates

import data.ensemble.lib.claims
import data.ensemble.lib.classes
import data.ensemble.lib.controllers
import data.ensemble.lib.owners
import data.ensemble.lib.values

# METADATA
# description: |
#   The refusals of an edit, each as {path, cause}. One from admission, as opposed to
#   validation, also has admission: true. No controller answers that one by recreating.
#   Some have a help of their own, or a condition in words if the manifests cannot prove them.
refusals(edit) := {refusal | some refusal in edit.refusals} | {verdict | some verdict in _beyond(edit); verdict.cause}

# METADATA
# description: The facts that are missing to judge an edit.
doubts(edit) := {name | some name in edit.variables} | {verdict.fact | some verdict in _beyond(edit)}

_beyond(edit) := _verdicts(values.kind(edit.after), edit.before, edit.after)

# A set of {path, cause}, and of {fact} where one is missing.
default _verdicts(_, _, _) := set()

_verdicts("/PersistentVolumeClaim", before, after) := _grown(before, after) | _first_class(before, after)

_verdicts("apps/Deployment", before, after) := _left_rolling(before, after, "strategy", "Recreate")

# A StatefulSet that names its type is given no rollingUpdate.
_verdicts("apps/StatefulSet", before, after) := _left_rolling(before, after, "updateStrategy", "OnDelete") if {
	not before.spec.updateStrategy.type
}

# Up to 1.35, the server stores an empty map as none, and then tells the two apart.
_verdicts("storage.k8s.io/StorageClass", before, after) := {_on_older_minors(refusal)} if {
	after.parameters == {}
	object.get(before, "parameters", null) in {{}, null}
	not _after_1_35
	refusal := {"path": ["parameters"], "cause": "an empty parameters counts as an edit on every update, so omit it"}
}

_after_1_35 if to_number(trim_prefix(input.cluster.version, "1.")) > 35

_on_older_minors(refusal) := refusal if {
	input.cluster.version
} else := object.union(refusal, {"condition": "on Kubernetes 1.35 or older"})

# An apply removes only what it once wrote, so a rollingUpdate that the server filled in stays.
_left_rolling(before, after, field, type) := {_by_apply(after, refusal)} if {
	after.spec[field].type == type
	object.get(before, ["spec", field, "type"], "RollingUpdate") == "RollingUpdate"
	not before.spec[field].rollingUpdate
	not controllers.sent_whole({"before": before, "after": after})
	refusal := {
		"path": ["spec", field, "type"],
		"cause": sprintf("type %s clashes with the rollingUpdate that the server filled in", [type]),
		"help": sprintf(
			"first write spec.%s.rollingUpdate: %s and sync that; then replace it with the new type",
			[field, _rolling_defaults[field]],
		),
	}
}

_rolling_defaults := {"strategy": "{maxSurge: 25%, maxUnavailable: 25%}", "updateStrategy": "{partition: 0}"}

# Client-side apply, Argo CD's default, clears a Deployment's by itself.
_by_apply(item, refusal) := refusal if {
	controllers.server_side(item)
} else := object.union(refusal, {"condition": "unless client-side apply sends rollingUpdate: null"}) if {
	item.kind == "StatefulSet"
} else := {} if {
	owners.of(item).kind == "Application"
} else := {"fact": "its Application's sync options"} if {
	owners.applies("argocd", item)
} else := object.union(refusal, {"condition": "under server-side apply"})

_unless_variable(item, texts, verdicts) := facts if {
	facts := {{"fact": name} | some name in values.variables_of(item, texts)}
	facts != set()
} else := verdicts

_size := ["spec", "resources", "requests", "storage"]

# A committed claim is taken to be bound at the size that it asked for.
_grown(before, after) := _unless_variable(after, {old, new}, _growth(before, after)) if {
	old := object.get(before, _size, null)
	new := object.get(after, _size, null)
	old != new
} else := set()

_growth(before, after) := _resize_admission(claims.of(before)[0]) if {
	_bytes(after) > _bytes(before)
} else := set()

_bytes(claim) := number if {
	number := ensemble.quantity(claim.spec.resources.requests.storage)
	number != null
}

_resize_admission(claim) := _no_growth("a claim with no class cannot grow") if {
	claim.class == ""
} else := set() if {
	some name in claims.class_names("before", claim.class)
	_class(name).allowVolumeExpansion == true
} else := _unless_variable(class, {object.get(class, "allowVolumeExpansion", false)}, _no_growth(cause)) if {
	name := min(claims.class_names("before", claim.class))
	class := _class(name)
	cause := sprintf("the claim cannot grow, as class %v does not set allowVolumeExpansion", [name])
} else := _unless_variable(claim.object, {claim.class}, {{"fact": "context"}})

_class(name) := class if {
	class := classes.known("now")[name]
} else := classes.known("before")[name]

_no_growth(cause) := {{"path": _size, "cause": cause, "admission": true}}

# Admission filled in the default class, if there was one.
_first_class(before, after) := _other_than_default(after, after.spec.storageClassName) if {
	claims.of(before)[0].class == null
} else := set()

_other_than_default(claim, name) := set() if {
	name in classes.defaults("before")
} else := _unless_variable(claim, {name}, {{"path": ["spec", "storageClassName"], "cause": cause}}) if {
	cause := sprintf("the claim was given the default class, %s, and keeps it", [_given])
} else := {{"fact": "context"} | not classes.complete}

_given := values.sampled(names, count(names), 3) if {
	names := sort(classes.newest_defaults("before"))
	names != []
}
