# METADATA
# title: Flux variable is not defined
# description: Flux fails the whole Kustomization; before version 1.9 of its controller, it writes an empty text.
# custom:
#   level: error
#   needs: [obstacles]
#   help: define it under postBuild or give it a default; if it is not meant for Flux, write $${ for ${
package ensemble.rules["undefined-variable"]

findings contains {"object": obstacle.object, "path": obstacle.path, "message": message} if {
	some obstacle in input.obstacles
	obstacle.kind == "undefined-variable"
	message := sprintf("Flux will apply nothing of this Kustomization: nothing defines %s", [obstacle.message])
}

undecided contains {"object": obstacle.object, "fact": obstacle.message} if {
	some obstacle in input.obstacles
	obstacle.kind == "unknown-variable"
	obstacle.message != ""
}
