# METADATA
# description: |
#   The claims that objects make, and the volumes behind them. A claim is {object, path, name, class, volume}:
#   path leads to its class, which is null if it names none, and volume is its volumeName or "".
#   An operator's template also has replicas. A moment is "now", or "before" this change.
package ensemble.lib.claims

import data.ensemble.lib.claim_shapes
import data.ensemble.lib.classes
import data.ensemble.lib.operators
import data.ensemble.lib.storage
import data.ensemble.lib.values

# METADATA
# description: The annotation that outranks storageClassName.
class_annotation := "volume.beta.kubernetes.io/storage-class"

# METADATA
# description: The kinds of object that `of` finds claims in.
kinds := union({
	{"/PersistentVolumeClaim", "apps/StatefulSet"},
	{row.kind | some row in data.ensemble.tables.operators; row.claim},
	{kind | some kind, row in data.ensemble.tables.storage; row.claims},
})

# METADATA
# description: The claim that a PersistentVolumeClaim is, or the templates of a StatefulSet or an operator resource.
of(item) := [written(item, [], item.metadata.name)] if {
	item.kind == "PersistentVolumeClaim"
	item.ensemble.group == ""
} else := templates if {
	item.kind == "StatefulSet"
	item.ensemble.group == "apps"
	templates := [written(item, ["spec", "volumeClaimTemplates", i], name) |
		some i, template in item.spec.volumeClaimTemplates
		is_object(template)
		name := sprintf("%v-%s", [object.get(template, ["metadata", "name"], ""), item.metadata.name])
	]
} else := array.concat([of_unit(unit) | some unit in operators.units(item)], storage.templates(item))

# METADATA
# description: The claims that `of` finds in the overlays.
all := [claim |
	some kind in kinds
	some item in input.kinds[kind]
	item.ensemble.origin == "overlay"
	some claim in of(item)
]

# METADATA
# description: The claims that any other custom resource seems to ask for. Each has the keys embedded and whole.
embedded(item) := [object.union(request, {"object": item, "name": "", "volume": "", "embedded": true}) |
	not values.kind(item) in kinds
	some request in claim_shapes.requests(item)
]

# METADATA
# description: The claims that `embedded` finds in the overlays.
all_embedded := [claim |
	some items in input.kinds
	contains(items[0].ensemble.group, ".")
	some item in items
	item.ensemble.origin == "overlay"
	some claim in embedded(item)
]

# METADATA
# description: The template of an operator's pod set. Undefined if it keeps no claims.
of_unit(unit) := object.union(template, object.filter(unit.fields, ["reclaim"])) if {
	not unit.ephemeral
	template := {
		"object": unit.object, "path": unit.fields.class.path, "class": unit.fields.class.value, "volume": "",
		"name": strings.replace_n({"%s": unit.object.metadata.name, "*": unit.roleGroup}, unit.row.claim),
		"replicas": unit.fields.replicas.value, "zookeeper": unit.zookeeper,
	}
}

# METADATA
# description: The claim of the generic ephemeral volume at a path in a workload.
ephemeral(item, at) := written(item, array.concat(at, ["ephemeral", "volumeClaimTemplate"]), "")

# METADATA
# description: The claim whose metadata and spec lie at a path in an object.
written(item, at, name) := {
	"object": item, "name": name, "path": array.concat(at, field),
	"class": object.get(claim, field, null), "volume": object.get(claim, ["spec", "volumeName"], ""),
} if {
	claim := object.get(item, at, {})
	is_object(claim)
	field := _class_field(claim)
}

_class_field(claim) := ["metadata", "annotations", class_annotation] if {
	claim.metadata.annotations[class_annotation]
} else := ["spec", "storageClassName"]

# METADATA
# description: |
#   The claims that a template stands for. One that exists already is used as it is.
#   A template of which no claim or reserved volume is known stands for itself.
instances(moment, claim) := [_instance(moment, claim, sprintf("%s-%v", [claim.name, _whole(first, 0) + i])) |
	some i in numbers.range(0, min([max([_whole(replicas, 1), 1]), _most_instances]) - 1)
] if {
	claim.name in _stems(moment)
	[first, replicas] := numbering(claim)
} else := [existing] if {
	claim.part
	not claim.replicas
	existing := named(moment, claim.object, claim.name)
} else := [claim]

# METADATA
# description: Whether some claim of a template is neither there already nor has a volume reserved.
provisions(moment, template) if {
	some claim in instances(moment, template)
	claim.object.ensemble.ref == template.object.ensemble.ref
	volumes(moment, claim) == []
}

# METADATA
# description: A template's first ordinal and its count, as they are written. Undefined if its claims have no ordinals.
numbering(claim) := [object.get(claim, "first", 0), claim.replicas] if {
	claim.replicas
} else := [object.get(claim.object.spec, ["ordinals", "start"], 0), object.get(claim.object.spec, "replicas", 1)] if {
	claim.object.kind == "StatefulSet"
	claim.path[1] == "volumeClaimTemplates"
}

# The names of the known claims and of those that volumes are reserved for, with and without an ordinal.
_stems(moment) := {stem |
	some name in _names(input[_kinds[moment]])
	is_string(name)
	some stem in [name, trim_suffix(trim_right(name, "0123456789"), "-")]
}

_names(by_kind) := {item.metadata.name | some item in by_kind["/PersistentVolumeClaim"]} | {volume.spec.claimRef.name |
	some volume in by_kind["/PersistentVolume"]
}

_kinds := {"now": "kinds", "before": "previousKinds"}

# A bound on cost. Members past it are taken to be like those before.
_most_instances := 100

_whole(value, fallback) := floor(value) if {
	is_number(value)
} else := fallback

_instance(moment, template, name) := existing if {
	existing := named(moment, template.object, name)
} else := object.union(template, {"name": name})

# METADATA
# description: The known PersistentVolumeClaim of a name, in an object's namespace.
named(moment, item, name) := written(found, [], name) if {
	found := input[_index[moment]][sprintf("/PersistentVolumeClaim/%s/%v", [item.ensemble.namespace, name])]
}

_index := {"now": "index", "before": "previousIndex"}

# METADATA
# description: The known PersistentVolumes that a claim is bound to, by its volumeName or their claimRef.
volumes(moment, claim) := [found |
	found := input[_index[moment]][sprintf("/PersistentVolume//%v", [claim.volume])]
] if {
	claim.volume != ""
} else := [entry.volume | some entry in _reserved(moment)[[claim.object.ensemble.namespace, claim.name]]]

_reserved("now") := _reserved_now

_reserved("before") := _reserved_before

# Written out twice, as OPA indexes a comprehension only if it reads no function argument.
_reserved_now := {claim: entries |
	some claim in {entry.claim | some entry in _reservations_now}
	entries := [entry | some entry in _reservations_now; entry.claim == claim]
}

_reserved_before := {claim: entries |
	some claim in {entry.claim | some entry in _reservations_before}
	entries := [entry | some entry in _reservations_before; entry.claim == claim]
}

_reservations_now := _reservations("now")

_reservations_before := _reservations("before")

# A claim with no namespace is taken to be the one that its own overlay reserves a volume for.
_reservations(moment) := [{"claim": [namespace, reference.name], "volume": volume} |
	some volume in input[_kinds[moment]]["/PersistentVolume"]
	reference := volume.spec.claimRef
	some namespace in ({sprintf("?%s", [volume.ensemble.overlay])} | {reference.namespace | reference.namespace})
]

# METADATA
# description: A claim's class, where its operator has a default of its own. It is null for the cluster's default.
class(moment, claim) := name if {
	claim.class == null
	mark := claim.defaultMark
	name := min({name | some name, known in classes.known(moment); known.metadata.annotations[mark] == "true"})
} else := claim.class

# METADATA
# description: The names of the classes that a claim's class may stand for. Empty if it is null and no default is known.
class_names(moment, name) := classes.newest_defaults(moment) if {
	name == null
} else := {name}
