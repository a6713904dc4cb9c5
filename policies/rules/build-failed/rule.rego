# METADATA
# title: Controller cannot build what it should deploy
# description: The controller retries for ever, and applies none of the unit's objects.
# custom:
#   level: error
#   needs: [obstacles]
#   help: repair the source that the message names; until then no rule sees these objects
package ensemble.rules["build-failed"]

findings contains object.union(finding, _own_help(obstacle)) if {
	some obstacle in input.obstacles
	obstacle.kind == "build-failed"
	message := sprintf("nothing will be deployed, since the build fails: %s", [obstacle.message])
	finding := {"object": obstacle.object, "path": obstacle.path, "message": message}
}

undecided contains {"object": obstacle.object, "fact": obstacle.message} if {
	some obstacle in input.obstacles
	obstacle.kind == "unknown-settings"
}

_own_help(obstacle) := {"help": obstacle.help | obstacle.help != ""}
