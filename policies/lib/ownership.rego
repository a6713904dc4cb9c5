# METADATA
# description: |
#   Which custom resources a ServiceAccount owns its children through, as stated or as guessed from its RBAC,
#   and where it may not update their finalizers. An owner is [resource, group], where resource may be "*".
package ensemble.lib.ownership

import data.ensemble.lib.rbac
import data.ensemble.lib.rbac_roles
import data.ensemble.lib.rbac_writes
import data.ensemble.lib.values
import data.ensemble.lib.workloads

# METADATA
# description: |
#   Each {account, role, path, owner, scope, basis} for which the grant is lacking.
#   basis is "stated", "likely", "possible", or "partial" where the grant works only in part.
gaps := [gap |
	some account in _accounts
	some gap in array.concat(_stated(account), _guessed(account))
	gap.role.ensemble.origin == "overlay"
]

# METADATA
# description: What the API server asks of whoever writes a blocking reference to an owner.
request(owner, namespace) := {
	"verb": "update", "group": owner[1], "resource": concat("/", [owner[0], "finalizers"]),
	"namespace": _namespace(owner, namespace),
}

# METADATA
# description: Whether a binding's scope reaches the owners that are watched in another scope.
reaches(scope, owner, watched) if scope in {"", request(owner, watched).namespace}

_namespace(owner, namespace) := "" if {
	_scope(owner) == "Cluster"
} else := namespace

_scope(owner) := scope if {
	scope := input.index[concat("", ["apiextensions.k8s.io/CustomResourceDefinition//", concat(".", owner)])].spec.scope
} else := "Namespaced"

_accounts := {account |
	input.cluster.ownerReferencesEnforced
	count(_suspects) > 0
	some account in rbac.accounts
	some subject in rbac.subjects(account)
	_holds_suspect(subject)
}

# Most roles state nothing and cover whatever they watch, and their accounts need no second look.
_suspects := {role.ensemble.key |
	some kind in ["rbac.authorization.k8s.io/ClusterRole", "rbac.authorization.k8s.io/Role"]
	some role in input.kinds[kind]
	role.ensemble.origin == "overlay"
	_of_interest(role)
}

_of_interest(role) if role.metadata.annotations["ensemblectl/owns"]

_of_interest(role) if _exposed(role.rules) == true

default _exposed(_) := false

_exposed(rules) if {
	watched := {owner | some rule in rules; some owner in _candidates(rule)}
	count(watched) > 0
	covered := {[resource, group] |
		some rule in rules
		"update" in rule.verbs
		not rule.resourceNames
		some group in rule.apiGroups
		some resource in rule.resources
	}
	some owner in watched
	_needs_review(owner, covered)
}

# Whether the grant reaches a cluster-scoped owner depends on the binding.
_needs_review(owner, _) if _scope(owner) == "Cluster"

_needs_review(owner, covered) if not [request(owner, "").resource, owner[1]] in covered

default _holds_suspect(_) := false

_holds_suspect(subject) if {
	some [_, ref] in rbac.grants[subject]
	_suspect(ref)
}

default _suspect(_) := false

_suspect(ref) if {
	not _for_users(ref)
	some role in _roles(ref)
	role.ensemble.key in _suspects
}

# Operators add their resources to these roles for users, such as a pipeline's account, and those own nothing.
_for_users(ref) if {
	ref.namespace == null
	ref.name in {"admin", "edit", "view"}
}

# A role, and those that it aggregates.
_roles(ref) := {bound.role} | {item.role | bound.role.aggregationRule; some item in bound.permissions} if {
	bound := rbac_roles.bound(ref)
}

_owns(role) := text if {
	text := role.metadata.annotations["ensemblectl/owns"]
	is_string(text)
}

# Stackable's owner references, like those of the groups in the table, are known not to block.
_custom(group) if {
	is_string(group)
	contains(group, ".")
	not strings.any_suffix_match(group, [".k8s.io", ".openshift.io", ".stackable.tech"])
	not group in data.ensemble.tables.rbac.nonBlocking
	not values.unknown(group)
}

_stated(account) := [gap |
	some subject in rbac.subjects(account)
	some item in _statements(subject)
	basis := {"none": "stated", "part": "partial"}[_coverage(account, item.owner, item.scope)]
	gap := object.union(item, {"account": account, "basis": basis})
]

_statements(subject) := [{"role": role, "path": path, "owner": owner, "scope": scope} |
	path := ["metadata", "annotations", "ensemblectl/owns"]
	some [scope, ref] in rbac.grants[subject]
	some [role, name] in _owned(ref)
	not values.unknown(name)
	parts := split(name, ".")
	owner := [parts[0], concat(".", array.slice(parts, 1, count(parts)))]
]

_owned(ref) := [[role, name] | some role in _roles(ref); some name in regex.find_n(`[^,\s]+`, _owns(role), -1)]

_guessed(account) := [gap |
	_creates_workloads(account)
	not account in _installers
	watches := [watch | some subject in rbac.subjects(account); some watch in _watches(subject)]
	open := [watch | some watch in watches; _coverage(account, watch.owner, watch.scope) != "all"]

	# Authors who cover one resource know the check, and their other resources mostly own nothing.
	# A wildcard that happens to cover finalizers shows no such knowledge.
	candidates := {watch.owner | some watch in open}
	every watch in watches {
		_open_or_wildcard(watch.owner, candidates)
	}

	owners := _owners(account, candidates)
	some watch in open
	watch.owner in owners
	watch.guessed
	gap := object.union(watch, {"account": account, "basis": _basis(account, watch.owner, watch.scope)})
]

_open_or_wildcard(owner, open) if owner in open

_open_or_wildcard(["*", _], _)

_creates_workloads(account) if {
	some subject in rbac.subjects(account)
	rbac_writes.creates_workloads(subject)
}

# OLM's installer must hold every right of the operator that it installs, but runs no controller.
_installers := _named_installers - {pod.account | count(_named_installers) > 0; some pod in workloads.plain}

_named_installers contains {"namespace": extension.spec.namespace, "name": extension.spec.serviceAccount.name} if {
	some extension in input.kinds["olm.operatorframework.io/ClusterExtension"]
}

_named_installers contains {"namespace": group.ensemble.namespace, "name": group.spec.serviceAccountName} if {
	some group in input.kinds["operators.coreos.com/OperatorGroup"]
}

# The ClusterExtension may be out of sight, but only its installer needs this grant.
_named_installers contains account if {
	some account in _accounts
	count(rbac_writes.named(account, "olm.operatorframework.io", "clusterextensions/finalizers")) > 0
}

_watches(subject) := [{"role": item.role, "path": path, "owner": owner, "scope": scope, "guessed": guessed} |
	some [scope, ref] in rbac.grants[subject]
	not _for_users(ref)
	bound := rbac_roles.bound(ref)
	some item in bound.permissions
	some candidate in _candidates(item.rule)
	some owner in _spelt_out(candidate, item.role)
	path := ["rules", item.index]
	guessed := [text | some role in [item.role, bound.role]; text := _owns(role)] == []
]

# A wildcard also watches each resource whose status or finalizers the role names.
_spelt_out(candidate, role) := {candidate} | {[split(resource, "/")[0], candidate[1]] |
	candidate[0] == "*"
	some rule in role.rules
	candidate[1] in rule.apiGroups
	not "*" in rule.resources
	some resource in rule.resources
	is_string(resource)
	regex.match(`^[^*/$]+/(status|finalizers)$`, resource)
}

_candidates(rule) := [[resource, group] |
	some group in rule.apiGroups
	_custom(group)
	rbac.lists(rule.verbs, "watch")
	some resource in rule.resources
	is_string(resource)
	regex.match(`^(\*|[^*/$]+)$`, resource)
	not _built_in(resource, rule.apiGroups)
]

# A rule that lists several groups pairs each with every resource, though most pairs do not exist.
_built_in(resource, groups) if {
	some group, resources in data.ensemble.tables.rbac.resources
	group in groups
	resource in resources
}

_owners(account, candidates) := found if {
	found := {owner | some owner in candidates; count(rbac_writes.of(account, owner, "/status")) > 0}
	count(found) > 0
} else := {owner | some owner in candidates; count(rbac_writes.of(account, owner, "")) > 0}

_basis(account, owner, watched) := "partial" if {
	_coverage(account, owner, watched) == "part"
} else := "likely" if {
	_blocks(account, owner) == true
} else := "possible"

default _blocks(_, _) := false

# Kubebuilder writes the status rule so, and its controllers make blocking references.
_blocks(account, owner) if {
	some write in rbac_writes.of(account, owner, "/status")
	write.verbs == {"get", "patch", "update"}
}

# Somebody tried to grant it.
_blocks(account, owner) if {
	count(rbac_writes.of(account, owner, "/status")) > 0
	some subject in rbac.subjects(account)
	rbac_writes.names_finalizers(subject)
}

# How many of the owners watched in a scope the account may update the finalizers of: all, part or none.
_coverage(account, owner, watched) := "all" if {
	some scope in {"", request(owner, watched).namespace}
	scope in _finalizing(account, owner).unlimited
} else := "part" if {
	some scope in {"", request(owner, watched).namespace}
	scope in _finalizing(account, owner).scopes
} else := "part" if {
	watched == ""
	_scope(owner) != "Cluster"
	count(_finalizing(account, owner).scopes) > 0
} else := "none"

_finalizing(account, owner) := {
	"scopes": {write.scope | some write in writes; write.names != {"*"}}, # a name, not a wildcard, and no object has it
	"unlimited": {write.scope | some write in writes; count(write.names) == 0},
} if {
	writes := [write | some write in rbac_writes.of(account, owner, "/finalizers"); rbac.lists(write.verbs, "update")]
}
