# METADATA
# description: |
#   The order in which the objects of one unit are applied: by Argo CD, as in its pkg/sync/sync_tasks.go, or by Helm
#   for a HelmRelease, as in its pkg/action/hooks.go. A Flux Kustomization applies all at once.
package ensemble.lib.waves

import data.ensemble.lib.controllers
import data.ensemble.lib.owners
import data.ensemble.lib.switches

# METADATA
# description: Whether any object asks for a turn of its own.
in_use if {
	some item in input.objects
	annotations := item.metadata.annotations
	some key in ["argocd.argoproj.io/hook", "argocd.argoproj.io/sync-wave", "helm.sh/hook"]
	annotations[key]
}

# METADATA
# scope: document
# description: An object's first turn, as [phase, wave]. Undefined if nothing that succeeds applies it in turns.
turn(item) := [min(_argo_phases(item)), _number(item, ["argocd.argoproj.io/sync-wave", "helm.sh/hook-weight"])] if {
	owners.may_apply("argocd", item)
}

turn(item) := [1, 0] if {
	_in_release(item)
	switches.helm_hooks(item) == set()
}

turn(item) := [min(phases), _number(item, ["helm.sh/hook-weight"])] if {
	_in_release(item)
	phases := {phase | some hook, phase in _order; hook in switches.helm_hooks(item); endswith(hook, _action(item))}
}

# METADATA
# description: An object's turn in words.
shown(item) := sprintf("wave %d of %s", [wave, ["PreSync", "Sync", "PostSync"][phase]]) if {
	not _in_release(item)
	[phase, wave] := turn(item)
} else := concat(" ", ["the", _action(item), "itself"]) if {
	turn(item)[0] == 1
} else := sprintf("%s-%s at weight %d", [["pre", "", "post"][turn(item)[0]], _action(item), turn(item)[1]])

# METADATA
# description: Whether the controller goes on only once the object works.
awaited(item) if {
	item.kind != "CronJob"
	not item.spec.replicas == 0
	not item.spec.suspend == true
	not item.spec.paused == true
	not item.spec.updateStrategy.type == "OnDelete"
	not _passed_over(item)
}

_passed_over(item) if item.metadata.annotations["argocd.argoproj.io/ignore-healthcheck"] == "true"

_passed_over(item) if {
	_in_release(item)
	switches.helm_hooks(item) != set()
	not item.kind in {"Job", "Pod"}
}

_passed_over(item) if {
	_in_release(item)
	switches.helm_hooks(item) == set()
	some switch in array.concat(["disableWait"], ["disableWaitForJobs" | item.kind == "Job"])
	owners.of(item).spec[_action(item)][switch] == true
}

_in_release(item) if owners.controller(item) == "helm"

_action(item) := "install" if {
	input.added[owners.of(item).ensemble.key]
} else := "upgrade"

_argo_phases(item) := {_order[type] | some type in controllers.hooks(item)} if {
	controllers.for_argo(item)
	controllers.hooks(item) != set()
} else := {1} if {
	not item.metadata.annotations["helm.sh/hook"]
	not item.metadata.annotations["argocd.argoproj.io/hook"]
}

_order := {
	"PreSync": 0, "pre-install": 0, "pre-upgrade": 0, "Sync": 1,
	"PostSync": 2, "post-install": 2, "post-upgrade": 2,
}

_number(item, keys) := written[0] if {
	written := [to_number(concat("", [trim_prefix(match[1], "+"), match[2]])) |
		some key in keys
		text := item.metadata.annotations[key]
		is_string(text)
		some match in regex.find_all_string_submatch_n(`^([-+]?)0*(\d{1,9})$`, text, 1)
	]
} else := 0
