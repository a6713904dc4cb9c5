# METADATA
# description: |
#   Where Flux waits for ever. A Kustomization tries all of its objects before it applies any, but for its own
#   Namespaces, definitions and classes: ApplyAllStaged in fluxcd/pkg, ssa/manager_apply.go.
package ensemble.lib.deadlocks

import data.ensemble.lib.controllers
import data.ensemble.lib.owners
import data.ensemble.lib.references
import data.ensemble.lib.sight
import data.ensemble.lib.values

# METADATA
# description: The entries of dependsOn that lie on a circle, as references.
circular := [reference |
	some reference in _dependencies
	_rings[reference.object.ensemble.key] == _rings[reference.target]
]

# METADATA
# description: |
#   For each Kustomization and each new Namespace or definition that only comes after it, the first object that needs
#   that. Each is {object, path, need, maker, waiter}: need is in words, and waiter is the owner that holds it back.
premature := [{"object": item, "path": need.path, "need": need.shown, "maker": makers[0], "waiter": waiter} |
	count(_new) > 0
	some users in ensemble.group(_uses)
	[item, need] := users[0]
	makers := _new[need.key]
	every maker in makers {
		_waiter(maker, item)
	}
	waiter := _waiter(makers[0], item)
]

_dependencies := [reference |
	some kind in ["kustomize.toolkit.fluxcd.io/Kustomization", "helm.toolkit.fluxcd.io/HelmRelease"]
	some reference in ensemble.named(input.kinds[kind], {"at": "spec.dependsOn.*", "to": kind})
]

_edges := [[edge.object.ensemble.key, edge.target] | some edge in _dependencies]

_successors := ensemble.group(_edges)

_rings := ensemble.cycles(_successors)

_uses := [[concat(" ", [item.ensemble.overlay, need.key]), [item, need]] |
	some key, _ in input.added
	item := input.index[key]
	owners.of(item).kind == "Kustomization"
	not controllers.withheld(item)
	some need in _needs(item)
	_new[need.key]
]

_needs(item) := [
	{
		"key": concat("//", ["/Namespace", item.ensemble.namespace]), "path": ["metadata", "namespace"],
		"shown": concat(" ", ["Namespace", item.ensemble.namespace]),
	},
	{
		"key": values.kind(item), "path": ["kind"],
		"shown": concat(" ", ["the definition of", item.kind]),
	},
]

# By need, its makers, if none is deployed yet and the cluster is not known to have it.
_new := {key: makers |
	count(input.added) > 0
	input.kinds["kustomize.toolkit.fluxcd.io/Kustomization"]
	some key, makers in ensemble.group(_made(input.kinds))
	every maker in makers {
		input.added[maker.ensemble.key]
	}
	not key in _existing
}

_existing := union({
	sight.stock,
	{pair[0] | some pair in _made(ensemble.group(_known))},
	object.keys(object.get(input, ["snapshot", "names"], {})),
	{concat("/", [parts[0], parts[2]]) | some api, _ in input.snapshot.apis; parts := split(api, "/")},
})

_known := [[values.kind(item), item] | some item in array.concat(input.context, input.previous)]

_made(by_kind) := array.concat(
	[[thing.target, thing.object] | some thing in references.made(by_kind, {"/Namespace"})],
	[[sprintf("%v/%v", [crd.spec.group, crd.spec.names.kind]), crd] |
		some crd in by_kind["apiextensions.k8s.io/CustomResourceDefinition"]
	],
)

# The first of a maker and its owners that cannot act before an object's Kustomization has been applied.
_waiter(maker, item) := [owner | some owner in _deployers(maker); _held_back(owner, item)][0]

_deployers(maker) := array.concat([maker | owners.is_owner(maker)], [input.index[link.object.ensemble.key] |
	some link in owners.unit(maker).owners
	link.cluster == input.cluster.name
])

# An owner that is already on the cluster goes on without its parent.
_held_back(owner, item) if {
	owner.ensemble.overlay == item.ensemble.overlay
	owner.ensemble.key != owners.of(item).ensemble.key
	input.added[owner.ensemble.key]
}

_held_back(owner, item) if owners.of(item).ensemble.key in _awaited(owner.ensemble.key)

_awaited(key) := graph.reachable(_graph, _successors[key])

# graph.reachable leaves out a node that has no entry.
_graph := object.union({edge[1]: [] | some edge in _edges}, _successors)
