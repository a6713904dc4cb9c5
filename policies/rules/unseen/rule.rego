# METADATA
# title: Manifests that no rule saw
# description: The object deploys manifests that could not be built here, so a pass says nothing about them.
# custom:
#   level: "off"
#   needs: [obstacles]
#   help: check those manifests where they are kept, and waive this finding
package ensemble.rules.unseen

findings contains object.union(finding, _own_help(obstacle)) if {
	some obstacle in input.obstacles
	obstacle.kind == "unseen"
	message := sprintf("no rule saw the manifests that this deploys: %s", [_reason(obstacle)])
	finding := {"object": obstacle.object, "path": obstacle.path, "level": "error", "message": message}
}

_reason(obstacle) := obstacle.message if {
	obstacle.message != ""
} else := "its kind is not followed"

_own_help(obstacle) := {"help": obstacle.help | obstacle.help != ""}
