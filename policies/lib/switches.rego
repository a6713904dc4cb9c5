# METADATA
# description: The annotations and labels that address Argo CD, Flux or Helm, read whichever of them applies the object.
package ensemble.lib.switches

# METADATA
# description: The entries of an annotation that is a comma-separated list, in order.
entries(item, key) := [entry |
	text := item.metadata.annotations[key]
	is_string(text)
	some part in split(text, ",")
	entry := trim_space(part)
	entry != ""
]

_listed(item, key) := {entry | some entry in entries(item, key)}

# METADATA
# description: The Argo CD sync options that an object has for itself.
argo_options(item) := entries(item, "argocd.argoproj.io/sync-options")

# METADATA
# description: The sync options that an Application has for all of its objects.
application_options(application) := [option |
	some option in application.spec.syncPolicy.syncOptions
	is_string(option)
]

# METADATA
# description: Whether an object has one of Argo CD's own annotations. Helm's do not count.
addresses_argo(item) if {
	some key in ["argocd.argoproj.io/hook", "argocd.argoproj.io/sync-options"]
	entries(item, key) != []
}

# METADATA
# description: Whether Argo CD takes an object for a hook.
is_argo_hook(item) if {
	argo_hooks(item) != {"Skip"}
	_listed(item, "argocd.argoproj.io/hook") | (_listed(item, "helm.sh/hook") - {"crd-install"}) != set()
}

# METADATA
# description: The types of hook that an object is, of those that Argo CD runs in a sync.
argo_hooks(item) := types if {
	types := _listed(item, "argocd.argoproj.io/hook") & {"PreSync", "Sync", "PostSync", "SyncFail", "Skip"}
	types != set()
} else := _listed(item, "helm.sh/hook") & {"pre-install", "pre-upgrade", "post-install", "post-upgrade"}

# METADATA
# description: When Argo CD deletes a hook, in its own spelling. Empty if the hook does not say.
argo_hook_deletions(item) := {policy |
	some key in ["argocd.argoproj.io/hook-delete-policy", "helm.sh/hook-delete-policy"]
	some name, policy in _deletion_policies
	name in entries(item, key)
}

_deletion_policies := {
	"BeforeHookCreation": "BeforeHookCreation", "before-hook-creation": "BeforeHookCreation",
	"HookSucceeded": "HookSucceeded", "hook-succeeded": "HookSucceeded",
	"HookFailed": "HookFailed", "hook-failed": "HookFailed",
}

# METADATA
# description: The events at which Helm runs an object as a hook.
helm_hooks(item) := {lower(entry) | some entry in entries(item, "helm.sh/hook")}

# METADATA
# description: When Helm deletes a hook.
helm_hook_deletions(item) := policies if {
	policies := {lower(entry) | some entry in entries(item, "helm.sh/hook-delete-policy")}
	policies != set()
} else := {"before-hook-creation"}

# METADATA
# description: Whether one of Flux's switches has this setting, given in lower case.
flux(item, name, setting) if {
	some place in ["annotations", "labels"]
	text := item.metadata[place][concat("/", ["kustomize.toolkit.fluxcd.io", name])]
	is_string(text)
	lower(text) == setting
}

# METADATA
# description: Whether Flux never sends an object to one that exists.
flux_skips(item) if {
	some [name, setting] in [["ssa", "ifnotpresent"], ["ssa", "ignore"], ["reconcile", "disabled"]]
	flux(item, name, setting)
}
