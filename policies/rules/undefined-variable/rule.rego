# METADATA
# title: Flux variable is not defined
# description: Flux fails the whole Kustomization; before version 1.9 of its controller, it writes an empty text.
# custom:
#   level: error
#   needs: [obstacles]
#   help: define it under postBuild or give it a default; if it is not meant for Flux, write $${ for ${
package ensemble.rules["undefined-variable"]

findings contains {"object": obstacle.object, "path": obstacle.path, "message": message} if {
	not _lenient
	some obstacle in _undefined
	message := sprintf("Flux will apply nothing of this Kustomization: nothing defines %s", [obstacle.message])
}

findings contains {"object": obstacle.object, "path": obstacle.path, "message": message, "level": _level(obstacle)} if {
	_lenient
	some obstacle in _undefined
	obstacle.path[count(obstacle.path) - 1] != "description" # as in Flux's own CRD
	message := sprintf("this cluster's Flux will write an empty text: nothing defines %s", [obstacle.message])
}

undecided contains {"object": obstacle.object, "fact": obstacle.message} if {
	some obstacle in input.obstacles
	obstacle.kind == "unknown-variable"
	obstacle.message != ""
}

_undefined := [obstacle | some obstacle in input.obstacles; obstacle.kind == "undefined-variable"]

# What is deployed with an empty text may work well enough.
_level(obstacle) := "error" if {
	input.added[obstacle.object.ensemble.key]
} else := "error" if {
	before := input.previousIndex[obstacle.object.ensemble.key]
	some [_, name] in regex.find_all_string_submatch_n(`\$\{(\w+)\}`, obstacle.message, -1)
	not regex.match(sprintf(`\$\{#?%s\W`, [name]), json.marshal(before))
} else := "warning"

_lenient if {
	some installation in _installations
	contains(installation[0], "StrictPostBuildSubstitutions=false")
}

_lenient if {
	some [settings, version] in _installations
	regex.match(`kustomize-controller:v?(0|1\.[0-8])\.|^v?2\.[0-8](\.|$)`, version)
	not contains(settings, "StrictPostBuildSubstitutions=true")
}

_installations contains [json.marshal(container), container.image] if {
	some deployment in input.kinds["apps/Deployment"]
	deployment.metadata.name == "kustomize-controller"
	some container in deployment.spec.template.spec.containers
}

_installations contains [json.marshal(instance.spec), instance.spec.distribution.version] if {
	some instance in input.kinds["fluxcd.controlplane.io/FluxInstance"]
}

# The same, where the chart that makes it is unseen.
_installations contains [json.marshal(instance), instance.distribution.version] if {
	some release in input.kinds["helm.toolkit.fluxcd.io/HelmRelease"]
	instance := release.spec.values.instance
}

# Flux may install itself from the artifact of its manifests.
_installations contains [json.marshal(installer.spec), source.spec.ref.tag] if {
	some source in input.kinds["source.toolkit.fluxcd.io/OCIRepository"]
	endswith(source.spec.url, "/flux-manifests")
	some installer in input.kinds["kustomize.toolkit.fluxcd.io/Kustomization"]
	installer.spec.sourceRef.name == source.metadata.name
}
