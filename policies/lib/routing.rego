# METADATA
# description: |
#   What a route needs besides its target: a ReferenceGrant across namespaces, and an Istio subset.
#   Either may be made by hand, so none of this is proof. Each gap is {object, path, message, help}.
package ensemble.lib.routing

import data.ensemble.lib.references
import data.ensemble.lib.sight

# METADATA
# description: The gaps of the overlays' routes.
gaps := array.concat(_ungranted, _without_subset)

_ungranted := [{"object": reference.object, "path": reference.path, "message": message, "help": help} |
	some reference in _by_group["gateway.networking.k8s.io"]
	reference.kind in {"/Service", "/Secret"}
	own := reference.object.ensemble.namespace
	reference.namespace != own
	not references.anywhere({"namespace": own})
	not _in_mesh(reference.object)
	sight.created(reference.namespace)
	not _may_be_deployed(reference.namespace)
	not _granted(reference)
	message := sprintf("%s: no ReferenceGrant in sight lets namespace %s use %s", [
		reference.row.effect, own,
		references.shown(reference),
	])
	help := sprintf("add a ReferenceGrant to namespace %s, from this kind in %s", [reference.namespace, own])
]

_by_group := ensemble.group(pairs) if {
	pairs := [[reference.object.ensemble.group, reference] | some reference in references.all]
}

# A route whose parent is a Service needs no grant (GEP-1294).
_in_mesh(route) if route.spec.parentRefs[_].kind == "Service"

_may_be_deployed(namespace) if sight.makers(sight.sources, namespace)[_].deploys

# By the grant's namespace and the one that it admits, since a shared Service has a grant for each tenant.
_grants := ensemble.group(pairs) if {
	pairs := [[concat(" ", [_place(grant.ensemble), _place(source)]), [grant, source]] |
		some grant in input.kinds["gateway.networking.k8s.io/ReferenceGrant"]
		some source in grant.spec.from
	]
}

_place(named) := "*" if {
	references.anywhere(named)
} else := named.namespace

_granted(reference) if {
	some namespace in [reference.namespace, "*"]
	some user in [reference.object.ensemble.namespace, "*"]
	some [grant, source] in _grants[concat(" ", [namespace, user])]
	source.kind == reference.object.kind
	some target in grant.spec.to
	concat("", ["/", target.kind]) == reference.kind
	_fits(object.get(target, "name", reference.name), reference.name)
}

_fits(text, other) if text == other

_fits(text, other) if references.templated(concat(" ", [text, other]))

_without_subset := [{"object": reference.object, "path": path, "message": message, "help": help} |
	count(_subsets) > 0
	not _subsets["*"]
	some reference in _by_group["networking.istio.io"]
	path := array.concat(array.slice(reference.path, 0, count(reference.path) - 1), ["subset"])
	subset := object.get(reference.object, path, "")
	known := _subsets[reference.name]
	subset != ""
	not _among(subset, known)
	message := sprintf("%s: no DestinationRule in sight gives %s the subset %s", [
		reference.row.effect, reference.name,
		subset,
	])
	help := sprintf("use one of %s; or add that subset", [concat(", ", {name | some name in known})])
]

_among(subset, known) if _fits(subset, known[_])

# By the first word of the host, since a rule may be in the client's namespace, the Service's or the mesh's.
_subsets := ensemble.group(pairs) if {
	pairs := [[_first_word(rule.spec.host), subset.name] |
		some rule in input.kinds["networking.istio.io/DestinationRule"]
		some subset in rule.spec.subsets
	]
}

_first_word(host) := "*" if {
	references.templated(split(host, ".")[0])
} else := split(host, ".")[0]
