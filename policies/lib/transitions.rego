# METADATA
# description: The refusals that depend on the direction of an edit, or on what the server filled in.
package ensemble.lib.transitions

import data.ensemble.lib.claims
import data.ensemble.lib.classes
import data.ensemble.lib.controllers
import data.ensemble.lib.values

# METADATA
# scope: document
# description: For an update of a built-in kind, a set of {path, cause}, and of {fact} where one is missing.
default verdicts(_, _, _) := set()

verdicts("PersistentVolumeClaim", before, after) := _resized(before, after) | _reclassed(before, after)

verdicts("Service", before, after) := _readdressed(before, after) if {
	not "ExternalName" in {service_type(before), service_type(after)}
}

verdicts("Job", before, after) := _unless_variable(after, {old, new}, refusal) if {
	old := _completions(before)
	new := _next_completions(before, after)
	old != new
	not _elastic(after, new)
	cause := "spec.completions cannot change, except together with parallelism on an Indexed Job"
	refusal := _refusal(["spec", "completions"], cause)
}

verdicts("Secret", before, after) := _refusal(min(paths), "the data of an immutable Secret cannot change") if {
	before.immutable == true
	paths := {[field, key] |
		some item in [after, before]
		some field in ["data", "stringData"]
		some key, _ in item[field]
		_secret_differs(_secret_value(before, key), _secret_value(after, key))
	}
}

verdicts("CustomResourceDefinition", before, after) := _refusal(["spec", "versions"], cause) if {
	stored := {version.name | some version in before.spec.versions; version.storage == true}
	dropped := stored - {version.name | some version in after.spec.versions}
	dropped != set()
	cause := sprintf("version %s must stay in spec.versions while objects are stored in it", [values.listed(dropped)])
}

verdicts("Deployment", before, after) := _left_rolling(before, after, "strategy", "Recreate")

# A StatefulSet that names its type is given no rollingUpdate.
verdicts("StatefulSet", before, after) := _left_rolling(before, after, "updateStrategy", "OnDelete") if {
	not before.spec.updateStrategy.type
}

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
} else := {"fact": "its Application's sync options"} if {
	input.cluster.controller == "argocd"
} else := object.union(refusal, {"condition": "under server-side apply"})

_refusal(path, cause) := {{"path": path, "cause": cause}}

_unless_variable(item, texts, refusals) := facts if {
	facts := {{"fact": name} | some name in values.variables_of(item, texts)}
	facts != set()
} else := refusals

_size := ["spec", "resources", "requests", "storage"]

# A committed claim is taken to be bound at the size that it asked for.
_resized(before, after) := _unless_variable(after, {old, new}, _resize(before, after)) if {
	old := object.get(before, _size, null)
	new := object.get(after, _size, null)
	old != new
} else := set()

_resize(before, after) := _refusal(_size, "a bound claim cannot shrink") if {
	_bytes(after) < _bytes(before)
} else := _growth(claims.of(before)[0]) if {
	_bytes(after) > _bytes(before)
} else := set()

_bytes(claim) := number if {
	number := ensemble.quantity(claim.spec.resources.requests.storage)
	number != null
}

_growth(claim) := _no_growth("a claim with no class cannot grow") if {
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

_reclassed(before, after) := _unless_variable(after, {old.class, new.class}, _refusal(new.path, cause)) if {
	[old, new] := [claims.of(before)[0], claims.of(after)[0]]
	"annotations" in array.concat(old.path, new.path)
	_annotation_refused(before, after)
	cause := "the claim's class cannot change, nor move into or out of its annotation once storageClassName is set"
} else := _first_class(after, after.spec.storageClassName) if {
	claims.of(before)[0].class == null
} else := set()

_annotation(claim) := object.get(claim, ["metadata", "annotations", claims.class_annotation], "")

_annotation_refused(before, after) if {
	_annotation(before) != _annotation(after)
	not _annotation_retired(before, after)
}

_annotation_refused(before, after) if {
	not before.spec.storageClassName
	after.spec.storageClassName != _annotation(before)
}

_annotation_retired(before, after) if {
	not before.spec.storageClassName
	after.spec.storageClassName == _annotation(before)
	_annotation(after) == ""
}

# The server filled in the default class, if there was one.
_first_class(claim, name) := set() if {
	name in classes.defaults("before")
} else := _unless_variable(claim, {name}, _refusal(["spec", "storageClassName"], cause)) if {
	cause := sprintf("the claim was given the default class, %s, and keeps it", [_given])
} else := {{"fact": "context"} | not classes.complete}

_given := values.sampled(names, count(names), 3) if {
	names := sort(classes.newest_defaults("before"))
	names != []
}

# METADATA
# description: A Service's type.
service_type(service) := object.get(service, ["spec", "type"], "ClusterIP")

# METADATA
# description: A Service's written address; "" if it leaves that to the server.
address(service) := object.get(service, ["spec", "clusterIP"], object.get(service, ["spec", "clusterIPs", 0], ""))

# Naming an address for the first time may only pin the allocated one.
_readdressed(before, after) := _unless_variable(after, {old, new}, _refusal(["spec", "clusterIP"], cause)) if {
	[old, new] := [address(before), address(after)]
	not new in {"", old}
	true in {old != "", new == "None", values.hides(after, new)}
	cause := "a Service keeps the clusterIP that it was created with, and cannot become or stop being headless"
} else := _refusal(["spec", "type"], sprintf("a headless Service cannot become a %s", [service_type(after)])) if {
	address(before) == "None"
	service_type(after) in {"NodePort", "LoadBalancer"}
}

# The default is 1 only where parallelism is unset too.
_completions(job) := completions if {
	completions := job.spec.completions
} else := null if {
	job.spec.parallelism
} else := 1

# An apply leaves alone the defaults that it never wrote, and those of parallelism and completions depend on each other.
_next_completions(before, after) := _completions(after) if {
	before.spec.parallelism
} else := completions if {
	completions := after.spec.completions
} else := null if {
	before.spec.completions
} else := 1

_elastic(job, completions) if {
	job.spec.completionMode == "Indexed"
	completions == object.get(job.spec, "parallelism", 1)
}

_secret_value(secret, key) := object.get(secret, ["stringData", key], object.get(secret, ["data", key], null))

_secret_differs(old, new) if null in {old, new}

# Ciphertext and placeholders do not show what they stand for.
_secret_differs(old, new) if {
	{old.state, new.state} - {"readable", "public", "stand-in", "empty"} == set()
	old != new
}
