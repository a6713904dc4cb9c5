# METADATA
# title: A role's rule grants nothing
# description: It names an API group or a resource that cannot exist. The server takes it, and no request matches it.
# custom:
#   level: warning
#   needs: [rbac.authorization.k8s.io/ClusterRole, rbac.authorization.k8s.io/Role]
#   help: name the group with no version, "" for the core group, and the resource as its plural in lower case
package ensemble.rules["empty-grant"]

import data.ensemble.lib.references

findings contains {"object": role, "path": ["rules", i, "apiGroups", 0], "message": message} if {
	some role in _roles
	some i, rule in role.rules
	every group in rule.apiGroups {
		_spelt_as(group, `/|^v\d+((alpha|beta)\d+)?$|^core$|.\*|\*.`)
	}
	message := sprintf("this rule grants nothing: no API group is named %s", [rule.apiGroups[0]])
}

findings contains {"object": role, "path": ["rules", i, "resources", j], "message": message} if {
	some role in _roles
	some i, rule in role.rules
	some j, resource in rule.resources
	_spelt_as(resource, `^[^/]*[A-Z]`)
	not lower(resource) in rule.resources
	not "*" in rule.resources
	message := sprintf("this entry grants nothing: no resource is named %s", [resource])
}

# A chart's roles are for its makers to mend.
_roles := [role |
	some kind in ["rbac.authorization.k8s.io/ClusterRole", "rbac.authorization.k8s.io/Role"]
	some role in input.kinds[kind]
	not role.ensemble.chart
]

_spelt_as(text, pattern) if {
	is_string(text)
	regex.match(pattern, text)
	not references.templated(text)
}
