# METADATA
# description: |
#   What Argo CD and Flux do with an object, as its annotations and labels tell them.
#   Unless the cluster names its controller, either one's switch counts.
package ensemble.lib.controllers

# METADATA
# scope: document
# description: Whether the controller leaves this object on the cluster once Git drops it.
protected(item) if {
	_argo_protection(item)
	hooks(item) != {"Skip"}
}

protected(item) if {
	_flux_switch(item, "prune", {"disabled"})
	_flux_mode(item) != "skip"
}

# Both read the live object. If Git's version is never sent, only a saved copy shows what that has.
protected(item) if {
	withheld(item)
	item.ensemble.key in _protected_live
}

# Argo CD puts no tracking mark on a definition.
protected(item) if {
	input.cluster.controller == "argocd"
	[item.ensemble.group, item.kind] == ["apiextensions.k8s.io", "CustomResourceDefinition"]
}

protected(item) if {
	_is_hook(item)
	for_argo(item)
}

_argo_protection(item) if _argo_options(item) & {"Prune=false", "Prune=confirm"} != set()

_protected_live := {item.ensemble.key | some item in input.context; _live_protection(item)}

_live_protection(item) if _argo_protection(item)

_live_protection(item) if {
	some name, value in {"prune": "disabled", "reconcile": "disabled", "ssa": "ignore"}
	_flux_switch(item, name, {value})
}

# METADATA
# scope: document
# description: Whether a switch keeps the controller from sending this object to one that exists.
withheld(item) if hooks(item) == {"Skip"}

withheld(item) if _flux_mode(item) == "skip"

# METADATA
# description: Whether Argo CD leaves an object out of every sync, as a hook of no type that a sync runs.
ignored(item) if {
	_is_hook(item)
	hooks(item) == set()
}

# METADATA
# scope: document
# description: Whether Argo CD is known to be the controller, or the object addresses it. Helm's annotations do not.
for_argo(_) if input.cluster.controller == "argocd"

for_argo(item) if {
	some key in ["argocd.argoproj.io/hook", "argocd.argoproj.io/sync-options"]
	_argo_list(item, key) != set()
}

# METADATA
# scope: document
# description: Whether the object is not there between syncs, so that none keeps its data.
transient(item) if {
	for_argo(item)
	ignored(item)
}

transient(item) if {
	for_argo(item)
	_is_hook(item)
	"HookSucceeded" in _hook_deletions(item)
}

# METADATA
# scope: document
# description: Whether the object is known to be sent by server-side apply.
server_side(_) if input.cluster.controller == "flux"

server_side(item) if "ServerSideApply=true" in _argo_options(item)

# METADATA
# description: Whether Argo CD sends an edit as a whole object, in place of a patch.
sent_whole(edit) if "Replace=true" in _edit_options(edit)

# METADATA
# description: |
#   How an edit may reach the cluster, other than by an update: "skip" (it is not sent), "create" (nothing is there),
#   "replace" (deleted and created) or "force" (the same, once the update is refused as invalid).
edit_modes(edit) := {"create"} if {
	transient(edit.before)
} else := {_argo_mode(edit), _flux_edit_mode(edit)} - {"update"}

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
	_hook_deletions(edit.after) != {"HookFailed"}
} else := "replace" if {
	{"Force=true", "Replace=true"} - _edit_options(edit) == set()
	not edit.after.kind in {"CustomResourceDefinition", "Namespace"}
} else := "force" if {
	# Only client-side apply falls back on deleting.
	_edit_options(edit) & {"Force=true", "Replace=true", "ServerSideApply=true"} == {"Force=true"}
} else := "update"

# Since 3.3, Argo CD reads these two from the live object too, so they act in the sync that drops them.
_edit_options(edit) := _argo_options(edit.after) | (_argo_options(edit.before) & {"Force=true", "Replace=true"})

_is_hook(item) if {
	hooks(item) != {"Skip"}
	_argo_list(item, "argocd.argoproj.io/hook") | (_argo_list(item, "helm.sh/hook") - {"crd-install"}) != set()
}

# METADATA
# description: The types of hook that an object is, of those that a sync knows.
hooks(item) := types if {
	types := _argo_list(item, "argocd.argoproj.io/hook") & {"PreSync", "Sync", "PostSync", "SyncFail", "Skip"}
	types != set()
} else := _argo_list(item, "helm.sh/hook") & {"pre-install", "pre-upgrade", "post-install", "post-upgrade"}

_hook_deletions(item) := {policy |
	some key in ["argocd.argoproj.io/hook-delete-policy", "helm.sh/hook-delete-policy"]
	some name in _argo_list(item, key)
	policy := _deletion_policies[name]
}

_deletion_policies := {
	"BeforeHookCreation": "BeforeHookCreation", "before-hook-creation": "BeforeHookCreation",
	"HookSucceeded": "HookSucceeded", "hook-succeeded": "HookSucceeded",
	"HookFailed": "HookFailed", "hook-failed": "HookFailed",
}

_argo_options(item) := _argo_list(item, "argocd.argoproj.io/sync-options")

_argo_list(item, key) := {entry |
	not input.cluster.controller == "flux"
	text := item.metadata.annotations[key]
	is_string(text)
	some part in split(text, ",")
	entry := trim_space(part)
	entry != ""
}

# Flux reads force from the live object too, so dropping it takes a change of its own.
_flux_edit_mode(edit) := "force" if {
	_flux_mode(edit.after) == "update"
	_flux_switch(edit.before, "force", {"enabled"})
} else := _flux_mode(edit.after)

_flux_mode(item) := "skip" if {
	_flux_switch(item, "ssa", {"ifnotpresent", "ignore"})
} else := "skip" if {
	_flux_switch(item, "reconcile", {"disabled"})
} else := "force" if {
	_flux_switch(item, "force", {"enabled"})
} else := "update"

_flux_switch(item, name, settings) if {
	not input.cluster.controller == "argocd"
	some place in ["annotations", "labels"]
	text := item.metadata[place][concat("/", ["kustomize.toolkit.fluxcd.io", name])]
	is_string(text)
	lower(text) in settings
}
