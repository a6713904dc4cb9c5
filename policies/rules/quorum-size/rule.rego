# METADATA
# title: A ZooKeeper ensemble has an even number of voters
# description: It survives no more failures than an ensemble with one voter fewer, and has one more to fail.
# custom:
#   level: warning
#   help: run an odd number of voters, usually 3 or 5; further members can be observers
package ensemble.rules["quorum-size"]

import data.ensemble.lib.ensembles
import data.ensemble.lib.values

findings contains {"object": group.object, "path": group.path, "message": message, "help": help} if {
	some group in ensembles.found
	is_number(group.voters)
	group.voters > 0
	floor(group.voters) % 2 == 0
	message := sprintf(
		"%v voters survive no more failures than %v: quorum needs %v of them",
		[group.voters, group.voters - 1, (group.voters / 2) + 1],
	)

	# One fewer would do as well, but a scale-down has hazards of its own.
	help := sprintf("run %v voters, which survive one failure more", [group.voters + 1])
}

undecided contains {"object": group.object, "fact": fact} if {
	some group in ensembles.found
	some fact in values.variables_of(group.object, [group.voters])
}
