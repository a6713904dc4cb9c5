# METADATA
# description: Who a container runs as, once any SCC has filled in what its pod leaves unset.
package ensemble.lib.scc_users

import data.ensemble.lib.scc
import data.ensemble.lib.scc_demands
import data.ensemble.lib.scc_grants
import data.ensemble.lib.scc_strategies

# METADATA
# description: |
#   A container's {scc, origin, uid, groups, allGroups, keepsChown}. scc names the SCC that wins, and is "" where
#   none applies. If none wins, the container is judged under restricted-v2 without the IDs that this refuses,
#   since repairing the pod leads there.
#   origin is "fixed", "assigned", "nonroot" (the image's user, but not root) or "image"; uid is null if unknown.
#   allGroups is false where the image picks the primary group. keepsChown says that root would have CAP_CHOWN.
of(pod, container) := _under(verdict, container, name, scc_grants.constraints[name]) if {
	scc.applies(pod)
	verdict := scc.verdict(pod)
	name := array.concat(verdict.winners, ["restricted-v2"])[0]
} else := _under(verdict, container, "", data.ensemble.tables.scc.stock.privileged) if {
	# The stock privileged SCC refuses nothing and fills in nothing, just as a cluster without SCCs.
	verdict := {"pod": pod, "annotations": {}, "demands": scc_demands.of(pod), "winners": ["privileged"]}
}

# METADATA
# description: Whether the SCC of a user from `of`, if it has one, leaves CAP_CHOWN to a container that drops nothing.
scc_leaves_chown(user) if _keeps_chown({}, object.get(scc_grants.constraints, user.scc, {}))

_under(verdict, container, name, constraint) := object.union(user, {
	"scc": name,
	"groups": _groups(verdict, container, constraint),
	"allGroups": _knows_primary_group(verdict.pod, container, user),
	"keepsChown": _keeps_chown(container.spec, constraint),
}) if {
	user := _user(verdict, container, constraint)
}

default _knows_primary_group(_, _, _) := false

_knows_primary_group(pod, container, _) if is_number(scc_demands.effective(pod, container, "runAsGroup").value)

_knows_primary_group(_, _, user) if user.origin == "assigned"

_knows_primary_group(_, _, user) if user.uid == 0

_user(verdict, container, constraint) := {"origin": "fixed", "uid": demand.value} if {
	demand := scc_demands.effective(verdict.pod, container, "runAsUser")
	is_number(demand.value)
	scc_strategies.admits(constraint, demand, verdict.annotations)
} else := {"origin": "image", "uid": null} if {
	verdict.winners != []
	is_string(scc_demands.effective(verdict.pod, container, "runAsUser").value)
} else := {"origin": "assigned", "uid": uid} if {
	constraint.runAsUser.type in {"MustRunAs", "MustRunAsRange"}
	uid := array.concat(scc_strategies.ranges(constraint, "runAsUser", verdict.annotations), [[null]])[0][0]
} else := {"origin": "nonroot", "uid": null} if {
	constraint.runAsUser.type == "MustRunAsNonRoot"
} else := {"origin": "nonroot", "uid": null} if {
	scc_demands.effective(verdict.pod, container, "runAsNonRoot").value == true
} else := {"origin": "image", "uid": null}

_groups(verdict, container, constraint) := union({
	{_primary_group(verdict.pod, container)},
	{demand.value |
		some demand in verdict.demands
		demand.kind in {"fsGroup", "supplementalGroups"}
		scc_strategies.admits(constraint, demand, verdict.annotations)
	},
	{scc_strategies.ranges(constraint, field, verdict.annotations)[0][0] |
		some field in ["fsGroup", "supplementalGroups"]
		constraint[field].type == "MustRunAs"
	},
})

_primary_group(pod, container) := group if {
	group := scc_demands.effective(pod, container, "runAsGroup").value
} else := 0

_keeps_chown(container, constraint) if {
	container.securityContext.privileged == true
	constraint.allowPrivilegedContainer == true
} else := _survives(added, dropped) if {
	own := [name | some name in container.securityContext.capabilities.add]
	admitted := [name | some name in own; scc_strategies.admits(constraint, {"kind": "capability", "value": name}, {})]
	drops := [name | some name in container.securityContext.capabilities.drop]
	added := _names(admitted) | (_names(object.get(constraint, "defaultAddCapabilities", [])) - _names(drops))
	dropped := _names(drops) | _names(object.get(constraint, "requiredDropCapabilities", []))
}

# The runtime starts from a set that holds CHOWN, applies ALL, then the single additions, then the single drops.
_survives(added, dropped) := false if {
	"CHOWN" in dropped
} else := "CHOWN" in added if {
	"ALL" in dropped
} else := true

_names(list) := {trim_prefix(upper(name), "CAP_") | some name in list; is_string(name)}
