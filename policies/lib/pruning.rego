# METADATA
# description: |
#   Which deployed objects their controllers delete after this change, and why. Both the object's switches and its
#   owner's count only as they were deployed: a controller may act before a new one reaches the cluster.
package ensemble.lib.pruning

import data.ensemble.lib.changes
import data.ensemble.lib.owners
import data.ensemble.lib.releases
import data.ensemble.lib.switches

# METADATA
# description: The objects of the baseline that are deleted. Some are created again, empty.
deleted := array.concat(
	[item | some item in changes.removals; not ending(item); prunable(item); not _still_owned(item)],
	[item | _endings != {}; some item in input.previous; ending(item)],
)

_still_owned(item) if {
	now := input.index[item.ensemble.key]
	now.ensemble.origin == "overlay"
	owners.of(now).ensemble.key == owners.of(item).ensemble.key
}

# METADATA
# description: |
#   Why an object goes with its owner, whether or not it is still defined. Either {reinstall}, as the releases library
#   gives it, or {link}: the owner, its own or one above, that this change removes or moves.
ending(item) := found if {
	found := _endings[item.ensemble.overlay]
	item.ensemble.origin == "previous"
	_takes(found, owners.of(item), item)
}

_takes(found, _, item) if {
	found.reinstall
	releases.uninstallable(item)
}

_takes(found, owner, item) if {
	found.link
	cascades(owner, item)
}

_endings := {name: _ending(chain) | some name, chain in owners.deployed_chains}

_ending(chain) := {"link": chain[top]} if {
	top := max({i | some i, link in chain; _left(link); _pruned_from(chain, i); _reaches_bottom(chain, i)})
	has_finalizer(chain[0].object)
} else := {"reinstall": releases.reinstall(chain[0].object, chain[0].after)}

_left(link) if not link.after

_left(link) if link.moved

_pruned_from(chain, i) if _prunes(chain[i + 1], chain[i].object)

_pruned_from(chain, i) if {
	i == count(chain) - 1
	not _guarded_without_owner(chain[i].object)
}

_reaches_bottom(chain, top) if {
	every i, link in array.slice(chain, 1, top + 1) {
		cascades(link.object, chain[i].object)
	}
}

# METADATA
# scope: document
# description: Whether an object of the baseline is pruned once its unit no longer has it.
prunable(item) if _prunes(owners.link(item), item)

prunable(item) if {
	not owners.link(item)
	not _guarded_without_owner(item)
}

# An owner that is gone prunes nothing, and Argo CD does not look back at a cluster that it has left.
_prunes(link, item) if {
	link.after
	not link.retargeted
	some owner in _acting(link)
	drops(owner, item)
}

# A new revision may be applied under the old settings, unless it takes the new ones to get there.
_acting(link) := [link.after] if {
	some field in [
		"path", "sourceRef", "targetNamespace", "namePrefix", "nameSuffix", "components",
		"source", "sources", "destination", "generators", "template",
	]
	object.get(link.object, ["spec", field], null) != object.get(link.after, ["spec", field], null)
} else := [link.object, link.after]

# METADATA
# scope: document
# description: Whether an owner prunes an object that it stops deploying. Pruning that waits for a manual sync counts.
drops(owner, item) if {
	owner.kind == "Kustomization"
	owner.spec.prune == true
	not _flux_guard(item)
}

drops(owner, item) if {
	owner.kind == "Application"
	not _argo_guard("Prune", switches.application_options(owner), item)
	not switches.is_argo_hook(item)
	not _is_definition(item)
	not _managed_namespace(owner, item)
}

drops(owner, _) if {
	owner.kind == "ApplicationSet"
	not _never_deletes(owner)
}

drops(owner, item) if {
	owner.kind == "HelmRelease"
	releases.prunable(item)
}

# METADATA
# scope: document
# description: Whether deleting an owner deletes what it deploys, but for the objects that opt out.
has_finalizer(owner) if {
	owner.kind == "Kustomization"
	not owner.spec.suspend == true
	_deletion_policy(owner) in {"Delete", "WaitForTermination"}
}

has_finalizer(owner) if {
	owner.kind == "Application"
	some suffix in ["", "/foreground", "/background"]
	concat("", ["resources-finalizer.argocd.argoproj.io", suffix]) in owner.metadata.finalizers
}

has_finalizer(owner) if {
	owner.kind == "ApplicationSet"
	not _releases_applications(owner)
}

has_finalizer(owner) if {
	owner.kind == "HelmRelease"
	not owner.spec.suspend == true
}

# finalizerShouldDeleteResources in kustomize-controller.
_deletion_policy(owner) := owner.spec.deletionPolicy if {
	not owner.spec.deletionPolicy in {"", "MirrorPrune"}
} else := "Delete" if {
	owner.spec.prune == true
}

_never_deletes(set) if set.spec.syncPolicy.applicationsSync in {"create-only", "create-update"}

# The garbage collector deletes a set's Applications, unless a finalizer gives its controller time to disown them.
_releases_applications(set) if {
	_never_deletes(set)
	set.metadata.finalizers[0]
}

# METADATA
# description: Whether deleting an owner deletes this one of its objects.
cascades(owner, item) if {
	has_finalizer(owner)
	not _outlives(owner, item)
}

_outlives(owner, item) if {
	owner.kind == "Kustomization"
	_flux_guard(item)
}

_outlives(owner, item) if {
	owner.kind == "HelmRelease"
	not releases.uninstallable(item)
}

_outlives(owner, item) if {
	owner.kind == "Application"
	_argo_spares(owner, item)
}

# shouldBeDeleted in Argo CD's controller/appcontroller.go.
_argo_spares(owner, item) if _argo_guard("Delete", switches.application_options(owner), item)

_argo_spares(_, item) if "keep" in switches.entries(item, "helm.sh/resource-policy")

_argo_spares(_, item) if _is_definition(item)

# Argo CD puts no tracking mark on a definition.
_is_definition(item) if [item.ensemble.group, item.kind] == ["apiextensions.k8s.io", "CustomResourceDefinition"]

# isManagedNamespace in Argo CD's controller/state.go. CreateNamespace=true alone spares nothing.
_managed_namespace(application, item) if {
	[item.kind, item.metadata.name] == ["Namespace", application.spec.destination.namespace]
	application.spec.syncPolicy.managedNamespaceMetadata
}

# Unless the cluster names its controller, either one's switch counts.
_guarded_without_owner(item) if {
	not input.cluster.controller == "argocd"
	_flux_guard(item)
}

_guarded_without_owner(item) if {
	not input.cluster.controller == "flux"
	_argo_guard("Prune", [], item)
}

_guarded_without_owner(item) if {
	not input.cluster.controller == "flux"
	switches.addresses_argo(item)
	switches.is_argo_hook(item)
}

_guarded_without_owner(item) if {
	input.cluster.controller == "argocd"
	switches.is_argo_hook(item)
}

_guarded_without_owner(item) if {
	input.cluster.controller == "argocd"
	_is_definition(item)
}

# The first option of that name decides, the object's before its Application's. Confirm waits for a person.
_argo_guard(name, defaults, item) if {
	prefix := concat("", [name, "="])
	options := array.concat([own | some own in switches.argo_options(_live_for_argo(item))], defaults)
	[trim_prefix(option, prefix) | some option in options; startswith(option, prefix)][0] in {"false", "confirm"}
}

_flux_guard(item) if {
	some name, setting in {"prune": "disabled", "reconcile": "disabled", "ssa": "ignore"}
	switches.flux(_live_for_flux(item), name, setting)
}

# Both read the live object. If Git's version is never sent, only a saved copy shows what that has.
_live_for_argo(item) := item if {
	switches.argo_hooks(item) != {"Skip"}
} else := _saved[item.ensemble.key][0]

_live_for_flux(item) := item if {
	not switches.flux_skips(item)
} else := _saved[item.ensemble.key][0]

_saved := {key: copies |
	some key in {item.ensemble.key | some item in input.context}
	copies := [other | some other in input.context; other.ensemble.key == key]
}
