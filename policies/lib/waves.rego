# METADATA
# description: The order in which Argo CD applies the objects of one Application, as in its pkg/sync/sync_tasks.go.
package ensemble.lib.waves

import data.ensemble.lib.controllers

# METADATA
# description: Whether any object asks for a turn of its own.
in_use if {
	not input.cluster.controller == "flux"
	some item in input.objects
	some key in ["argocd.argoproj.io/hook", "argocd.argoproj.io/sync-wave", "helm.sh/hook"]
	item.metadata.annotations[key]
}

# METADATA
# description: An object's first turn, as [phase, wave]. Undefined if no sync that succeeds applies it.
turn(item) := [min(_phases(item)), _wave(item)]

# METADATA
# description: An object's turn in words.
shown(item) := sprintf("wave %d of %s", [wave, ["PreSync", "Sync", "PostSync"][phase]]) if [phase, wave] := turn(item)

# METADATA
# description: Whether the sync goes on only once the object works.
awaited(item) if {
	item.kind != "CronJob"
	not item.spec.replicas == 0
	not item.spec.suspend == true
	not item.spec.paused == true
	not item.spec.updateStrategy.type == "OnDelete"
	not item.metadata.annotations["argocd.argoproj.io/ignore-healthcheck"] == "true"
}

# METADATA
# description: Whether the object is gone again before the next sync.
fleeting(item) if controllers.transient(item)

_phases(item) := {_order[type] | some type in controllers.hooks(item)} if {
	controllers.for_argo(item)
	controllers.hooks(item) != set()
} else := {1} if {
	not _helm_hook(item)
}

_helm_hook(item) if item.metadata.annotations["helm.sh/hook"]

_order := {
	"PreSync": 0, "pre-install": 0, "pre-upgrade": 0, "Sync": 1,
	"PostSync": 2, "post-install": 2, "post-upgrade": 2,
}

_wave(item) := written[0] if {
	written := [to_number(concat("", [trim_prefix(match[1], "+"), match[2]])) |
		some key in ["argocd.argoproj.io/sync-wave", "helm.sh/hook-weight"]
		text := item.metadata.annotations[key]
		is_string(text)
		some match in regex.find_all_string_submatch_n(`^([-+]?)0*(\d{1,9})$`, text, 1)
	]
} else := 0
