# METADATA
# title: A claim's StorageClass does not exist
# description: >-
#   The claim names a class that the cluster lacks, or names none where there
#   is no default. Nothing provisions it, and its pods stay Pending.
# custom:
#   level: error
#   help: name one of the cluster's classes, or add the class to an overlay or to the cluster's context
package ensemble.rules["storage-class-missing"]

import data.ensemble.lib.claims
import data.ensemble.lib.classes
import data.ensemble.lib.values
import data.ensemble.lib.workloads

findings contains object.union({"object": claim.object, "path": claim.path}, _verdict(claim)) if {
	some claim in _unserved
	_missing_facts(claim) == set()
}

undecided contains {"object": claim.object, "fact": fact} if {
	some claim in _unserved
	some fact in _missing_facts(claim)
}

_unserved := [claim |
	some list in [claims.all, _ephemeral, _embedded]
	some claim in list
	not claim.class in _served
	not claims.class("now", claim) in _served
	claim.volume == ""
	claims.provisions("now", claim)
]

# An operator's shorthand may have a default class of its own.
_embedded := [claim | some claim in claims.all_embedded; [claim.whole, claim.class] != [false, null]]

_ephemeral := [claims.ephemeral(item, array.concat(path, [i])) |
	some kind, at in workloads.templates
	path := array.concat(at, ["spec", "volumes"])
	some item in input.kinds[kind]
	object.get(item, path, [])[i].ephemeral
	item.ensemble.origin == "overlay"
]

# The classes that a claim can ask for, where null is the default.
_served := union({
	{""}, object.keys(classes.known("now")), _static_classes,
	{null | classes.defaults("now") != set()}, {null | "" in _static_classes},
})

# A volume made by hand binds by the name of its class alone.
_static_classes := {claims.written(volume, [], "").class | some volume in input.kinds["/PersistentVolume"]}

_missing_facts(claim) := union({
	{"context" | not classes.complete; not claim.class in classes.removed},
	values.variables_of(claim.object, [claim.class]),
	_class_variables(claim.class),
})

_class_variables(class) := _mark_variables if {
	class == null
} else := _name_variables

_mark_variables := {name |
	some class in classes.known("now")
	some name in values.variables_of(class, classes.marks(class))
}

_name_variables := values.variables_in(_static_classes) | {name |
	some class in classes.known("now")
	some name in values.variables_of(class, [class.metadata.name])
}

_verdict(claim) := {"change": true, "level": level, "message": message, "help": help} if {
	claim.class in classes.removed
	[level, consequence] := _after_removal(claim)
	message := sprintf("%s: this change removes class %v", [consequence, claim.class])
	help := "keep the class until nothing names it"
} else := {"level": "warning", "message": message} if {
	claim.embedded
	message := sprintf("claims that its operator makes from this will stay Pending: %s", [_cause(claim.class)])
} else := {"message": sprintf("claims will stay Pending: %s", [_cause(claim.class)])}

# A volume that is bound needs its class no more.
_after_removal(claim) := ["warning", "its volumes stay, but any further claim will stay Pending"] if {
	not "ephemeral" in claim.path
	some old in claims.of(input.previousIndex[claim.object.ensemble.key])
	[old.name, old.class] == [claim.name, claim.class]
	not _grown(old, claim)
} else := ["warning", "claims that its operator makes from this will stay Pending"] if {
	claim.embedded
} else := ["error", "claims will stay Pending"]

_grown(old, new) if claims.numbering(new)[1] > claims.numbering(old)[1]

_cause(class) := sprintf("no class is named and none is the default; the cluster has %s", [_available]) if {
	class == null
} else := sprintf("there is no class %v; the cluster has %s", [class, _available])

default _available := "none"

_available := values.sampled(names, count(names), 10) if {
	names := sort(object.keys(classes.known("now")))
	names != []
}
