# METADATA
# description: What goes with a Namespace or a CustomResourceDefinition. A moment is "now", or "before" this change.
package ensemble.lib.contents

import data.ensemble.lib.claims
import data.ensemble.lib.deletion
import data.ensemble.lib.values

# METADATA
# description: The kinds for which `loss` may be defined.
kinds := union({deletion.kinds, _namespaces, {_definition}})

# METADATA
# description: Whether deleting an object deletes the namespace of that name.
is_namespace(item) if values.kind(item) in _namespaces

_namespaces := {"/Namespace", "project.openshift.io/Project"}

_definition := "apiextensions.k8s.io/CustomResourceDefinition"

# METADATA
# description: In words, the data that deleting an object destroys, that of other objects included.
loss(moment, item) := sprintf("the data of everything in it: %s", [labels]) if {
	is_namespace(item)
	labels := sample(holders(moment, item.metadata.name))
} else := sprintf("every object of its kind: %s", [labels]) if {
	values.kind(item) == _definition
	kind := sprintf("%v/%v", [item.spec.group, item.spec.names.kind])
	labels := sample({label(instance) | some instance in input[_lists[moment]][kind]})
} else := deletion.loss(moment, item)

_lists := {"now": "kinds", "before": "previousKinds"}

# METADATA
# description: The labels of the objects whose data goes with a namespace, however they are protected.
holders(moment, namespace) := {label(item) | some item in _keepers(moment)[namespace]; _exposed(moment, item)}

_exposed(moment, item) if deletion.reasons(moment, claims.of(item)) != set()

_exposed(moment, item) if deletion.loss(moment, item)

_keepers("now") := _keepers_now

_keepers("before") := _keepers_before

# Written out twice, as OPA indexes a comprehension only if it reads no function argument.
_keepers_now := {namespace: items |
	some namespace in {item.ensemble.namespace | some item in _all_now}
	items := [other | some other in _all_now; other.ensemble.namespace == namespace]
}

_keepers_before := {namespace: items |
	some namespace in {item.ensemble.namespace | some item in _all_before}
	items := [other | some other in _all_before; other.ensemble.namespace == namespace]
}

_all_now := [item | some kind in deletion.kinds; some item in input.kinds[kind]]

_all_before := [item | some kind in deletion.kinds; some item in input.previousKinds[kind]]

# METADATA
# description: By namespace, the labels of the objects that the overlays put there now.
residents := {namespace: labels |
	some namespace in {item.ensemble.namespace | some item in input.objects}
	labels := {concat("/", [other.kind, other.metadata.name]) |
		some other in input.objects
		other.ensemble.namespace == namespace
	}
}

# METADATA
# description: An object as Kind/name.
label(item) := concat("/", [item.kind, item.metadata.name])

# METADATA
# description: A few of some labels as one phrase. Undefined if there are none.
sample(labels) := values.sampled(sort(labels), count(labels), 3) if labels != set()
