# METADATA
# description: |
#   What RBAC lets a ServiceAccount do, decided as the API server decides it.
#   An account is {namespace, name}. A request is {verb, group, resource, name, namespace}, where resource may
#   be "widgets/finalizers", and name and namespace may be empty or absent. A subject is "Kind:name".
#   Of the built-in roles, rbac.data.json holds only what the rules ask about: SCCs and making workloads.
#
#   OPA remembers a function's results. These take subjects and role names, never lists of grants, so
#   what many accounts share is worked out once.
package ensemble.lib.rbac

import data.ensemble.lib.rbac_roles

# METADATA
# description: Whether the roles and bindings in sight allow a request.
# scope: document
allowed(account, request) if set() in limits(account, request)

allowed(account, request) if {
	some limit in limits(account, request)
	object.get(request, "name", "") in limit
}

# METADATA
# description: The resourceNames of each rule that gives an account a request. An empty set is no limit.
limits(account, request) := {limit |
	action := object.filter(request, ["verb", "group", "resource"])
	some subject in subjects(account)
	some scope in {"", object.get(request, "namespace", "")}
	some limit in _limits(subject, scope, action)
}

# METADATA
# description: Each [fact, limit] where a missing fact could give an account a request, with a limit as in `limits`.
doubts(account, request) := {["the overlay's namespace", limit] |
	some subject in array.concat(subjects(account), _namesakes(account))
	some scope in {"", request.namespace, _other_side(request.namespace)}
	not _both_known(subject, scope)
	some limit in _limits(subject, scope, object.filter(request, ["verb", "group", "resource"]))
} | {doubt |
	some subject in subjects(account)
	some scope in {"", request.namespace, _other_side(request.namespace)}
	some doubt in _unseen(subject, scope, request.resource)
}

# METADATA
# description: Whether a rule covers a request's verb, group and resource.
covers(rule, request) if {
	lists(rule.apiGroups, request.group)
	lists(rule.verbs, request.verb)
	some resource in rule.resources
	resource in spellings(request.resource)
}

# METADATA
# description: The entries of a rule's resources that cover a resource.
spellings(resource) := {"*", resource, regex.replace(resource, `^[^/]*/`, "*/")}

# METADATA
# description: Whether a list holds a value or the wildcard.
# scope: document
lists(list, value) if value in list

lists(list, _) if "*" in list

# METADATA
# description: The names that a rule is limited to; none if it has no limit.
names(rule) := {name | some name in rule.resourceNames}

# METADATA
# description: The user that an account is, and its groups.
subjects(account) := [
	concat(":", ["User:system:serviceaccount", account.namespace, account.name]),
	concat(":", ["Group:system:serviceaccounts", account.namespace]),
	"Group:system:serviceaccounts",
	"Group:system:authenticated",
]

# METADATA
# description: |
#   By subject, each [scope, ref] that is bound to it. scope is the binding's namespace, or "" for the
#   whole cluster, and ref is for rbac_roles.bound. OPA evaluates the inner comprehension once, as a group-by.
grants := {subject: found |
	some subject in {entry.subject | some entry in _grants}
	found := {[grant.scope, grant.ref] | grant := _grants[_]; grant.subject == subject}
}

# METADATA
# description: The accounts that a binding names or an object defines.
accounts := {{"namespace": parts[3], "name": parts[4]} |
	some grant in _grants
	startswith(grant.subject, "User:system:serviceaccount:")
	parts := split(grant.subject, ":")
} | {{"namespace": account.ensemble.namespace, "name": account.metadata.name} |
	some account in input.kinds["/ServiceAccount"]
}

# METADATA
# description: Whether a namespace is unknown. Undefined for "" and for default, which no unknown one is taken to be.
side(namespace) := regex.match(`^\?|\$\{`, namespace) if not namespace in {"", "default"}

# An unknown namespace could be any named one, and the other way round.
_other_side(namespace) := other if {
	other := side(namespace) == false
} else := null

_limits(subject, scope, action) := {names(permission.rule) |
	some ref in _refs(subject, scope)
	some permission in rbac_roles.bound(ref).permissions
	covers(permission.rule, action)
}

_unseen(subject, scope, resource) := {[sprintf("ClusterRole %s in context", [ref.name]), limit] |
	some ref in _refs(subject, scope)
	limit := rbac_roles.unseen(ref, resource)
}

_refs(subject, scope) := _certain[[subject, scope]] if is_string(subject)

_refs(subject, scope) := _uncertain[[subject, scope]] if not _both_known(subject, scope)

_both_known(subject, scope) if {
	is_string(subject)
	is_string(scope)
}

_grants := [{"subject": name, "scope": scope, "key": [name, scope], "ref": ref, "overlay": binding.ensemble.overlay} |
	some kind in ["rbac.authorization.k8s.io/ClusterRoleBinding", "rbac.authorization.k8s.io/RoleBinding"]
	some binding in input.kinds[kind]
	is_string(binding.roleRef.name)
	scope := binding.ensemble.namespace
	ref := {"name": binding.roleRef.name, "namespace": {"Role": scope, "ClusterRole": null}[binding.roleRef.kind]}
	some subject in binding.subjects
	is_string(subject.name)
	name := _subject(subject, scope)
]

_subject(subject, scope) := concat(":", ["User:system:serviceaccount", namespace, subject.name]) if {
	subject.kind == "ServiceAccount"
	namespace := subject.namespace
	is_string(namespace)
	namespace != ""
} else := concat(":", ["User:system:serviceaccount", scope, subject.name]) if {
	subject.kind == "ServiceAccount"
	scope != ""
} else := sprintf("%v:%s", [subject.kind, subject.name])

_certain := {key: refs |
	some key in {entry.key | some entry in _grants}
	refs := {grant.ref | grant := _grants[_]; grant.key == key}
}

# Each grant again, under its subject's namesakes and under the side of its scope.
_loose := [{"key": [subject, scope], "ref": grant.ref} |
	some grant in _grants
	some subject in ({grant.subject} | {alias | alias := _alias(grant)})
	some scope in ({grant.scope} | {unknown | unknown := side(grant.scope)})
	[subject, scope] != grant.key
]

_uncertain := {key: refs |
	some key in {entry.key | some entry in _loose}
	refs := {item.ref | item := _loose[_]; item.key == key}
}

# [the account's name or "" for all, the side of its namespace, the one unknown namespace that it may stand for]
_alias(grant) := [parts[4], side(parts[3]), _stands_for(parts[4], grant.overlay)] if {
	regex.match(`^(User:system:serviceaccount|Group:system:serviceaccounts):`, grant.subject)
	parts := array.concat(split(grant.subject, ":"), [""])
	_at_home(grant.scope, parts[3])
}

# Every namespace has a default account, so a grant to it, or to all, says nothing of another overlay's pods.
_stands_for(account_name, overlay) := concat("", ["?", overlay]) if {
	account_name in {"", "default"}
} else := ""

_at_home(scope, namespace) if scope in {"", namespace}

_at_home(scope, namespace) if side(scope) != side(namespace)

_namesakes(account) := [[name, _other_side(account.namespace), overlay] |
	some [name, overlay] in [[account.name, ""], [account.name, account.namespace], ["", account.namespace]]
]
