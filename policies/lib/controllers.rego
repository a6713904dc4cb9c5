# METADATA
# description: |
#   How Argo CD, Flux and Helm apply an object, as its own switches and its owner's tell them.
#   Where neither an owner nor the cluster names the controller, both Argo CD's and Flux's switches count.
package ensemble.lib.controllers

import data.ensemble.lib.owners
import data.ensemble.lib.pruning
import data.ensemble.lib.releases
import data.ensemble.lib.switches

# METADATA
# description: Whether an object of the baseline stays on the cluster once Git drops it.
protected(item) if {
	not pruning.ending(item)
	not pruning.prunable(item)
}

# METADATA
# scope: document
# description: Whether a switch keeps the controller from sending this object to one that exists.
withheld(item) if hooks(item) == {"Skip"}

withheld(item) if {
	switches.flux_skips(item)
	owners.may_apply("flux", item)
}

# METADATA
# description: Whether Argo CD leaves an object out of every sync, as a hook of no type that a sync runs.
ignored(item) if {
	_is_hook(item)
	hooks(item) == set()
}

# METADATA
# scope: document
# description: Whether Argo CD is known to be the controller, or the object addresses it. Helm's annotations do not.
for_argo(item) if owners.controller(item) == "argocd"

for_argo(item) if {
	switches.addresses_argo(item)
	not owners.controller(item)
}

# METADATA
# description: The types of Argo CD hook that an object is, of those that a sync knows.
hooks(item) := switches.argo_hooks(item) if {
	owners.may_apply("argocd", item)
} else := set()

_is_hook(item) if {
	switches.is_argo_hook(item)
	owners.may_apply("argocd", item)
}

# METADATA
# scope: document
# description: Whether the object is not there between syncs, so that none keeps its data.
transient(item) if {
	ignored(item)
	for_argo(item)
}

transient(item) if {
	_is_hook(item)
	for_argo(item)
	"HookSucceeded" in switches.argo_hook_deletions(item)
}

transient(item) if {
	owners.controller(item) == "helm"
	switches.helm_hooks(item) != set()
	"hook-succeeded" in switches.helm_hook_deletions(item)
}

# METADATA
# scope: document
# description: Whether the object is known to be sent by server-side apply.
server_side(item) if owners.controller(item) == "flux"

server_side(item) if {
	"ServerSideApply=true" in _options(item)
	not "ServerSideApply=false" in switches.argo_options(item)
}

# By default a release keeps the method of its first install, which Git does not show.
server_side(item) if _helm_release(item).spec.upgrade.serverSideApply == "enabled"

# METADATA
# scope: document
# description: Whether an edit is sent as a whole object, in place of a patch. That is still an update.
sent_whole(edit) if "Replace=true" in _edit_options(edit)

sent_whole(edit) if {
	upgrade := _helm_release(edit.after).spec.upgrade
	upgrade.force == true
	upgrade.serverSideApply == "disabled"
}

_helm_release(item) := owners.of(item) if owners.controller(item) == "helm"

# METADATA
# description: |
#   How an edit may reach the cluster, other than by an update: "skip" (it is not sent), "create" (nothing is there),
#   "replace" (deleted and created) or "force" (the same, once the update is refused as invalid).
edit_modes(edit) := {"create"} if {
	transient(edit.before)
} else := {"create"} if {
	pruning.ending(edit.before).reinstall
} else := {_helm_mode(edit.after)} - {"update"} if {
	owners.controller(edit.after) == "helm"
} else := {_argo_mode(edit), _flux_mode(edit)} - {"update"}

# METADATA
# description: The modes of any later edit that leaves the object's switches as they are.
modes(item) := edit_modes({"before": item, "after": item})

# METADATA
# description: Whether the controller answers an invalid edit by recreating the object.
forced(edit) if "force" in edit_modes(edit)

_argo_mode(edit) := "skip" if {
	hooks(edit.after) == {"Skip"}
} else := "skip" if {
	ignored(edit.after)
} else := "replace" if {
	_is_hook(edit.after)
	switches.argo_hook_deletions(edit.after) != {"HookFailed"}
} else := "replace" if {
	{"Force=true", "Replace=true"} - _edit_options(edit) == set()
	not edit.after.kind in {"CustomResourceDefinition", "Namespace"}
} else := "force" if {
	# Only client-side apply falls back on deleting.
	_edit_options(edit) & {"Force=true", "Replace=true"} == {"Force=true"}
	not server_side(edit.after)
} else := "update"

# Since 3.3, Argo CD reads these two from the live object too, so they act in the sync that drops them.
_edit_options(edit) := _options(edit.after) | {option |
	some option in switches.argo_options(edit.before)
	option in {"Force=true", "Replace=true"}
	owners.may_apply("argocd", edit.after)
}

# Argo CD does not read Force from an Application: applyObject in gitops-engine's pkg/sync.
_options(item) := own | inherited if {
	own := {option | some option in switches.argo_options(item); owners.may_apply("argocd", item)}
	inherited := {option | some option in switches.application_options(owners.of(item)); option != "Force=true"}
}

# Flux reads force from the live object too, so dropping it takes a change of its own.
_flux_mode(edit) := "update" if {
	not owners.may_apply("flux", edit.after)
} else := "skip" if {
	switches.flux_skips(edit.after)
} else := "force" if {
	some item in [edit.before, edit.after]
	switches.flux(item, "force", "enabled")
} else := "force" if {
	owners.of(edit.after).spec.force == true
} else := "update"

# upgrade.force is not here: it replaces an object by an update, and deletes nothing.
_helm_mode(item) := "skip" if {
	releases.in_crds(item)
	not owners.of(item).spec.upgrade.crds == "CreateReplace"
} else := "update" if {
	switches.helm_hooks(item) == set()
} else := "skip" if {
	switches.helm_hooks(item) & {"pre-upgrade", "post-upgrade"} == set()
} else := "replace" if {
	"before-hook-creation" in switches.helm_hook_deletions(item)
	item.kind != "CustomResourceDefinition"
} else := "update"
