# METADATA
# description: |
#   Who deploys an object. An owner is a Flux Kustomization, a HelmRelease, an Application or an ApplicationSet.
#   A link is an entry of a unit's owners: {object, after}, where only the baseline's have an after.
package ensemble.lib.owners

# METADATA
# description: The controller of each kind of owner. Flux's helm-controller counts as one of its own.
controllers := {
	"argoproj.io/Application": "argocd", "argoproj.io/ApplicationSet": "argocd",
	"helm.toolkit.fluxcd.io/HelmRelease": "helm", "kustomize.toolkit.fluxcd.io/Kustomization": "flux",
}

# METADATA
# description: Whether an object is of a kind of owner.
is_owner(item) if controllers[concat("/", [item.ensemble.group, item.kind])]

# METADATA
# scope: document
# description: The unit that an object is in. Undefined for context.
unit(item) := input.units[item.ensemble.overlay] if item.ensemble.origin == "overlay"

unit(item) := input.previousUnits[item.ensemble.overlay] if item.ensemble.origin == "previous"

# METADATA
# scope: document
# description: The object that deploys this one, as it was in the baseline for an object of the baseline.
of(item) := link(item).object

of(item) := input.index[min(_by_handle[mark(item)])] if item.ensemble.origin == "context"

# METADATA
# description: Whether an object's Application names a plugin that may change it. This program's own changes nothing.
through_plugin(item) if {
	spec := of(item).spec
	some sources in [
		[source | source := spec.source], [source | some source in spec.sources],
		[source | source := spec.sourceHydrator.drySource],
	]
	some source in sources
	source.plugin
	not source.plugin.name == "ensemblectl"
}

# METADATA
# description: The link to the owner of an object's unit.
link(item) := _chains[item.ensemble.origin][item.ensemble.overlay][0]

# METADATA
# description: What applies an object, of "argocd", "flux" and "helm"; its owner's controller, or else the declared one.
controller(item) := name if {
	name := _controllers[item.ensemble.origin][item.ensemble.overlay]
} else := input.cluster.controller

# METADATA
# description: Whether a controller is known to apply an object. Unlike a comparison, this can be negated.
applies(name, item) if controller(item) == name

# METADATA
# description: Whether a controller applies an object, or may do so because none is known.
may_apply(name, item) if {
	controller(item) == name
} else if {
	name != "helm"
	not controller(item)
}

# METADATA
# description: By unit of the baseline, its links from its own owner upwards.
deployed_chains := {name: _chain(was) | some name, was in input.previousUnits}

_chains := {"overlay": {name: _chain(now) | some name, now in input.units}, "previous": deployed_chains}

_controllers := {origin: by_unit |
	some origin, chains in _chains
	by_unit := {name: controllers[concat("/", [chain[0].object.ensemble.group, chain[0].object.kind])] |
		some name, chain in chains
	}
}

# Above the owners that were followed may stand one in context.
_chain(described) := [_context_link(described)] if {
	described.owners == []
} else := array.concat(described.owners, [_context_link(input.previousUnits[top.object.ensemble.overlay])]) if {
	top := described.owners[count(described.owners) - 1]
	top.cluster == input.cluster.name
} else := described.owners

# Of several that name one directory, none is known to be the one.
_context_link(described) := {"object": owner, "after": owner} if {
	described.owners == []
	keys := {key | some dir in described.dirs; some key in _naming[_clean(dir)]}
	count(keys) == 1
	owner := input.index[min(keys)]
}

_naming := {dir: keys |
	some dir in {entry.dir | some entry in _named}
	keys := {other.key | some other in _named; other.dir == dir}
}

_named := [{"dir": _clean(dir), "key": owner.ensemble.key} |
	some kind in ["argoproj.io/Application", "kustomize.toolkit.fluxcd.io/Kustomization"]
	some owner in input.kinds[kind]
	owner.ensemble.origin == "context"
	some dir in _paths(owner)
	is_string(dir)
]

_paths(owner) := {holder.path |
	some holders in [[owner.spec], [source | source := owner.spec.source], [source | some source in owner.spec.sources]]
	some holder in holders
}

# METADATA
# scope: document
# description: Whether an object's owner builds it from its sources, and not from its rendered folder.
names_source(item) if unit(item).followed

names_source(item) if {
	some dir in _paths(of(item))
	is_string(dir)
	_clean(dir) == _clean(unit(item).dirs[0])
}

_clean(dir) := concat("/", [part | some part in split(dir, "/"); not part in {"", "."}])

# METADATA
# description: The handle of the owner that a live object's Flux labels or Argo CD tracking ID name.
mark(item) := _flux_mark(item, "helm.toolkit.fluxcd.io", "HelmRelease") if {
	item.metadata.labels["helm.toolkit.fluxcd.io/name"]
} else := _flux_mark(item, "kustomize.toolkit.fluxcd.io", "Kustomization") if {
	item.metadata.labels["kustomize.toolkit.fluxcd.io/name"]
} else := application if {
	id := item.metadata.annotations["argocd.argoproj.io/tracking-id"]
	is_string(id)
	application := split(id, ":")[0]

	# An operator may have copied the annotation from another object, and Argo CD then disregards it.
	startswith(id, sprintf("%s:%s/%s:", [application, item.ensemble.group, item.kind]))
	endswith(id, concat("", ["/", item.metadata.name]))
}

_flux_mark(item, group, kind) := sprintf("%s/%s/%v/%v", [
	group, kind,
	item.metadata.labels[concat("/", [group, "namespace"])],
	item.metadata.labels[concat("/", [group, "name"])],
])

# METADATA
# description: The marks by which live objects may name an owner. Argo CD leaves out its own namespace.
handles(owner) := {owner.metadata.name, concat("_", [owner.ensemble.namespace, owner.metadata.name])} if {
	owner.kind == "Application"
} else := {owner.ensemble.key}

_by_handle := {handle: keys |
	some handle in {entry.handle | some entry in _handles}
	keys := {other.key | some other in _handles; other.handle == handle}
}

_handles := [{"handle": handle, "key": owner.ensemble.key} |
	some kind, _ in controllers
	some owner in input.kinds[kind]
	some handle in handles(owner)
]

# METADATA
# description: An owner in words, such as "Kustomization flux-system/shop".
label(owner) := sprintf("%s %s", [owner.kind, owner.metadata.name]) if {
	startswith(owner.ensemble.namespace, "?")
} else := sprintf("%s %s", [
	owner.kind,
	trim_prefix(concat("/", [owner.ensemble.namespace, owner.metadata.name]), "/"),
])
