# METADATA
# description: The security context constraints (SCCs) of a cluster, and which of them an account may use.
package ensemble.lib.scc_grants

import data.ensemble.lib.rbac
import data.ensemble.lib.scc_strategies

# METADATA
# description: Every SCC by name. One that the overlays or the context define replaces the stock one.
constraints := object.union(object.remove(data.ensemble.tables.scc.stock, object.keys(_defined)), _defined)

# METADATA
# description: The names of the SCCs that an account may use, with some extra ones, in the order they are tried.
usable(account, extra) := _ordered({name | some name in names; constraints[name]}) if {
	everyone := {name | some name in data.ensemble.tables.scc.everyone}
	names := union({everyone, extra, _bound(account), _listed(account)})
}

# METADATA
# description: |
#   Each [name, fact] where a missing fact could let an account use the SCC of that name,
#   or could define one that it may use. Operators install their own.
doubts(account) := {[name, fact] |
	some [name, fact] in _uncertain(account)
	not name in usable(account, set())
	_may_exist(name)
} | {[name, sprintf("SecurityContextConstraints %s in context", [name])] |
	some name in _bound(account)
	not constraints[name]
	_may_exist(name)
}

# METADATA
# description: The accounts that some SCC lists among its users.
listed_accounts := {{"namespace": parts[2], "name": parts[3]} |
	some scc in _defined
	some user in scc.users
	is_string(user)
	parts := split(user, ":")
}

_uncertain(account) := {[name, fact] |
	some [fact, limit] in rbac.doubts(account, _use(account))
	some name in _named(limit)
} | {[name, "the overlay's namespace"] | some name in _by_member[[account.name, rbac.side(account.namespace) == false]]}

_may_exist(name) if constraints[name]

_may_exist(name) if {
	not _defined["restricted-v2"].ensemble.origin == "context" # then context lists them all
	is_string(name)
	regex.match(`^[a-z0-9$]`, name)
}

_defined := {scc.metadata.name: input.index[scc.ensemble.key] |
	some scc in input.kinds["security.openshift.io/SecurityContextConstraints"]
}

_ordered(names) := [name | some [_, name] in sort(ranked)] if {
	ranked := [[scc_strategies.rank(constraints[name]), name] | some name in names]
}

_use(account) := {
	"verb": "use", "group": "security.openshift.io", "resource": "securitycontextconstraints",
	"namespace": account.namespace,
}

_bound(account) := {name | some limit in rbac.limits(account, _use(account)); some name in _named(limit)}

_named(limit) := object.keys(constraints) if {
	count(limit) == 0
} else := limit

_listed(account) := {name | some subject in rbac.subjects(account); some name in _by_member[subject]}

# An SCC's users and groups as subjects, and its accounts again as [name, the side of their namespace].
_members := {{"key": sprintf("%s:%v", [kind, member]), "scc": name} |
	some name, scc in _defined
	some field, kind in {"users": "User", "groups": "Group"}
	some member in scc[field]
} | {{"key": [parts[3], rbac.side(parts[2])], "scc": name} |
	some name, scc in _defined
	some user in scc.users
	is_string(user)
	parts := split(user, ":")
}

_by_member := {key: names |
	some key in {entry.key | some entry in _members}
	names := {member.scc | member := _members[_]; member.key == key}
}
