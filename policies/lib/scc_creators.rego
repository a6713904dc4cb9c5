# METADATA
# description: The SCCs that a pod could get through whoever creates it, beyond those of the account that it names.
package ensemble.lib.scc_creators

import data.ensemble.lib.owners
import data.ensemble.lib.rbac
import data.ensemble.lib.scc_grants

# METADATA
# description: Each [name, fact] where a missing fact could let a pod use the SCC of that name.
doubts(pod) := {[name, fact] | fact := _any_scc(pod); some name, _ in scc_grants.constraints} | {[name, fact] |
	pod.embedded
	not pod.spec.serviceAccountName
	not pod.spec.serviceAccount
	some name in (_granted_in(pod.account.namespace) - {own | some own in scc_grants.usable(pod.account, set())})
	fact := "the ServiceAccount that the operator gives these pods"
}

# Admission adds the creator's grants, and both controllers are cluster administrators in their stock install.
_any_scc(pod) := "the SCCs of the controller that creates this bare Pod" if {
	pod.object.kind == "Pod"
	owners.controller(pod.object)
} else := "the namespace in which the operator runs these pods" if {
	pod.embedded
	_cluster_scoped(pod.object)
} else := "the SCCs that the operator grants to these pods" if {
	pod.embedded
	_grants_its_own(pod.object.ensemble.group)
}

_cluster_scoped(resource) if resource.ensemble.namespace == ""

# With no CRD in sight, a name such as ClusterServingRuntime is the only sign.
_cluster_scoped(resource) if {
	not resource.metadata.namespace
	regex.match(`^Cluster[A-Z]`, resource.kind)
}

_grants_its_own(group) if strings.any_suffix_match(concat("", [".", group]), data.ensemble.tables.scc.selfGranting)

_grants_its_own(group) if group in _groups_of_scc_users

# An operator that may use an SCC can pass it on, or create the pods itself.
_groups_of_scc_users contains group if {
	some kind in ["rbac.authorization.k8s.io/ClusterRole", "rbac.authorization.k8s.io/Role"]
	some role in input.kinds[kind]
	_uses_an_scc(role)
	some rule in role.rules
	some group in rule.apiGroups
}

_uses_an_scc(role) if {
	some rule in role.rules
	rbac.covers(rule, {"verb": "use", "group": "security.openshift.io", "resource": "securitycontextconstraints"})
}

_granted_in(namespace) := {name |
	some account in _accounts_in[namespace]
	some name in scc_grants.usable(account, set())
}

_accounts := rbac.accounts | scc_grants.listed_accounts

_accounts_in := {namespace: found |
	some namespace in {entry.namespace | some entry in _accounts}
	found := {account | account := _accounts[_]; account.namespace == namespace}
}
