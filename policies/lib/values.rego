# METADATA
# description: Values as manifests hold them. One with a Flux ${VAR} is unknown until it is applied.
package ensemble.lib.values

import data.ensemble.lib.owners

# METADATA
# description: The Flux variables in a value, in order, each as ${NAME}. Flux reads $${NAME} as text.
variables(value) := [sprintf("${%s}", [match[1]]) |
	is_string(value)
	some match in regex.find_all_string_submatch_n(`\$\{#?([A-Za-z_]\w*)[^}]*\}`, replace(value, "$$", ""), -1)
]

# The set of variables in any of several values.
variables_in(texts) := {name | some text in texts; some name in variables(text)}

# METADATA
# scope: document
# description: Whether a value holds a Flux variable.
default unknown(_) := false

unknown(value) if {
	is_string(value)
	contains(value, "${")
	variables(value) != []
}

# METADATA
# description: The set of variables in some values of an object. Empty if it opts out of Flux's substitution.
variables_of(item, texts) := {name | some name in variables_in(texts); not literal(item)}

# METADATA
# scope: document
# description: Whether a value of an object is unknown until the object is applied.
default hides(_, _) := false

hides(item, value) if {
	unknown(value)
	not literal(item)
}

# METADATA
# scope: document
# description: |
#   Whether nothing substitutes an object's variables: its Application names no plugin, its Kustomization has no
#   postBuild, or it opts out of Flux's substitution. An Application that is not in sight may name one, and a parent
#   that is not in sight may patch a postBuild in.
literal(item) if {
	owners.of(item).kind == "Application"
	not owners.through_plugin(item)
}

literal(item) if {
	item.ensemble.origin == "overlay"
	chain := owners.unit(item).owners
	chain[0].object.kind == "Kustomization"
	chain[1].object.kind == "Kustomization"
	not chain[0].object.spec.postBuild
}

literal(item) if {
	not owners.applies("argocd", item)
	not item.ensemble.chart # there a variable stands for a Secret's value
	some place in ["annotations", "labels"]
	item.metadata[place]["kustomize.toolkit.fluxcd.io/substitute"] == "disabled"
}

# METADATA
# description: An object's kind, as "group/Kind".
kind(item) := concat("/", [item.ensemble.group, item.kind])

# METADATA
# description: Whether an object names no namespace and its overlay declares none.
unplaced(item) if startswith(item.ensemble.namespace, "?")

# METADATA
# description: A path as people write it, such as spec.ports[0].name.
dotted(path) := trim_prefix(concat("", [_step(step) | some step in path]), ".")

_step(step) := sprintf(".%s", [step]) if {
	is_string(step)
} else := sprintf("[%v]", [step])

# METADATA
# description: A set of names as one sorted, comma-separated phrase.
listed(names) := concat(", ", [sprintf("%v", [name]) | some name in sort(names)])

# METADATA
# description: The first few of some sorted names as one phrase, with a count of the rest of a total.
sampled(names, total, few) := sprintf("%s and %d more", [listed(array.slice(names, 0, few)), total - few]) if {
	total > few
} else := listed(names)
