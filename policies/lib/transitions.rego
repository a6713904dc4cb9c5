# METADATA
# description: The refusals that depend on the direction of an edit, or on what the server filled in.
package ensemble.lib.transitions

import data.ensemble.lib.claims
import data.ensemble.lib.classes
import data.ensemble.lib.values

# METADATA
# scope: document
# description: For an update of a built-in kind, a set of {path, cause}, and of {fact} where one is missing.
default verdicts(_, _, _) := set()

verdicts("PersistentVolumeClaim", before, after) := _resized(before, after) | _reclassed(before, after)

verdicts("Service", before, after) := _readdressed(before, after) if {
	not "ExternalName" in {service_type(before), service_type(after)}
}

verdicts("Job", before, after) := _unless_variable({old, new}, _refusal(["spec", "completions"], cause)) if {
	old := _completions(before)
	new := _next_completions(before, after)
	old != new
	not _elastic(after, new)
	cause := "spec.completions cannot change, except together with parallelism on an Indexed Job"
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

_refusal(path, cause) := {{"path": path, "cause": cause}}

_unless_variable(texts, refusals) := facts if {
	facts := {{"fact": name} | some name in values.variables_in(texts)}
	facts != set()
} else := refusals

_size := ["spec", "resources", "requests", "storage"]

# A committed claim is taken to be bound at the size that it asked for.
_resized(before, after) := _unless_variable({old, new}, _resize(before, after)) if {
	old := object.get(before, _size, null)
	new := object.get(after, _size, null)
	old != new
} else := set()

_resize(before, after) := _refusal(_size, "a bound claim cannot shrink") if {
	_bytes(after) < _bytes(before)
} else := _growth(claims.of(before)[0].class) if {
	_bytes(after) > _bytes(before)
} else := set()

_bytes(claim) := number if {
	number := ensemble.quantity(claim.spec.resources.requests.storage)
	number != null
}

_growth(class) := _no_growth("a claim with no class cannot grow") if {
	class == ""
} else := set() if {
	some name in claims.class_names("before", class)
	_class(name).allowVolumeExpansion == true
} else := _unless_variable({object.get(_class(name), "allowVolumeExpansion", false)}, _no_growth(cause)) if {
	name := min(claims.class_names("before", class))
	cause := sprintf("the claim cannot grow, as class %v does not set allowVolumeExpansion", [name])
} else := _unless_variable({class}, {{"fact": "context"}})

_class(name) := class if {
	class := classes.known("now")[name]
} else := classes.known("before")[name]

_no_growth(cause) := {{"path": _size, "cause": cause, "admission": true}}

_reclassed(before, after) := _unless_variable({old.class, new.class}, _refusal(new.path, cause)) if {
	[old, new] := [claims.of(before)[0], claims.of(after)[0]]
	"annotations" in array.concat(old.path, new.path)
	_annotation_refused(before, after)
	cause := "the claim's class cannot change, nor move into or out of its annotation once storageClassName is set"
} else := _first_class(after.spec.storageClassName) if {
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
_first_class(name) := set() if {
	name in classes.defaults("before")
} else := _unless_variable({name}, _refusal(["spec", "storageClassName"], cause)) if {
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
_readdressed(before, after) := _unless_variable({old, new}, _refusal(["spec", "clusterIP"], cause)) if {
	[old, new] := [address(before), address(after)]
	not new in {"", old}
	true in {old != "", new == "None", values.unknown(new)}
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
