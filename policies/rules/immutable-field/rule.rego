# METADATA
# title: The API server will refuse this update
# description: >-
#   This change edits a field that is fixed once the object exists, and the object
#   does not tell Argo CD or Flux to recreate or skip it. The sync fails on every retry.
# custom:
#   level: error
#   baseline: true
#   needs: [changes]
#   help: revert the field, or give the object a new name
package ensemble.rules["immutable-field"]

import data.ensemble.lib.changes
import data.ensemble.lib.controllers
import data.ensemble.lib.deletion
import data.ensemble.lib.owners
import data.ensemble.lib.updates
import data.ensemble.lib.values

findings contains finding if {
	some edit in changes.edits
	some refusal in updates.refusals(edit)
	not _avoided(edit, refusal)

	[level, consequence] := _outcome(edit, refusal)
	finding := {
		"object": edit.after, "path": refusal.path, "change": true, "level": level,
		"message": sprintf("%s: %s", [consequence, refusal.cause]), "help": _help(edit, refusal),
	}
}

undecided contains {"object": edit.after, "fact": fact} if {
	some edit in changes.edits
	some fact in updates.doubts(edit)
	controllers.edit_modes(edit) == set()
}

_avoided(edit, _) if controllers.edit_modes(edit) & {"skip", "create", "replace"} != set()

_avoided(edit, refusal) if {
	controllers.forced(edit)
	not refusal.admission
}

# Argo CD runs kubectl auth reconcile, which recreates a binding for another role.
_avoided(edit, refusal) if {
	[edit.after.ensemble.group, refusal.path[0]] == ["rbac.authorization.k8s.io", "roleRef"]
	owners.of(edit.after).kind == "Application"
}

_outcome(edit, refusal) := ["warning", "Argo CD recreates this binding, but Flux and kubectl apply will fail"] if {
	refusal.path[0] == "roleRef"
	edit.after.ensemble.group == "rbac.authorization.k8s.io"
	owners.may_apply("argocd", edit.after)
} else := ["warning", sprintf("%s, the API server will refuse this update", [refusal.condition])] if {
	refusal.condition
} else := ["warning", "the API server will refuse this update until the finished Job has deleted itself"] if {
	edit.before.kind == "Job"
	edit.before.spec.ttlSecondsAfterFinished
} else := ["error", "the API server will refuse this update"]

_help(edit, refusal) := "revert the size, or set allowVolumeExpansion: true on its class if the driver can resize" if {
	refusal.admission
} else := refusal.help if {
	refusal.help
} else := help if {
	help := _never_recreate[values.kind(edit.after)]
} else := "revert the field; to recreate or rename this object would delete its data" if {
	deletion.loss("before", edit.before)
} else := "revert the field, or rename the object; Helm recreates nothing, even with upgrade.force" if {
	owners.controller(edit.after) == "helm"
} else := sprintf("revert the field, or have it recreated over its claims with the annotation %s", [switch]) if {
	edit.before.spec.volumeClaimTemplates[0]
	switch := _switch(edit.after)
} else := sprintf("revert the field, rename the object, or have it recreated with the annotation %s", [switch]) if {
	switch := _switch(edit.after)
}

_never_recreate := {
	"/PersistentVolume": "revert the field, or add a volume under a new name",
	"/PersistentVolumeClaim": "revert the field; to change it, add a claim under a new name and copy the data",
	"apiextensions.k8s.io/CustomResourceDefinition": concat("; ", [
		"revert the field, or define a new resource",
		"recreating this one would delete all of its objects",
	]),
}

_switch(item) := concat(" or ", [switch | some name, switch in _switches; owners.may_apply(name, item)])

_switches := {
	"argocd": "argocd.argoproj.io/sync-options: Force=true,Replace=true",
	"flux": "kustomize.toolkit.fluxcd.io/force: enabled",
}
